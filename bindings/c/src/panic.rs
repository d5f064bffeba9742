//! What a panic does in a program that has no Rust runtime. None is known to be reachable.
//!
//! A build that unwinds has `std`, and so a handler already. That is the case when an editor checks
//! the whole workspace with every feature.

#![cfg(panic = "abort")]

#[cfg(feature = "panic-unlinkable")]
#[panic_handler]
fn unlinkable(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// cbindgen:ignore
        safe fn mcpline_may_panic() -> !;
    }
    mcpline_may_panic()
}

#[cfg(all(feature = "panic-trap", not(feature = "panic-unlinkable")))]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        #[allow(unused_unsafe, reason = "another architecture has only the loop")]
        // SAFETY: an undefined instruction touches no memory and no register.
        unsafe {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            core::arch::asm!("ud2");
            #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
            core::arch::asm!("udf #0");
            #[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))]
            core::arch::asm!("unimp");
        }
    }
}
