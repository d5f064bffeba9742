//! The copying and filling that the compiler calls for. Rust's own are built for speed, and are ten
//! times the size. Volatile access keeps these loops from becoming calls of themselves.

unsafe fn copy(target: *mut u8, source: *const u8, size: usize) {
    // SAFETY: the compiler gives two separate blocks of this size.
    (0..size).for_each(|at| unsafe { target.add(at).write_volatile(source.add(at).read()) });
}

unsafe fn clear(target: *mut u8, size: usize) {
    // SAFETY: the compiler gives a block of this size.
    (0..size).for_each(|at| unsafe { target.add(at).write_volatile(0) });
}

/// Exports a function under each of the names that Arm's ABI has for it, one for each alignment.
macro_rules! export {
    ($function:ident $parameters:tt => $arguments:tt as $($name:ident),+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $parameters {
            // SAFETY: the caller is the compiler.
            unsafe { $function $arguments }
        }
    )+};
}

export!(copy(target: *mut u8, source: *const u8, size: usize) => (target, source, size)
    as __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8);
export!(clear(target: *mut u8, size: usize) => (target, size)
    as __aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8);
