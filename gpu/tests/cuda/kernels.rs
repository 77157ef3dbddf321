use upsweep_gpu::cuda::{CudaDriver, CudaOptions};
use upsweep_spec::Error;
use upsweep_spec::driver::Driver;

use crate::drivers::probe::{probe, run_probe};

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
