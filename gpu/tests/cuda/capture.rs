//! Calls and drops while a stream is being captured into a graph.

use std::ptr;
use std::sync::Arc;

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::cudarc::driver::sys::{self, CUstreamCaptureMode};
use upsweep_gpu::cuda::cudarc::driver::{CudaContext, CudaStream};
use upsweep_gpu::cuda::{CudaDriver, CudarcOps};
use upsweep_spec::Error;
use upsweep_spec::prelude::*;

use crate::altered_sim::AlteredSim;
use crate::drivers::probe::run_probe;
use crate::drivers::{pattern, unpooled};
use crate::interop::{adopt, delay};
use crate::loans::copy;

const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
const MODES: [CUstreamCaptureMode; 3] = [
    GLOBAL,
    CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
    CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED,
];

/// Enough bytes to go through the staging buffers.
const STAGED: usize = 9 << 20;

/// Ends a capture. If it is still valid, this gives the number of nodes that it recorded.
pub(crate) fn end(stream: &CudaStream) -> Option<usize> {
    let (mut graph, mut nodes) = (ptr::null_mut(), 0);
    // SAFETY: the stream is alive, the graph is used only if it was made, and the calls write only
    // to locals.
    unsafe {
        sys::cuStreamEndCapture(stream.cu_stream(), &mut graph).result().ok()?;
        sys::cuGraphGetNodes(graph, ptr::null_mut(), &mut nodes).result().unwrap();
        sys::cuGraphDestroy(graph).result().unwrap();
    }
    stream.context().check_err().unwrap();
    Some(nodes)
}

/// The text of each call that was not refused.
macro_rules! not_refused {
    ($($call:expr;)*) => {{
        let outcomes = [$((stringify!($call), $call.map(drop))),*];
        Vec::from_iter(outcomes.into_iter().filter(|(_, it)| *it != Err(Error::StreamCapture)))
    }};
}

pub(crate) fn calls_under_a_capture_are_refused() {
    let context = CudaContext::new(0).unwrap();
    for stream in [context.new_stream().unwrap(), context.per_thread_stream()] {
        let gpu = adopt(&stream);
        let mut buffer = stream.alloc_zeros::<u32>(3).unwrap();
        let (mut keys, mut sums) = (gpu.upload(&[3u32, 1, 2]).unwrap(), gpu.zeros(3).unwrap());
        let mut on_device = HostDeviceVec::from_slice_on(&gpu, &[1u32, 2]).unwrap();
        let mut on_host = HostDeviceVec::from(vec![1u32, 2]);
        on_host.set_device(&gpu).unwrap();
        let long = pattern(0, STAGED);

        // These kernels are loaded and the pool has blocks, so only the queueing can be refused.
        gpu.inclusive_scan_into(&keys, Add, sums.slice_mut(..)).unwrap();
        gpu.reduce(&keys, 0, Add).unwrap();
        drop((gpu.upload(&long).unwrap(), gpu.upload(&[true; 9]).unwrap()));

        for mode in MODES {
            stream.begin_capture(mode).unwrap();
            let wrong = not_refused! {
                gpu.inclusive_scan_into(&keys, Add, sums.slice_mut(..));
                gpu.reduce(&keys, 0, Add);
                gpu.sort(&mut keys, Ascending);
                gpu.zeros::<bool>(9);
                gpu.zeros::<u8>(3 * STAGED);
                gpu.upload(&[1u32]);
                gpu.upload(&long);
                gpu.pack(&keys, 4);
                gpu.synchronize();
                keys.to_vec();
                keys.try_clone();
                on_device.host();
                on_device.fill(7);
                on_host.device();
                gpu.import(&buffer);
                gpu.import_mut(&mut buffer);
                gpu.export(keys.slice(..));
                gpu.export_mut(keys.slice_mut(..));
                gpu.into_cuda_slice(DeviceVec::<u32>::new_in(gpu.memory()));
            };
            assert_eq!((end(&stream), wrong), (Some(0), vec![]), "{mode:?}");
        }
        assert_eq!(keys.to_vec().unwrap(), [3, 1, 2]);
        assert_eq!(on_device.host().unwrap(), [1, 2]);
        assert_eq!(on_host.device().unwrap().to_vec().unwrap(), [1, 2]);
        gpu.reduce(&keys, 0, Add).unwrap();
    }
}

