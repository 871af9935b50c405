#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| schemaward::fuzzing::read_capture(data));
