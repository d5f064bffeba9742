//! Slice operations that clamp where the standard ones panic, so firmware links no panic code.

use core::ops::Range;

/// Slicing that stops at the end of the slice.
pub(crate) trait Clamped {
    /// The first `count` bytes.
    fn head(&self, count: usize) -> &Self;
    /// All but the first `count` bytes.
    fn after(&self, count: usize) -> &Self;
    fn head_mut(&mut self, count: usize) -> &mut Self;
    fn after_mut(&mut self, count: usize) -> &mut Self;
    /// The bytes in `range`; none if it is not within the slice.
    fn within(&self, range: Range<usize>) -> &Self;
    /// Splits at `middle`, or at the end.
    fn halves_mut(&mut self, middle: usize) -> (&mut Self, &mut Self);
    /// Copies as much of `source` as fits to the front, and says how much that was.
    fn fill_from(&mut self, source: &[u8]) -> usize;
    /// Moves the bytes in `range` to start at `to`, if both lie within the slice.
    fn shift(&mut self, range: Range<usize>, to: usize);
    /// [`shift`](Self::shift) towards the front, which is less code. Gives the new end.
    fn shift_down(&mut self, range: Range<usize>, to: usize) -> usize;
    /// Where `part` lies, if it was borrowed from this slice.
    fn locate(&self, part: &[u8]) -> Option<Range<usize>>;

    /// [`locate`](Self::locate), or an empty range.
    #[inline(never)]
    fn place_of(&self, part: &[u8]) -> Range<usize> {
        self.locate(part).unwrap_or_default()
    }
}

impl Clamped for [u8] {
    #[inline]
    fn head(&self, count: usize) -> &Self {
        self.get(..count).unwrap_or(self)
    }

    #[inline]
    fn after(&self, count: usize) -> &Self {
        self.get(clamp(count, self.len())..).unwrap_or_default()
    }

    #[inline]
    fn head_mut(&mut self, count: usize) -> &mut Self {
        self.halves_mut(count).0
    }

    #[inline]
    fn after_mut(&mut self, count: usize) -> &mut Self {
        let count = clamp(count, self.len());
        self.get_mut(count..).unwrap_or_default()
    }

    #[cfg_attr(not(feature = "small"), inline)]
    #[cfg_attr(feature = "small", inline(never))]
    fn within(&self, range: Range<usize>) -> &Self {
        self.get(range).unwrap_or_default()
    }

    #[inline]
    fn halves_mut(&mut self, middle: usize) -> (&mut Self, &mut Self) {
        let middle = middle.min(self.len());
        self.split_at_mut_checked(middle).unwrap_or_default()
    }

    #[inline]
    fn fill_from(&mut self, source: &[u8]) -> usize {
        let count = self.len().min(source.len());
        if cfg!(feature = "small") {
            // Built for size, the standard copies are not inlined, and so keep their panics.
            self.iter_mut().zip(source).for_each(|(target, &byte)| *target = byte);
        } else if let (Some(target), Some(source)) = (self.get_mut(..count), source.get(..count)) {
            target.copy_from_slice(source);
        }
        count
    }

    #[inline]
    fn shift(&mut self, range: Range<usize>, to: usize) {
        let Some(count) = self.get(range.clone()).map(<[u8]>::len) else { return };
        if to > self.len() - count {
            return;
        }
        if !cfg!(feature = "small") {
            return self.copy_within(range, to);
        }
        for step in 0..count {
            let offset = if to < range.start { step } else { count - 1 - step };
            if let (Some(byte), Some(target)) =
                (self.get(range.start + offset).copied(), self.get_mut(to + offset))
            {
                *target = byte;
            }
        }
    }

    #[cfg_attr(feature = "small", inline(never))]
    fn shift_down(&mut self, range: Range<usize>, mut to: usize) -> usize {
        if range.start == to {
            return range.end;
        }
        for from in range {
            if let (Some(byte), Some(target)) = (self.get(from).copied(), self.get_mut(to)) {
                *target = byte;
            }
            to += 1;
        }
        to
    }

    #[inline]
    fn locate(&self, part: &[u8]) -> Option<Range<usize>> {
        let start = part.as_ptr().addr().checked_sub(self.as_ptr().addr())?;
        let end = start + part.len();
        (end <= self.len()).then_some(start..end)
    }
}

/// A slice that is cut within its bounds needs no empty one to fall back on, which is less code.
#[inline(always)]
fn clamp(count: usize, length: usize) -> usize {
    if cfg!(feature = "small") { count.min(length) } else { count }
}

/// The position of the first `needle`.
#[inline]
pub(crate) fn find(needle: u8, haystack: &[u8]) -> Option<usize> {
    if cfg!(feature = "small") {
        haystack.iter().position(|&byte| byte == needle)
    } else {
        memchr::memchr(needle, haystack)
    }
}

/// `==`, for the compiler.
pub(crate) const fn are_equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([first, left_rest @ ..], [second, right_rest @ ..]) = (left, right) {
        if *first != *second {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

/// `rotate_left` by three reversals, which is a tenth of the standard one's code and cannot panic.
pub(crate) fn rotate_left(bytes: &mut [u8], count: usize) {
    let (front, back) = bytes.halves_mut(count);
    if !front.is_empty() {
        reverse(front);
        reverse(back);
        reverse(bytes);
    }
}

/// The standard one keeps a bounds check in a build for size.
fn reverse(mut bytes: &mut [u8]) {
    while let [first, middle @ .., last] = bytes {
        core::mem::swap(first, last);
        bytes = middle;
    }
}
