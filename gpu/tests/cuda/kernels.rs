use upsweep_gpu::cuda::{CudaDriver, CudaOptions};
use upsweep_spec::driver::{Driver, Header, Program};
use upsweep_spec::{Error, Memory};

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
pub(crate) fn run_probe(driver: &CudaDriver) -> (f64, f64) {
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

pub(crate) fn a_kernel_gets_its_arguments_and_all_shared_memory() {
    let (found, expected) = run_probe(&CudaDriver::new(0).unwrap());
    assert_eq!(found, expected);
}

pub(crate) fn a_new_gpu_stands_in_for_an_old_one() {
    let options = CudaOptions { architecture: 75, ..CudaOptions::default() };
    let (found, expected) = run_probe(&CudaDriver::with_options(0, &options).unwrap());
    assert_eq!(found, expected);
}

pub(crate) fn what_does_not_fit_is_refused() {
    let options = CudaOptions { architecture: 75, shared_bytes: 4096, ..CudaOptions::default() };
    let driver = CudaDriver::with_options(0, &options).unwrap();
    assert_eq!(driver.limits().shared_per_block, 4096);
    assert!(matches!(driver.compile(&probe(4100)), Err(Error::Compile { .. })));

    let kernel = driver.compile(&probe(4096)).unwrap();
    // SAFETY: arguments of the wrong length launch nothing.
    let error = unsafe { driver.launch(&kernel, 1, &[0; 8]) }.unwrap_err();
    assert_eq!(
        error.to_string(),
        "launching a kernel failed: probe takes 16 bytes of arguments, not 8"
    );

    let options = CudaOptions { architecture: 70, ..options };
    assert!(matches!(CudaDriver::with_options(0, &options), Err(Error::BadSetting { .. })));
    assert!(matches!(CudaDriver::new(usize::MAX), Err(Error::NoDriver { .. })));
}
