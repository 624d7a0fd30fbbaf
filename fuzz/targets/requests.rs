#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| duetime_fuzz::requests::check(bytes));