pub(crate) fn drops_leave_a_capture_valid() {
    let context = CudaContext::new(0).unwrap();
    let (stream, other) = (context.new_stream().unwrap(), context.new_stream().unwrap());
    for mode in MODES {
        let driver = CudaDriver::from_stream(Arc::clone(&stream)).unwrap();
        run_probe(&driver);
        let gpu = unpooled(driver);
        let (long, ones) = (gpu.upload(&pattern(0, STAGED)).unwrap(), gpu.upload(&[1u32]).unwrap());
        let [mut ours, mut theirs] = [(); 2].map(|()| other.alloc_zeros::<u32>(1).unwrap());

        // This work is still queued when its memory and its device are dropped.
        let exported = gpu.export(ones.slice(..)).unwrap();
        let mut imported = gpu.import_mut(&mut ours).unwrap();
        delay(&stream);
        copy(&gpu, ones.slice(..), imported.slice_mut(..));
        other.memcpy_dtod(&exported.view(), &mut theirs).unwrap();

        stream.begin_capture(mode).unwrap();
        drop((exported, imported));
        drop((long, ones));
        gpu.trim(0);
        drop(gpu);
        assert_eq!(end(&stream), Some(0), "{mode:?}");
        assert_eq!([&ours, &theirs].map(|buffer| other.clone_dtoh(buffer).unwrap()[0]), [1, 1]);
    }
    // This frees what the last round had to leave.
    drop(CudaDriver::new(0).unwrap());
}

pub(crate) fn a_capture_of_another_stream_stays_valid() {
    let context = CudaContext::new(0).unwrap();
    // SAFETY: cudarc uses the buffer on its own stream alone.
    unsafe { context.disable_event_tracking() };
    let (ours, captured) = (context.new_stream().unwrap(), context.new_stream().unwrap());
    let (mut buffer, bytes) = (ours.alloc_zeros::<u32>(1).unwrap(), pattern(0, STAGED));
    for mode in MODES {
        captured.begin_capture(mode).unwrap();
        for driver in [CudaDriver::new(0), CudaDriver::from_stream(Arc::clone(&ours))] {
            let driver = driver.unwrap();
            run_probe(&driver);
            assert!(unpooled(driver).upload(&bytes).unwrap().to_vec().unwrap() == bytes);
        }
        let gpu = adopt(&ours);
        let ones = gpu.upload(&[1u32]).unwrap();
        ours.memcpy_dtod(&gpu.export(ones.slice(..)).unwrap().view(), &mut buffer).unwrap();
        assert_eq!(gpu.import(&buffer).unwrap().slice(..).get(0), Ok(1));
        drop((ones, gpu));
        assert_eq!(end(&captured), Some(0), "{mode:?}");
    }
}

/// With event tracking, any stream may have used a buffer, and CUDA cannot wait for a captured one.
pub(crate) fn sharing_beside_a_third_streams_capture_is_an_error() {
    let context = CudaContext::new(0).unwrap();
    let [ours, captured] = [(); 2].map(|()| context.new_stream().unwrap());
    let (gpu, buffer) = (adopt(&ours), ours.alloc_zeros::<u32>(1).unwrap());
    let vector = gpu.upload(&[1u32]).unwrap();
    captured.begin_capture(GLOBAL).unwrap();
    assert_eq!(not_refused! { gpu.import(&buffer); }, []);
    assert_eq!(end(&captured), None);
    captured.begin_capture(GLOBAL).unwrap();
    assert_eq!(not_refused! { gpu.export(vector.slice(..)); }, []);
    assert_eq!(end(&captured), None);
    assert_eq!(gpu.import(&buffer).unwrap().slice(..).get(0), Ok(0));
}

pub(crate) fn a_capture_of_a_buffers_stream_is_refused() {
    let context = CudaContext::new(0).unwrap();
    let (gpu, theirs) = (adopt(&context.new_stream().unwrap()), context.new_stream().unwrap());
    let buffer = theirs.alloc_zeros::<u32>(1).unwrap();
    let imported = gpu.import(&buffer).unwrap();
    theirs.begin_capture(GLOBAL).unwrap();
    let wrong = not_refused! {
        gpu.import(&buffer);
        imported.slice(..).to_vec();
    };
    drop(imported);
    assert_eq!((end(&theirs), wrong), (Some(0), vec![]));
}

/// Another thread can begin a capture between a call's launch and its wait.
pub(crate) fn a_refused_wait_leaves_no_fault_for_the_next_call() {
    let gpu = Gpu::new(AlteredSim::refusing_one_wait());
    let mut sink = gpu.zeros::<u32>(1).unwrap();
    let mut divide_by = |divisor: u32| {
        gpu.transform_into(Constant::new(divisor, 1), func!(|x: u32| 6 / x), sink.slice_mut(..))
    };
    assert_eq!(divide_by(0), Err(Error::StreamCapture));
    assert_eq!(divide_by(2), Ok(1));
    assert_eq!(sink.get(0), Ok(3));
}

pub(crate) fn a_refused_wait_leaves_no_fault_for_the_next_replay() {
    let gpu = Gpu::new(AlteredSim::refusing_one_wait());
    let divide = gpu.record(gpu.zeros::<u32>(1).unwrap(), |dev, number| {
        dev.transform_in_place(number, func!(|x: u32| 6 / x))
    });
    let mut divide = divide.unwrap();
    assert_eq!(divide.replay(), Err(Error::StreamCapture));
    gpu.fill(divide.vectors(), 2).unwrap();
    assert_eq!(divide.replay(), Ok(()));
    assert_eq!(divide.vectors().get(0), Ok(3));
}
