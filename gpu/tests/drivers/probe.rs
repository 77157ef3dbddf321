//! A small kernel that shows whether a driver compiles and launches one rightly.

use upsweep_spec::driver::{Driver, Header, Program};

/// A kernel that passes `x * x - 1` through the last word of `shared_bytes` of shared memory.
pub(crate) fn probe(shared_bytes: usize) -> Program {
    let text = r#"
        #include "port.cuh"
        #include "folder/size.cuh"
        struct Args { f64* result; f64 x; };
        struct Shared { u32 words[WORDS]; };
        KERNEL(probe, Args, Shared, 64, 1) {
            if (thread_index() == 63) shared.words[WORDS - 1] = to_bits(f32(args.x) * f32(args.x) - 1);
            sync_block();
            if (thread_index() == 0) *args.result = from_bits(shared.words[WORDS - 1]);
        }"#;
    let size = format!("constexpr u32 WORDS = {};", shared_bytes / 4);
    let headers = vec![Header { name: "folder/size.cuh", text: size.into() }];
    Program { name: "probe", text: text.into(), headers }
}

/// Runs the probe with all the shared memory there is, on a number where fusing would show.
pub(crate) fn run_probe(driver: &impl Driver) -> (f64, f64) {
    let x = 1.0 + 1.0 / 8192f32;
    let kernel = driver.compile(&probe(driver.limits().shared_per_block)).unwrap();
    assert_eq!(kernel.resident_blocks, driver.limits().multiprocessors);
    let result = driver.allocate_mapped(8).unwrap();
    let arguments = [result.address, f64::from(x).to_bits()];
    // SAFETY: the kernel writes the eight mapped bytes, which are read after the wait.
    unsafe {
        driver.launch(&kernel, 1, bytemuck::bytes_of(&arguments)).unwrap();
        driver.wait().unwrap();
        (result.host.cast().read(), f64::from(x * x - 1.0))
    }
}
