//! Gives the linker the board's memory map.

use std::env;

fn main() {
    let is_arm = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "arm");
    let scripts = concat!(env!("CARGO_MANIFEST_DIR"), "/../link");
    println!("cargo::rustc-link-search={scripts}");
    println!("cargo::rustc-link-arg-bins=-T{}.ld", if is_arm { "microbit" } else { "virt" });
    println!("cargo::rerun-if-changed={scripts}");
}
