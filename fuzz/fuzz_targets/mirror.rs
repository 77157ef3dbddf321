//! Runs [`upsweep_fuzz::mirror`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(init: upsweep_fuzz::steer(), |data: &[u8]| upsweep_fuzz::mirror(data));
