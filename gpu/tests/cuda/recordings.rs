//! Recordings as CUDA graphs and as parts of a user's graph, and the overlap of their kernels.

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::CudaDriver;
use upsweep_gpu::cuda::cudarc::driver::CudaContext;
use upsweep_gpu::cuda::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Recording};

use crate::capture::end;
use crate::interop::adopt;

const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
const LEN: usize = 100_000;

/// Adds up a million divided by each number that is not a one, and so faults on a zero.
fn shares(gpu: &Gpu) -> Recording<'_, Gpu, (DeviceVec<u32>, DeviceVec<u32>)> {
    let vectors = (gpu.zeros::<u32>(LEN).unwrap(), gpu.zeros::<u32>(1).unwrap());
    let recording = gpu.record(vectors, |gpu, (numbers, total)| {
        let kept = gpu.select(&numbers, func!(|x: u32| x != 1))?;
        gpu.reduce_into(kept.map(func!(|x: u32| 1_000_000 / x)), 0, Add, total)
    });
    recording.unwrap()
}

pub(crate) fn only_an_opt_in_joins_a_capture() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = adopt(&stream);
    let (mut recording, mut vector) = (shares(&gpu), gpu.zeros::<u32>(9).unwrap());
    gpu.fill(&mut vector, 7).unwrap();

    stream.begin_capture(GLOBAL).unwrap();
    let deferred = gpu.defer(|gpu| gpu.fill(&mut vector, 7)).map_err(Error::without_call);
    let refused = [recording.replay(), recording.check(), deferred];
    // SAFETY: the graph is never launched.
    let joined = unsafe { recording.replay_in_capture() };
    // The nodes are the zeroing of the tile status, and two launches.
    assert_eq!((end(&stream), joined), (Some(3), Ok(())));
    assert_eq!(refused, [const { Err(Error::StreamCapture) }; 3]);
}

pub(crate) fn a_users_graph_replays_with_new_contents() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = adopt(&stream);
    let mut recording = shares(&gpu);
    stream.begin_capture(GLOBAL).unwrap();
    // SAFETY: the graph is dropped first, and is launched on this stream while nothing is lent.
    unsafe { recording.replay_in_capture() }.unwrap();
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    let graph = stream.end_capture(flags).unwrap().unwrap();

    for (least, kinds) in [(1, 5), (0, 3), (1, 1), (0, 9), (2, 1000)] {
        let numbers = Vec::from_iter((0..LEN as u32).map(|i| least + i % kinds));
        recording.vectors().0.copy_from_slice(&numbers).unwrap();
        graph.launch().unwrap();
        let outcome = recording.check().map_err(Error::without_call);
        if least == 0 {
            assert_eq!(outcome, Err(Error::DivisionByZero));
            continue;
        }
        let shares = numbers.iter().filter(|&&x| x != 1).map(|x| 1_000_000 / x);
        let total = shares.fold(0, u32::wrapping_add);
        assert_eq!((outcome, recording.vectors().1.get(0)), (Ok(()), Ok(total)));
    }
}

/// In a graph, a kernel starts before the one ahead of it has ended, and must wait for it.
pub(crate) fn a_long_chain_sees_each_result_before_it() {
    const STEPS: usize = 50;
    let gpu = Gpu::new(CudaDriver::new(0).unwrap());
    for len in [1000, 30_000, 20_000_000] {
        let mut plain = gpu.collect(Counting::new(1u32, len)).unwrap();
        let recording = gpu.record(plain.try_clone().unwrap(), |gpu, mut numbers| {
            (0..STEPS).try_for_each(|_| {
                // The scan starts while the persistent blocks of the select still take tiles.
                gpu.select(&numbers, func!(|x: u32| x % 64 == 0))?;
                let mut sums = gpu.inclusive_scan(numbers.rev(), Add)?;
                gpu.inclusive_scan_in_place(&mut sums, BitXor)?;
                gpu.transform_into(&sums, func!(|x: u32| x * 3 + 1), &mut numbers)
            })
        });
        let mut recording = recording.unwrap();
        recording.replay_times(4).unwrap();
        for _ in 0..4 * STEPS {
            let mut sums = gpu.inclusive_scan(plain.rev(), Add).unwrap();
            gpu.inclusive_scan_in_place(&mut sums, BitXor).unwrap();
            plain = gpu.transform(&sums, func!(|x: u32| x * 3 + 1)).unwrap();
        }
        assert!(recording.vectors().to_vec() == plain.to_vec(), "with {len} items");
    }
}

/// Queued kernels overlap too, whichever thread's kernel, copy or memset comes before them.
pub(crate) fn queued_chains_of_several_threads_see_their_own_results() {
    const STEPS: usize = 300;
    let gpu = Gpu::new(CudaDriver::new(0).unwrap());
    let chain = |len: usize| {
        let mut expected = Vec::from_iter(1..=len as u32);
        let mut numbers = gpu.upload(&expected).unwrap();
        for step in 0..STEPS {
            let sums = gpu.inclusive_scan(numbers.rev(), Add).unwrap();
            numbers = gpu.inclusive_scan(sums.map(func!(|x: u32| x * 3 + 1)), Add).unwrap();
            if step % 16 == 0 {
                // The next scan must zero a new tile status.
                gpu.trim(0);
                numbers = numbers.try_clone().unwrap();
            }
        }
        for _ in 0..STEPS {
            expected.reverse();
            let (mut sum, mut total) = (0u32, 0u32);
            for number in &mut expected {
                sum = sum.wrapping_add(*number);
                total = total.wrapping_add(sum.wrapping_mul(3).wrapping_add(1));
                *number = total;
            }
        }
        assert!(numbers.to_vec().unwrap() == expected, "with {len} items");
    };
    std::thread::scope(|scope| {
        for len in [1000, 30_000, 100_000, 1_000_000] {
            scope.spawn(move || chain(len));
        }
    });
}
