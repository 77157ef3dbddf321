//! Memory that is shared with cudarc is used in order, whatever is done with the guards and however
//! many streams read it. In each case the work that must come first is made late.

use std::mem;
use std::sync::Arc;

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::cudarc::driver::{CudaContext, CudaSlice, CudaStream};
use upsweep_gpu::cuda::{CudaDriver, CudarcOps};
use upsweep_spec::prelude::*;
use upsweep_spec::{Slice, SliceMut};

use crate::drivers::unpooled;
use crate::interop::delay;

const LEN: usize = 1024;

/// A device on the stream `ours`, in a program whose buffers belong to the stream `home`.
struct Program {
    gpu: Gpu,
    ours: Arc<CudaStream>,
    home: Arc<CudaStream>,
    others: [Arc<CudaStream>; 2],
}

impl Program {
    fn new() -> Self {
        let context = CudaContext::new(0).unwrap();
        let [ours, home, others @ ..] = [(); 4].map(|()| context.new_stream().unwrap());
        let gpu = unpooled(CudaDriver::from_stream(Arc::clone(&ours)).unwrap());
        Self { gpu, ours, home, others }
    }

    fn buffer(&self, value: u32) -> CudaSlice<u32> {
        let host = [value; LEN];
        let buffer = self.home.clone_htod(&host).unwrap();
        self.home.synchronize().unwrap();
        buffer
    }

    fn vector(&self, value: u32) -> DeviceVec<u32> {
        self.gpu.upload(&[value; LEN]).unwrap()
    }

    /// What `buffer` holds in the end. The streams are waited for in the worst order.
    fn settled(&self, buffer: &CudaSlice<u32>) -> u32 {
        self.others[1].synchronize().unwrap();
        self.ours.synchronize().unwrap();
        self.ours.context().synchronize().unwrap();
        first(&self.home, buffer)
    }
}

fn first(stream: &Arc<CudaStream>, buffer: &CudaSlice<u32>) -> u32 {
    stream.clone_dtoh(buffer).unwrap()[0]
}

/// Queues a copy on the device's stream, with no kernel and no wait.
pub(crate) fn copy(gpu: &Gpu, from: Slice<u32>, to: SliceMut<u32>) {
    assert_eq!(from.len(), to.len());
    // SAFETY: both ranges are whole slices, of which one is borrowed exclusively.
    unsafe { gpu.memory().copy(to.address(), from.address(), 4 * to.len()) }.unwrap();
}

pub(crate) fn leaked_imports_keep_their_order() {
    // Each case has a device of its own, so that no earlier leak can be what orders it.
    let write_late_and_leak = |program: &Program, twos: &DeviceVec<u32>| {
        let mut buffer = program.buffer(1);
        let mut guard = program.gpu.import_mut(&mut buffer).unwrap();
        delay(&program.ours);
        copy(&program.gpu, twos.slice(..), guard.slice_mut(..));
        mem::forget(guard);
        buffer
    };
    for on_home in [true, false] {
        let program = Program::new();
        let twos = program.vector(2);
        let buffer = write_late_and_leak(&program, &twos);
        assert_eq!(first(if on_home { &program.home } else { &program.others[0] }, &buffer), 2);
    }

    let program = Program::new();
    let twos = program.vector(2);
    drop(write_late_and_leak(&program, &twos));
    assert_eq!(program.settled(&program.buffer(3)), 3, "the next allocation was overwritten");

    let program = Program::new();
    let (mut buffer, mut vector) = (program.buffer(1), program.vector(2));
    let guard = program.gpu.import(&buffer).unwrap();
    delay(&program.ours);
    copy(&program.gpu, guard.slice(..), vector.slice_mut(..));
    mem::forget(guard);
    program.others[1].memset_zeros(&mut buffer).unwrap();
    assert_eq!((program.settled(&buffer), vector.get(0)), (0, Ok(1)));
}

