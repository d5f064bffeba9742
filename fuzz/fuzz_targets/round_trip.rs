#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| mcpline_fuzz::oracles::round_trip::check(data));
