//! Holds the NEON back end against the plain loop, as a bare program for `qemu-aarch64`.

#![no_std]
#![no_main]

use core::fmt::{self, Write};

use mcpline::unstable::Backend;

#[path = "../../codec/agreement.rs"]
mod agreement;

const WRITE: usize = 64;
const EXIT: usize = 93;

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    assert!(Backend::available().any(|backend| backend.name == "neon"));
    let mut lines = 0;
    let mut check = |line: &[u8]| {
        agreement::check(line);
        lines += 1;
    };
    agreement::for_each_line(20_000, &mut check);
    agreement::for_each_structure(50_000, &mut check);
    agreement::for_each_scalar(&mut check);
    _ = writeln!(Stderr, "NEON agrees with the plain loop on {lines} lines");
    exit(0)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    _ = writeln!(Stderr, "{info}");
    exit(1)
}

struct Stderr;

impl Write for Stderr {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: Linux's `write` reads the text and changes no register but x0.
        unsafe {
            core::arch::asm!("svc 0", in("x8") WRITE, inout("x0") 2_usize => _,
                in("x1") text.as_ptr(), in("x2") text.len());
        }
        Ok(())
    }
}

fn exit(status: usize) -> ! {
    // SAFETY: Linux's `exit` does not return.
    unsafe { core::arch::asm!("svc 0", in("x8") EXIT, in("x0") status, options(noreturn)) }
}
