//! Picking a device.

use upsweep::prelude::*;

#[test]
fn asking_twice_gives_one_device() {
    let (first, second) = (Device::auto().unwrap(), Device::auto().unwrap());
    assert_eq!(first, second);
    assert_eq!(second.reduce(&first.upload(&[2, 3]).unwrap(), 1, Mul), Ok(6));
}

#[cfg(feature = "cuda")]
#[test]
fn a_missing_gpu_is_an_error() {
    assert!(matches!(Device::cuda(1000), Err(upsweep::Error::NoDriver { .. })));
}
