#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| schemaward::fuzzing::read_and_compare("a.json", data));
