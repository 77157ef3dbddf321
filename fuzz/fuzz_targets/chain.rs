//! Runs [`upsweep_fuzz::chain`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(init: upsweep_fuzz::steer(), |data: &[u8]| upsweep_fuzz::chain(data));
