#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| munin::fuzz::import(input));
