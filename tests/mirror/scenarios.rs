//! The calls that common uses make on a device, and the words of the errors.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Barrier;
use std::thread;

use insta::assert_snapshot;
use upsweep::prelude::*;
use upsweep::{Error, Result};
use upsweep_gpu::Gpu;
use upsweep_sim::{Event, Operation, Sim};

use crate::machine::simulated;

type Vector = HostDeviceVec<i32>;

/// Runs each call on `$vector`, and gives a line for each: the state after it and its trace.
macro_rules! transcript {
    ($sim:ident, $vector:ident: $($method:ident($($argument:expr),*);)*) => {{
        let mut lines = String::new();
        $sim.take_trace();
        $(
            $vector.$method($($argument),*).map(drop).unwrap();
            let trace: Vec<_> = $sim.take_trace().iter().map(Event::to_string).collect();
            let call = concat!(stringify!($method), stringify!(($($argument),*)));
            let state = format!("{:?}", $vector.state());
            let line = format!("{call:<28}{state:<8}{}", trace.join(", "));
            writeln!(lines, "{}", line.trim_end()).unwrap();
        )*
        lines
    }};
}

fn device() -> (Sim, Gpu) {
    simulated(1 << 20)
}

fn ramp(range: Range<i32>) -> Vec<i32> {
    range.collect()
}

#[test]
fn there_and_back() {
    let ((sim, dev), mut vector) = (device(), Vector::new());
    assert_snapshot!(transcript!(sim, vector:
        set_device(&dev); resize_zeroed(1001); host_mut();
        device(); device_mut(); device(); host(); host(); host_mut();
    ), @"
    set_device(&dev)            Host
    resize_zeroed(1001)         Device  allocate 4004, zero 4004
    host_mut()                  Host    download 4004, wait
    device()                    Both    upload 4004, wait
    device_mut()                Device
    device()                    Device
    host()                      Both    download 4004, wait
    host()                      Both
    host_mut()                  Host
    ");
}

#[test]
fn a_detached_copy_takes_the_device() {
    let ((sim, dev), mut vector) = (device(), Vector::new());
    let mut source = Vector::from(ramp(0..1001));
    source.set_device(&dev).unwrap();
    assert_snapshot!(transcript!(sim, vector:
        resize_zeroed(1001); copy_from(&source); device(); copy_from(&source);
    ), @"
    resize_zeroed(1001)         Host
    copy_from(&source)          Host
    device()                    Both    allocate 4004, upload 4004, wait
    copy_from(&source)          Device  upload 4004, wait
    ");
    assert_eq!(vector.host().unwrap(), ramp(0..1001));
}

#[test]
fn filling_and_extending_stay_on_the_device() {
    let (sim, dev) = device();
    let (mut vector, more) = (Vector::new_on(&dev), Vector::from_slice_on(&dev, &[7; 17]).unwrap());
    assert_snapshot!(transcript!(sim, vector:
        resize_zeroed(5); fill(0); fill(42); extend_from(&more);
    ), @"
    resize_zeroed(5)            Device  allocate 20, zero 20
    fill(0)                     Device  zero 20
    fill(42)                    Device  allocate 20, upload 4, wait, copy 4, copy 8, copy 4, copy 20, free 20
    extend_from(&more)          Device  allocate 88, copy 20, copy 68, free 20
    ");
    assert_eq!(vector.host().unwrap(), [&[42; 5][..], &[7; 17]].concat());
}

#[test]
fn detaching_brings_the_elements_home() {
    let ((sim, dev), mut vector) = (device(), Vector::from(ramp(0..2345)));
    assert_snapshot!(transcript!(sim, vector:
        set_device(&dev); device_mut(); set_device(&dev); detach();
    ), @"
    set_device(&dev)            Host
    device_mut()                Device  allocate 9380, upload 9380, wait
    set_device(&dev)            Device
    detach()                    Host    download 9380, wait, free 9380
    ");
    assert_eq!(vector.host().unwrap(), ramp(0..2345));
}

#[test]
fn resizing_happens_where_the_elements_are() {
    let (sim, dev) = device();
    let mut vector = Vector::from_slice_on(&dev, &[1, 2, 3, 4]).unwrap();
    assert_snapshot!(transcript!(sim, vector:
        resize(7, 3); resize(5, 0); resize(6, 9); host(); resize(7, 8); device();
    ), @"
    resize(7, 3)                Device  allocate 28, copy 16, upload 4, wait, copy 4, copy 4, free 16
    resize(5, 0)                Device
    resize(6, 9)                Device  upload 4, wait
    host()                      Both    download 24, wait
    resize(7, 8)                Host
    device()                    Both    upload 28, wait
    ");
    assert_eq!(vector.host().unwrap(), [1, 2, 3, 4, 3, 9, 8]);
}

#[test]
fn only_written_ranges_move() {
    let (sim, dev) = device();
    let mut vector = Vector::from_slice_on(&dev, &ramp(0..1001)).unwrap();
    assert_snapshot!(transcript!(sim, vector:
        host_slice_mut(..2); host_slice_mut(998..); device_slice_mut(10..20); host();
    ), @"
    host_slice_mut(..2)         Host    download 4004, wait
    host_slice_mut(998..)       Host
    device_slice_mut(10..20)    Device  upload 8, upload 12, wait
    host()                      Both    download 40, wait
    ");
}

#[test]
fn one_download_serves_sixteen_threads() {
    let (sim, dev) = device();
    let (vector, start) = (Vector::from_slice_on(&dev, &ramp(0..1001)).unwrap(), Barrier::new(16));
    sim.take_trace();
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(vector.host().unwrap(), ramp(0..1001));
            });
        }
    });
    assert_eq!(sim.take_trace(), [Event::Download { bytes: 4004 }, Event::Wait]);
}

#[test]
fn errors_name_their_cause_and_lose_nothing() {
    let (sim, dev) = device();
    let mut vector = Vector::from_slice_on(&dev, &[1, 2]).unwrap();
    let outcomes: [Result<()>; 8] = [
        Vector::new().device().map(drop),
        vector.copy_from_slice(&[1]),
        vector.copy_from(&Vector::new()),
        vector.host_slice_mut(1..3).map(drop),
        vector.device_slice_mut(..=usize::MAX).map(drop),
        vector.resize(usize::MAX, 0),
        vector.resize(1 << 20, 0),
        {
            sim.fail_after(Operation::Transfer, 0);
            vector.detach()
        },
    ];
    let messages = outcomes.map(Result::unwrap_err).each_ref().map(Error::to_string).join("\n");
    assert_snapshot!(messages.replace(dev.memory().name(), "the device"), @"
    the vector has no device: call set_device first
    lengths differ: one input has 2 items and the other has 1
    lengths differ: one input has 2 items and the other has 0
    the range 1..3 does not fit a length of 2
    the range 0..18446744073709551616 does not fit a length of 2
    a length of 18446744073709551615 is over the limit of 1099511627776
    out of memory on the device: could not allocate 4194304 bytes
    transfer failed: a fault was injected
    ");
    assert_eq!(vector.host().unwrap(), [1, 2]);
}
