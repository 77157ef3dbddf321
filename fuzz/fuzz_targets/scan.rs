//! Runs [`upsweep_fuzz::scan`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(init: upsweep_fuzz::steer(), |data: &[u8]| upsweep_fuzz::scan(data));
