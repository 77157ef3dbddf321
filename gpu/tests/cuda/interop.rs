//! A device on a user's stream. Copies stand for the user's kernels, and are long enough that one
//! which is not waited for shows.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;
use std::{ptr, thread};

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, sys};
use upsweep_gpu::cuda::{CudaDriver, CudarcOps};
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Reference, Slice, SliceMut};

const LEN: usize = 1 << 22;

pub(crate) fn adopt(stream: &Arc<CudaStream>) -> Gpu {
    Gpu::new(CudaDriver::from_stream(Arc::clone(stream)).unwrap())
}

fn each_kind(context: &Arc<CudaContext>) -> [Arc<CudaStream>; 3] {
    [context.default_stream(), context.per_thread_stream(), context.new_stream().unwrap()]
}

/// Calls `test` with a device on each kind of stream, and each kind of stream of the user's.
fn for_each_pair(context: &Arc<CudaContext>, test: impl Fn(&Gpu, &Arc<CudaStream>)) {
    for adopted in each_kind(context) {
        let gpu = adopt(&adopted);
        each_kind(context).iter().chain([&adopted]).for_each(|theirs| test(&gpu, theirs));
    }
}

fn filled(stream: &Arc<CudaStream>, value: u32) -> CudaSlice<u32> {
    let host = vec![value; LEN];
    let buffer = stream.clone_htod(&host).unwrap();
    stream.synchronize().unwrap();
    buffer
}

/// Queues a pause, so that what is queued next starts late.
pub(crate) fn delay(stream: &CudaStream) {
    extern "C" fn pause(_: *mut c_void) {
        thread::sleep(Duration::from_millis(30));
    }
    // SAFETY: the stream is alive, and the function calls nothing in CUDA.
    let status = unsafe { sys::cuLaunchHostFunc(stream.cu_stream(), Some(pause), ptr::null_mut()) };
    status.result().unwrap();
}

fn last(stream: &Arc<CudaStream>, buffer: &CudaSlice<u32>) -> u32 {
    let mut host = [0];
    stream.memcpy_dtoh(&buffer.slice(LEN - 1..), &mut host).unwrap();
    stream.synchronize().unwrap();
    host[0]
}

/// Queues a copy on the device's stream, late, with no kernel and no wait.
fn queue_copy(gpu: &Gpu, from: Slice<u32>, to: SliceMut<u32>) {
    assert_eq!((from.len(), to.len()), (LEN, LEN));
    for _ in 0..20 {
        // SAFETY: both ranges are whole slices, of which one is borrowed exclusively.
        unsafe {
            gpu.memory().zero(to.address(), 4 * LEN).unwrap();
            gpu.memory().copy(to.address(), from.address(), 4 * LEN).unwrap();
        }
    }
}

pub(crate) fn their_buffers_are_used_in_order() {
    let context = CudaContext::new(0).unwrap();
    let test = |gpu: &Gpu, theirs: &Arc<CudaStream>| {
        let [ones, mut buffer] = [1, 0].map(|value| filled(theirs, value));
        let twos = gpu.upload(&vec![2u32; LEN]).unwrap();
        delay(theirs);
        theirs.memcpy_dtod(&ones, &mut buffer).unwrap();
        let read = || gpu.import(&buffer.slice(1..)).unwrap().slice(..).get(LEN - 2);
        assert_eq!(read(), Ok(1));

        queue_copy(gpu, twos.slice(..), gpu.import_mut(&mut buffer).unwrap().slice_mut(..));
        assert_eq!(last(theirs, &buffer), 2);
    };
    for_each_pair(&context, test);
    assert!(context.is_event_tracking());

    // This value has made no stream, so cudarc tracks nothing for its buffers.
    let unaware = CudaContext::new(0).unwrap();
    test(&adopt(&context.new_stream().unwrap()), &unaware.default_stream());
}

pub(crate) fn our_vectors_are_used_in_order() {
    for_each_pair(&CudaContext::new(0).unwrap(), |gpu, theirs| {
        let [ones, mut buffer] = [1, 0].map(|value| filled(theirs, value));
        let (twos, mut vector) = (gpu.upload(&vec![2u32; LEN]).unwrap(), gpu.zeros(LEN).unwrap());
        queue_copy(gpu, twos.slice(..), vector.slice_mut(..));
        theirs.memcpy_dtod(&gpu.export(vector.slice(..)).unwrap().view(), &mut buffer).unwrap();
        assert_eq!(last(theirs, &buffer), 2);

        delay(theirs);
        let mut tail = gpu.export_mut(vector.slice_mut(1..)).unwrap();
        theirs.memcpy_dtod(&ones.slice(1..), &mut tail.view_mut()).unwrap();
        drop(tail);
        assert_eq!((vector.get(LEN - 1), vector.get(0)), (Ok(1), Ok(2)));
    });
}

