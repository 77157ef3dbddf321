//! A mirrored vector, through the uses that programs make of one.

mod state;
mod table;

use state::is_in;
use upsweep_spec::MirrorState::{Both, Device, Host};
use upsweep_spec::Reference;
use upsweep_spec::port::same_memory;

use super::prelude::*;
use super::threads::together;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let (states, contents) = (Clause::MirrorStates, Clause::MirrorContents);
    let mut family = |name, clause, body, params| {
        registry.family(name, clause, body).basic(params);
    };
    let counted = || lens(&[1001]);
    family("mirror/round_trip", states, |dev, cx| round_trip(dev, &mut ramp(dev, cx)?), counted());
    family("mirror/copied", states, copied, counted());
    family("mirror/filled", contents, filled, counted());
    family("mirror/extended", contents, extended, counted());
    family("mirror/detached", Clause::MirrorDevices, detached, lens(&[2345]));
    family("mirror/views", states, views, once());
    family("mirror/taken", contents, taken, once());
    family("mirror/resized", contents, resized, once());
    registry.family("mirror/other_device", Clause::MirrorDevices, other_device).ordinary(once());
    registry
        .family("mirror/first_read_by_many", Clause::Threads, first_read_by_many)
        .ordinary(counted())
        .medium(lens(MANY));
    registry
        .family("mirror/written_after_upload", contents, written_after_upload)
        .ordinary(lens(&[10_000]))
        .medium(lens(MANY));
    registry.family("mirror/out_of_memory", Clause::AfterError, out_of_memory).ordinary(once());
    table::register(registry);
}

fn is_on<T: Element>(vector: &HostDeviceVec<T>, dev: &impl Backend) -> Check {
    let here = vector.memory().is_some_and(|memory| same_memory(memory, dev.memory()));
    equal("whether the vector is on the device", here, true)
}

fn counting(from: i32, len: usize) -> Vec<i32> {
    (from..).take(len).collect()
}

/// Makes a vector by giving it a device and then a length.
fn sized_on<B: Backend>(dev: &B, len: usize) -> Result<HostDeviceVec<i32>, Failure> {
    let mut vector = HostDeviceVec::new();
    vector.set_device(dev)?;
    vector.resize_zeroed(len)?;
    equal("the length", vector.len(), len)?;
    is_on(&vector, dev)?;
    is_in(&vector, Device)?;
    Ok(vector)
}

/// Makes such a vector, and fills it on the host with 0, 1, 2 and so on.
fn ramp<B: Backend>(dev: &B, cx: &Context) -> Result<HostDeviceVec<i32>, Failure> {
    let mut vector = sized_on(dev, cx.len)?;
    same("a new vector", vector.host_mut()?, &vec![0; cx.len])?;
    is_in(&vector, Host)?;
    vector.host_mut()?.copy_from_slice(&counting(0, cx.len));
    Ok(vector)
}

/// Takes a ramp to the device, adds one there, and brings it back.
fn round_trip<B: Backend>(dev: &B, vector: &mut HostDeviceVec<i32>) -> Check {
    let len = vector.len();
    for (first, state) in [(0, Both), (1, Device)] {
        if first == 1 {
            dev.transform_in_place(vector.device_mut()?, func!(|x: i32| x + 1))?;
            is_in(vector, Device)?;
        }
        let expected = counting(first, len);
        same("the device's side", &dev.collect(vector.device()?)?.to_vec()?, &expected)?;
        is_in(vector, state)?;
        same("the device's side, to write", &vector.device_mut()?.slice(..).to_vec()?, &expected)?;
        is_in(vector, Device)?;
    }
    same("the host's side", vector.host()?, &counting(1, len))?;
    is_in(vector, Both)?;
    same("the host's side, to write", vector.host_mut()?, &counting(1, len))?;
    is_in(vector, Host)
}

/// The copy takes the device of its source, and outlives it.
fn copied<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut copy, source) = (HostDeviceVec::new(), ramp(dev, cx)?);
    copy.resize_zeroed(source.len())?;
    copy.copy_from(&source)?;
    drop(source);
    is_on(&copy, dev)?;
    round_trip(dev, &mut copy)
}

fn full_of_42<B: Backend>(dev: &B, len: usize) -> Result<HostDeviceVec<i32>, Failure> {
    let mut vector = sized_on(dev, len)?;
    vector.fill(42)?;
    is_in(&vector, Device)?;
    Ok(vector)
}

fn filled<B: Backend>(dev: &B, cx: &Context) -> Check {
    same("the device's side", &full_of_42(dev, cx.len)?.device()?.to_vec()?, &vec![42; cx.len])
}

fn extended<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut long, mut short) = (full_of_42(dev, cx.len)?, full_of_42(dev, 17)?);
    long.extend_from(&short)?;
    same("the first vector", &long.device()?.to_vec()?, &vec![42; cx.len + 17])?;
    short.extend_from(&long)?;
    same("the second vector", &short.device()?.to_vec()?, &vec![42; cx.len + 34])
}

