//! A slice and a flag in two words, which are passed and returned in registers.

use core::marker::PhantomData;
use core::ptr::NonNull;

/// A `(&'a [u8], bool)`. No slice is longer than `isize::MAX`, so its length has a bit to spare.
#[derive(Clone, Copy)]
pub(crate) struct Flagged<'a> {
    start: NonNull<u8>,
    length_and_flag: usize,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: it is a shared slice of bytes, and gives nothing else.
unsafe impl Send for Flagged<'_> {}
// SAFETY: as above.
unsafe impl Sync for Flagged<'_> {}

impl<'a> Flagged<'a> {
    #[inline(always)]
    pub(crate) const fn new(bytes: &'a [u8], flag: bool) -> Self {
        // SAFETY: a slice's pointer is never null.
        let start = unsafe { NonNull::new_unchecked(bytes.as_ptr().cast_mut()) };
        Self { start, length_and_flag: bytes.len() << 1 | flag as usize, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> &'a [u8] {
        // SAFETY: these are the pointer and the length of the slice that `new` borrowed for `'a`.
        unsafe { core::slice::from_raw_parts(self.start.as_ptr(), self.length_and_flag >> 1) }
    }

    #[inline(always)]
    pub(crate) fn flag(self) -> bool {
        self.length_and_flag & 1 != 0
    }
}
