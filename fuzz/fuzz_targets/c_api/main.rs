//! The C API, in any order of calls. Each block and buffer is an allocation of its exact size, so
//! that AddressSanitizer sees any access outside it. Beyond that, a bad handle must be refused,
//! and what a good one gives must keep the rules that the Rust API keeps.
//!
//! All of the `unsafe` here rests on the header's one contract: a pointer is null, or valid for
//! the size that is given with it.
#![no_main]
#![allow(unsafe_op_in_unsafe_fn, reason = "this code stands in for C")]

mod client;
mod codec;
mod server;
mod session;

use mcpline_c::{mcpline_json, mcpline_str};

use mcpline_fuzz::oracles::script::Script;

libfuzzer_sys::fuzz_target!(|data: &[u8]| check(data));

fn check(input: &[u8]) {
    let (mut rng, script) = (mcpline_fuzz::oracles::settings(input), &mut Script::new(input));
    // SAFETY: see above. The blocks outlive every call that is given them.
    unsafe {
        match rng.u8(..5) {
            0 => codec::run(&mut rng, script),
            1 => client::run(&mut rng, script),
            2 => session::run(&mut rng, script),
            _ => server::run(&mut rng, script),
        }
    }
}

/// Zeroed memory that only raw pointers reach.
struct Memory<T>(*mut [T]);

impl<T> Memory<T> {
    unsafe fn new(count: usize) -> Self {
        Self(Box::into_raw(Box::new_zeroed_slice(count).assume_init()))
    }

    fn start<U>(&self) -> *mut U {
        self.0.cast()
    }

    fn size(&self) -> usize {
        self.0.len() * size_of::<T>()
    }
}

impl<T> Drop for Memory<T> {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

fn json(bytes: &[u8]) -> mcpline_json {
    mcpline_json { data: bytes.as_ptr().cast(), size: bytes.len() }
}

fn text(bytes: &[u8], is_escaped: bool) -> mcpline_str {
    mcpline_str { data: bytes.as_ptr().cast(), size: bytes.len(), is_escaped: is_escaped.into() }
}

/// Copies what the library has lent, which reads all of it.
unsafe fn copy<T>(data: *const T, size: usize) -> Vec<u8> {
    if size == 0 { Vec::new() } else { std::slice::from_raw_parts(data.cast(), size).to_vec() }
}

/// Bytes for an argument: the script's own, or JSON that is sure to pass.
fn argument(script: &mut Script<'_>) -> Box<[u8]> {
    match usize::from(script.byte()) {
        length @ 0..64 => script.0.bytes(length).unwrap_or_default().into(),
        _ => br#"{"roots": [], "text": "\u00e9"}"#[..].into(),
    }
}
