//! Each call of HIP's fails in turn.

use upsweep_gpu::Gpu;
use upsweep_gpu::hip::HipDriver;
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Memory, Result};

use crate::drivers::{pattern, unpooled};
use crate::fake::{self, GFX942, with_fault};

const OUT_OF_MEMORY: usize = 2;
const ILLEGAL_ADDRESS: usize = 700;
const UNKNOWN: usize = 999;

pub(crate) fn each_call_of_opening_can_fail() {
    for calls in 0.. {
        let (opened, has_failed) = with_fault(calls, UNKNOWN, || HipDriver::new(GFX942));
        if !has_failed {
            assert!(opened.is_ok() && calls > 0);
            break;
        }
        let error = opened.unwrap_err();
        assert!(matches!(error, Error::NoHip { .. }), "{error:?}");
        assert!(error.to_string().ends_with(" failed: planted (HIP error 999)"), "{error}");
        assert_eq!(fake::resources(GFX942), 0);
    }
}

/// Stages two transfers, copies, zeroes, maps memory for a fault, and loads and launches a kernel.
fn work(gpu: &Gpu, bytes: &[u8]) -> Result<()> {
    let (vector, places) = (gpu.upload(bytes)?.try_clone()?, gpu.zeros::<u32>(9)?);
    gpu.gather(&vector, &places)?;
    assert!(vector.to_vec()? == bytes, "a call that succeeded gave wrong bytes");
    Ok(())
}

/// A failure is reported unless the driver has a way round it, and the device then works as before.
pub(crate) fn each_call_of_some_work_can_fail() {
    let bytes = pattern(0, 8 << 20);
    let mut failed_operations = Vec::new();
    for status in [UNKNOWN, OUT_OF_MEMORY] {
        for calls in 0.. {
            let gpu = unpooled(HipDriver::new(GFX942).unwrap());
            let (outcome, has_failed) = with_fault(calls, status, || work(&gpu, &bytes));
            match (outcome, status) {
                (Ok(()), _) | (Err(Error::OutOfMemory { .. }), OUT_OF_MEMORY) => {}
                (Err(Error::Driver { operation, .. }), UNKNOWN) => {
                    failed_operations.push(operation)
                }
                (Err(error), _) => panic!("call {calls} gave {error:?}"),
            }
            assert_eq!(work(&gpu, &bytes[..99]), Ok(()), "after call {calls}");
            drop(gpu);
            assert_eq!(fake::resources(GFX942), 0, "after call {calls}");
            if !has_failed {
                break;
            }
        }
    }
    for operation in [
        "an allocation",
        "an upload",
        "a download",
        "a copy",
        "zeroing",
        "allocating pinned memory",
        "mapping host memory",
        "loading a kernel",
        "launching a kernel",
    ] {
        assert!(failed_operations.contains(&operation), "{operation} never failed");
    }
}

pub(crate) fn running_out_of_memory_is_not_final() {
    let driver = HipDriver::new(GFX942).unwrap();
    for bytes in [driver.limits().memory, usize::MAX] {
        let expected = Error::OutOfMemory { device: "hip:0 (fake)".into(), bytes };
        assert_eq!(driver.allocate(bytes), Err(expected));
    }
    assert_eq!(unpooled(driver).upload(&[2, 1]).unwrap().to_vec().unwrap(), [2, 1]);
}

pub(crate) fn an_illegal_address_loses_the_device() {
    let driver = HipDriver::new(GFX942).unwrap();
    let (allocated, _) = with_fault(0, ILLEGAL_ADDRESS, || driver.allocate(1));
    assert_eq!(allocated, Err(Error::DeviceLost { reason: "planted (HIP error 700)".into() }));
}
