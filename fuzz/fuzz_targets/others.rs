//! Runs [`upsweep_fuzz::others`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(init: upsweep_fuzz::steer(), |data: &[u8]| upsweep_fuzz::others(data));
