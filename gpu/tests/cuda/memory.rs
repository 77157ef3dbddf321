use std::{iter, ptr, thread};

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::CudaDriver;
use upsweep_gpu::cuda::cudarc::driver::{CudaContext, sys};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Buffer, Error, Memory};

use crate::drivers::{self, pattern, unpooled};
use crate::interop::delay;

const MIB: usize = 1 << 20;

pub(crate) fn transfers_of_every_size_arrive_whole() {
    drivers::transfer_every_size(&unpooled(CudaDriver::new(0).unwrap()));
}

pub(crate) fn parts_of_a_mirror_arrive_whole() {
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

/// cudarc does not wait for a copy to a plain slice, which is right only for pageable memory.
pub(crate) fn cudarc_can_copy_to_a_mirror() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = unpooled(CudaDriver::new(0).unwrap());
    let mut mirrored = HostDeviceVec::from(vec![0u8; 16 * MIB]);
    mirrored.set_device(&gpu).unwrap();
    for _ in 0..3 {
        mirrored.host_mut().unwrap();
        mirrored.device().unwrap();
    }
    let bytes = pattern(0, MIB);
    let buffer = stream.clone_htod(&bytes).unwrap();
    for start in [MIB, 0, 15 * MIB] {
        let part = mirrored.host_slice_mut(start..start + MIB).unwrap();
        delay(&stream);
        stream.memcpy_dtoh(&buffer, part).unwrap();
        assert!(*part == bytes, "stale bytes at {start}");
    }
}

pub(crate) fn memory_that_the_user_pinned_arrives_whole() {
    let _context = CudaContext::new(0).unwrap();
    let gpu = unpooled(CudaDriver::new(0).unwrap());
    let pin = |start: *mut u8, bytes| {
        // SAFETY: the range is valid, and is unregistered before it is freed.
        unsafe { sys::cuMemHostRegister_v2(start.cast(), bytes, 0) }.result().unwrap();
    };
    // SAFETY: this is the pointer that was registered.
    let unpin =
        |start: *mut u8| unsafe { sys::cuMemHostUnregister(start.cast()) }.result().unwrap();
    drivers::transfer_around_pinned_memory(&gpu, pin, unpin);
}

/// The driver sets local memory aside for every thread that the card can hold, at the first launch
/// that needs it.
pub(crate) fn the_pool_makes_room_for_local_memory() {
    let gpu = Gpu::new(CudaDriver::new(0).unwrap());
    let mut items = gpu.upload(&[5u32, 4095]).unwrap();
    let with_16_kib = func!(|x: u32| {
        let mut table = [0u32; 4096];
        for i in 0..4096u32 {
            table[((i + x) & 4095) as usize] = i * 3;
        }
        table[((x * 2) & 4095) as usize]
    });
    let mut blocks = Vec::from_iter(iter::from_fn(|| Buffer::new(gpu.memory(), 128 * MIB).ok()));
    blocks.truncate(blocks.len() * 4 / 5);
    assert!(gpu.memory_use().pooled > 0);
    gpu.transform_in_place(&mut items, with_16_kib).unwrap();
    assert_eq!(items.to_vec().unwrap(), [15, 12_285]);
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
