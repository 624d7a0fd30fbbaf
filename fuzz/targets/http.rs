#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| duetime_fuzz::http::check(bytes));