pub(crate) fn a_vector_that_is_given_away_is_used_in_order() {
    for_each_pair(&CudaContext::new(0).unwrap(), |gpu, theirs| {
        let (twos, mut vector) = (gpu.upload(&vec![2u32; LEN]).unwrap(), gpu.zeros(LEN).unwrap());
        queue_copy(gpu, twos.slice(..), vector.slice_mut(..));
        let (address, before) = (vector.address(), gpu.memory_use());
        let owned = gpu.into_cuda_slice(vector).unwrap();
        let after = gpu.memory_use();
        assert_eq!((after.in_use, after.pooled), (before.in_use - 4 * LEN, before.pooled));
        assert_eq!((owned.len(), owned.device_ptr(theirs).0), (LEN, address));
        assert_eq!(last(theirs, &owned), 2);

        // A late write through an earlier export comes first too.
        let (ones, mut vector) = (filled(theirs, 1), gpu.zeros(LEN).unwrap());
        delay(theirs);
        let mut exported = gpu.export_mut(vector.slice_mut(..)).unwrap();
        theirs.memcpy_dtod(&ones, &mut exported.view_mut()).unwrap();
        drop(exported);
        let owned = gpu.into_cuda_slice(vector).unwrap();
        assert_eq!(last(owned.stream(), &owned), 1);
    });
}

pub(crate) fn what_is_given_away_outlives_its_device() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = adopt(&stream);
    let mut shortened = gpu.upload(&[1u32, 2, 3]).unwrap();
    shortened.truncate(2);
    let vectors = [shortened, gpu.zeros(0).unwrap()];
    let [two, none] = vectors.map(|vector| gpu.into_cuda_slice(vector).unwrap());
    drop(gpu);
    assert_eq!((stream.clone_dtoh(&two).unwrap(), none.len()), (vec![1, 2], 0));
    drop((two, none));
    stream.synchronize().unwrap();
    stream.context().check_err().unwrap();
}

pub(crate) fn a_raw_pointer_is_used_in_order() {
    for stream in each_kind(&CudaContext::new(0).unwrap()) {
        let gpu = adopt(&stream);
        let [ones, mut buffer] = [1, 0].map(|value| filled(&stream, value));
        delay(&stream);
        stream.memcpy_dtod(&ones, &mut buffer).unwrap();
        let (address, _in_use) = buffer.device_ptr(&stream);
        // SAFETY: `buffer` outlives the slice, and only work queued earlier writes it.
        let slice = unsafe { Slice::<u32>::from_raw_parts(gpu.memory(), address, LEN) };
        // Nothing but the stream's order makes another thread's read see the copy.
        let last = thread::scope(|scope| scope.spawn(|| slice.get(LEN - 1)).join().unwrap());
        assert_eq!(last, Ok(1));
    }
}

pub(crate) fn what_cannot_be_shared_is_refused() {
    let stream = CudaContext::new(0).unwrap().default_stream();
    let (gpu, apart) = (adopt(&stream), Gpu::new(CudaDriver::new(0).unwrap()));
    let (buffer, vector) = (filled(&stream, 0), apart.upload(&[1u32]).unwrap());
    let unsupported = "this backend does not support sharing memory with cudarc: make the device \
                       with from_stream";
    assert_eq!(apart.import(&buffer).unwrap_err().to_string(), unsupported);
    assert_eq!(apart.export(vector.slice(..)).unwrap_err().to_string(), unsupported);
    assert_eq!(Reference::new().import(&buffer).unwrap_err().to_string(), unsupported);

    assert!(matches!(gpu.export(vector.slice(..)), Err(Error::WrongDevice { .. })));
    let given = apart.into_cuda_slice(vector.try_clone().unwrap());
    assert_eq!(given.unwrap_err().to_string(), unsupported);
    assert!(matches!(gpu.into_cuda_slice(vector), Err(Error::WrongDevice { .. })));
    let short = Error::BadRange { start: 0, end: 2, len: 1 };
    let mut own = gpu.upload(&[1u32]).unwrap();
    assert_eq!(gpu.export_mut(own.slice_mut(..2)).unwrap_err(), short);
}

pub(crate) fn their_buffers_are_sources_sinks_and_targets() {
    const LEN: u32 = 1 << 20;
    let falling = Vec::from_iter((0..LEN).rev());
    for_each_pair(&CudaContext::new(0).unwrap(), |gpu, theirs| {
        let mut keys = theirs.clone_htod(&falling).unwrap();
        let mut sums = theirs.alloc_zeros::<u32>(falling.len()).unwrap();
        let mut inner = keys.slice_mut(1..);
        gpu.sort(gpu.import_mut(&mut inner).unwrap().slice_mut(..), Ascending).unwrap();
        {
            let (keys, mut sums) = (gpu.import(&keys).unwrap(), gpu.import_mut(&mut sums).unwrap());
            gpu.inclusive_scan_into(keys.slice(..), Add, sums.slice_mut(..)).unwrap();
        }
        let expected = [LEN - 1].into_iter().chain(0..LEN - 1).scan(0u32, |sum, key| {
            *sum = sum.wrapping_add(key);
            Some(*sum)
        });
        assert!(theirs.clone_dtoh(&sums).unwrap().into_iter().eq(expected));
    });
}
