//! Another Rust library in the same program, with `std` and a panic handler of its own.

/// Gives 1 if a panic was caught.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_catches_a_panic() -> i32 {
    std::panic::set_hook(Box::new(|_| {}));
    std::panic::catch_unwind(|| panic!()).is_err().into()
}