pub(crate) fn leaked_exports_keep_their_order() {
    for freed in [false, true] {
        let program @ Program { gpu, others: [reader, _], .. } = &Program::new();
        let (mut seen, mut ones, twos) = (program.buffer(0), program.vector(1), program.vector(2));
        let guard = gpu.export(ones.slice(..)).unwrap();
        delay(reader);
        reader.memcpy_dtod(&guard.view(), &mut seen).unwrap();
        mem::forget(guard);
        if freed {
            ones = DeviceVec::new_in(gpu.memory());
            drop(program.vector(2));
        } else {
            copy(gpu, twos.slice(..), ones.slice_mut(..));
        }
        assert_eq!((program.settled(&seen), ones.is_empty()), (1, freed));
    }

    let program @ Program { gpu, others: [writer, _], .. } = &Program::new();
    let (twos, mut vector) = (program.buffer(2), program.vector(1));
    let mut guard = gpu.export_mut(vector.slice_mut(..)).unwrap();
    delay(writer);
    writer.memcpy_dtod(&twos, &mut guard.view_mut()).unwrap();
    mem::forget(guard);
    assert_eq!(vector.get(0), Ok(2));
}

pub(crate) fn every_reader_of_an_export_is_waited_for() {
    let program @ Program { gpu, others: [slow, fast], .. } = &Program::new();
    let [mut seen_late, mut seen_soon] = [0, 0].map(|value| program.buffer(value));
    let (mut ones, twos) = (program.vector(1), program.vector(2));
    let guard = gpu.export(ones.slice(..)).unwrap();
    let view = guard.view();
    delay(slow);
    slow.memcpy_dtod(&view, &mut seen_late).unwrap();
    fast.memcpy_dtod(&view, &mut seen_soon).unwrap();
    drop(guard);
    copy(gpu, twos.slice(..), ones.slice_mut(..));
    assert_eq!([&seen_late, &seen_soon].map(|seen| program.settled(seen)), [1, 1]);
}

pub(crate) fn every_reader_of_an_import_is_waited_for() {
    let program @ Program { gpu, ours, home, others: [slow, fast] } = &Program::new();
    let start = || ([1, 0, 0].map(|value| program.buffer(value)), program.vector(2));

    // Two streams of theirs read, and then we write.
    let ([mut ones, mut seen_late, mut seen_soon], twos) = start();
    delay(slow);
    slow.memcpy_dtod(&ones, &mut seen_late).unwrap();
    fast.memcpy_dtod(&ones, &mut seen_soon).unwrap();
    copy(gpu, twos.slice(..), gpu.import_mut(&mut ones).unwrap().slice_mut(..));
    assert_eq!(program.settled(&seen_late), 1);

    // We read, and then they read and write.
    let ([mut ones, _, mut seen_soon], mut vector) = start();
    delay(ours);
    copy(gpu, gpu.import(&ones).unwrap().slice(..), vector.slice_mut(..));
    fast.memcpy_dtod(&ones, &mut seen_soon).unwrap();
    fast.memset_zeros(&mut ones).unwrap();
    fast.synchronize().unwrap();
    assert_eq!(vector.get(0), Ok(1));

    // They read, then we read, and then they write.
    let ([mut ones, mut seen_late, _], mut vector) = start();
    delay(slow);
    slow.memcpy_dtod(&ones, &mut seen_late).unwrap();
    copy(gpu, gpu.import(&ones).unwrap().slice(..), vector.slice_mut(..));
    home.memset_zeros(&mut ones).unwrap();
    home.synchronize().unwrap();
    assert_eq!(program.settled(&seen_late), 1);
}

pub(crate) fn without_event_tracking_a_buffers_own_stream_is_in_order() {
    let program @ Program { gpu, ours, home, .. } = &Program::new();
    // SAFETY: cudarc uses each buffer on its own stream alone.
    unsafe { ours.context().disable_event_tracking() };
    let (mut buffer, mut vector, twos) = (program.buffer(1), program.vector(1), program.vector(2));
    delay(home);
    home.memset_zeros(&mut buffer).unwrap();
    let mut guard = gpu.import_mut(&mut buffer).unwrap();
    copy(gpu, guard.slice(..), vector.slice_mut(..));
    delay(ours);
    copy(gpu, twos.slice(..), guard.slice_mut(..));
    mem::forget(guard);
    assert_eq!(first(home, &buffer), 2);
    assert_eq!(vector.get(0), Ok(0));
}
