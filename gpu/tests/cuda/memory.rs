use std::ptr::{self, NonNull};
use std::thread;

use upsweep_gpu::cuda::cudarc::driver::sys;
use upsweep_gpu::cuda::{CudaDriver, CudaOptions};
use upsweep_gpu::{Gpu, Options};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Memory};

const MIB: usize = 1 << 20;

/// With no pool, so that each allocation and free reaches the driver.
pub(crate) fn unpooled(driver: CudaDriver) -> Gpu {
    let options = Options { pool_bytes: 0, ..Options::for_limits(&driver.limits()) };
    Gpu::with_options(driver, options)
}

/// Bytes whose period is prime, so that no chunk can pass for another.
pub(crate) fn pattern(seed: u64, len: usize) -> Vec<u8> {
    let mut period = vec![0; 65_537];
    fastrand::Rng::with_seed(seed).fill(&mut period);
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

pub(crate) fn transfers_of_every_size_arrive_whole() {
    let gpu = unpooled(CudaDriver::new(0).unwrap());
    for len in [0, 1, 4097, 8 * MIB - 1, 8 * MIB, 8 * MIB + 1, 37 * MIB + 3] {
        let bytes = pattern(len as u64, len);
        let copy = gpu.upload(&bytes).unwrap().try_clone().unwrap();
        assert!(copy.to_vec().unwrap() == bytes, "{len} bytes");
    }
    assert_eq!(gpu.zeros::<u8>(3).unwrap().to_vec().unwrap(), [0; 3]);
}

pub(crate) fn parts_of_a_pinned_range_arrive_whole() {
    let gpu = unpooled(CudaDriver::new(0).unwrap());
    let len = 9 * MIB + 5;
    let mut mirrored = HostDeviceVec::from(vec![0u8; len]);
    mirrored.set_device(&gpu).unwrap();
    let ranges = [0..len, 0..len, 0..1, 1..70_000, 70_000..MIB, len - 70_000..len, len - 1..len];
    for (seed, range) in (0..).step_by(2).zip(ranges) {
        let (up, down) = (pattern(seed, range.len()), pattern(seed + 1, range.len()));
        mirrored.host_slice_mut(range.clone()).unwrap().copy_from_slice(&up);
        assert!(mirrored.device().unwrap().slice(range.clone()).to_vec().unwrap() == up);
        mirrored.device_slice_mut(range.clone()).unwrap().copy_from_slice(&down).unwrap();
        assert!(mirrored.host().unwrap()[range] == down);
    }
}

pub(crate) fn threads_share_the_staging_buffers() {
    let gpu = &unpooled(CudaDriver::new(0).unwrap());
    thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || {
                let bytes = pattern(seed, 11 * MIB);
                assert!(gpu.upload(&bytes).unwrap().to_vec().unwrap() == bytes);
            });
        }
    });
}

pub(crate) fn pinning_is_bounded() {
    let mut bytes = vec![1u8; 2 * MIB];
    let start = NonNull::new(bytes.as_mut_ptr()).unwrap();
    let options = CudaOptions { pinned_bytes: MIB, ..CudaOptions::default() };
    let (tight, roomy) =
        (CudaDriver::with_options(0, &options).unwrap(), CudaDriver::new(0).unwrap());
    // SAFETY: the range is the vector, which is unpinned before it is freed.
    unsafe {
        assert!(!tight.pin(start, bytes.len()));
        for _ in 0..2 {
            assert!(roomy.pin(start, bytes.len()));
            roomy.unpin(start, bytes.len());
        }
    }
}

pub(crate) fn running_out_of_memory_is_not_final() {
    let driver = CudaDriver::new(0).unwrap();
    for bytes in [driver.limits().memory, usize::MAX] {
        let expected = Error::OutOfMemory { device: driver.name().into(), bytes };
        assert_eq!(driver.allocate(bytes), Err(expected));
    }
    assert_eq!(unpooled(driver).upload(&[2, 1]).unwrap().to_vec().unwrap(), [2, 1]);
}

pub(crate) fn the_callers_context_stays_current() {
    // A new thread has no current context.
    let current = thread::spawn(|| {
        unpooled(CudaDriver::new(0).unwrap()).upload(&[1]).unwrap();
        let mut current = ptr::null_mut();
        // SAFETY: the driver is loaded, and the call writes to a local.
        unsafe { sys::cuCtxGetCurrent(&mut current) }.result().unwrap();
        current.addr()
    });
    assert_eq!(current.join().unwrap(), 0);
}