fn detached<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut vector = HostDeviceVec::from(counting(0, cx.len));
    refused("the device's side of a new vector", vector.device(), Error::Detached)?;
    vector.set_device(dev)?;
    equal("the length on a device", (vector.len(), vector.device_mut()?.len()), (cx.len, cx.len))?;
    vector.detach()?;
    equal("the length, and no device", (vector.len(), vector.memory().is_none()), (cx.len, true))?;
    is_in(&vector, Host)?;
    refused("the device's side of a detached vector", vector.device_mut(), Error::Detached)?;
    same("the host's side", vector.host_mut()?, &counting(0, cx.len))
}

const FOUR: [f32; 4] = [1.0, 2.0, 3.0, 4.0];

/// Each side's views have the vector's length, and one address.
fn views<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut vector = HostDeviceVec::from(FOUR.to_vec());
    vector.set_device(dev)?;
    let on_device = vector.device_mut().map(|view| (view.address(), view.len()))?;
    equal("the length of a view", on_device.1, 4)?;
    equal("a view to read", vector.device().map(|view| (view.address(), view.len()))?, on_device)?;
    let on_host = (vector.host()?.as_ptr(), vector.host()?.len());
    is_in(&vector, Both)?;
    equal("the length of the host's view", on_host.1, 4)?;
    equal(
        "its view to write",
        vector.host_mut().map(|view| (view.as_ptr(), view.len()))?,
        on_host,
    )?;
    is_in(&vector, Host)?;
    equal("the device's address after a round trip", vector.device()?.address(), on_device.0)
}

fn taken<B: Backend>(dev: &B, _: &Context) -> Check {
    for mut vector in
        [HostDeviceVec::from(FOUR.to_vec()), HostDeviceVec::from_slice_on(dev, &FOUR)?]
    {
        let taken = std::mem::take(&mut vector);
        equal("which of the two are empty", (taken.is_empty(), vector.is_empty()), (false, true))?;
        same("what was taken", taken.host()?, &FOUR)?;
        vector.resize(1, 5.0)?;
        same("what was left, resized", vector.host()?, &[5.0])?;
    }
    Ok(())
}

fn resized<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut moved = HostDeviceVec::from(FOUR.to_vec());
    moved.set_device(dev)?;
    moved.device()?;
    is_in(&moved, Both)?;
    moved.device_mut()?;
    let (built, detached) = (HostDeviceVec::from_slice_on(dev, &FOUR)?, FOUR.to_vec().into());
    for (mut vector, state) in [(moved, Device), (built, Device), (detached, Host)] {
        is_in(&vector, state)?;
        vector.resize(7, 3.0)?;
        is_in(&vector, state)?;
        same("the grown vector", vector.host()?, &[1.0, 2.0, 3.0, 4.0, 3.0, 3.0, 3.0])?;
    }
    Ok(())
}

fn other_device<B: Backend>(dev: &B, _: &Context) -> Check {
    let (other, mut vector) = (Reference::new(), HostDeviceVec::from_slice_on(dev, &[1, 2])?);
    vector.set_device(dev)?;
    is_in(&vector, Device)?;
    vector.set_device(&other)?;
    is_in(&vector, Host)?;
    same("the other device's side", &other.collect(vector.device()?)?.to_vec()?, &[1, 2])?;
    other.fill(vector.device_slice_mut(1..)?, 5)?;
    vector.set_device(dev)?;
    is_in(&vector, Host)?;
    same("the first device's side", &dev.collect(vector.device()?)?.to_vec()?, &[1i32, 5])
}

fn first_read_by_many<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut vector, len) = (ramp(dev, cx)?, cx.len);
    together(16, &|_| same("the device's side", &vector.device()?.to_vec()?, &counting(0, len)))?;
    dev.transform_in_place(vector.device_mut()?, func!(|x: i32| x + 1))?;
    together(16, &|_| same("the host's side", vector.host()?, &counting(1, len)))?;
    is_in(&vector, Both)
}

/// The host's side changes at once after each upload, which must already have read it.
fn written_after_upload<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut vector = HostDeviceVec::from(vec![0i32; cx.len]);
    vector.set_device(dev)?;
    for round in 1..4 {
        vector.host_mut()?.fill(round);
        let copy = dev.collect(vector.device()?)?;
        vector.host_mut()?[cx.len - 1] = -1;
        same("what the device was sent", &copy.to_vec()?, &vec![round; cx.len])?;
    }
    Ok(())
}

fn out_of_memory<B: Backend>(dev: &B, _: &Context) -> Check {
    let elements = [[1u8; 4096], [2; 4096]];
    let mut vector = HostDeviceVec::from_slice_on(dev, &elements)?;
    match vector.resize_zeroed(upsweep_spec::MAX_LEN) {
        Err(Error::OutOfMemory { .. } | Error::OverDeviceLimit { .. }) => {}
        other => wrong(format_args!("growing to 4 PiB gave {other:?}"))?,
    }
    is_in(&vector, Device)?;
    same("the vector", vector.host()?, &elements)
}
