//! After `precompile`, no length costs a compile.

use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Event, Operation, Profile, Sim};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};

fn simulated() -> (Sim, Gpu) {
    let sim = Sim::new(Config { profile: Profile::TINY, ..Config::default() }).unwrap();
    let options = Options::for_limits(&sim.limits()).with_small_tiles();
    (sim.clone(), Gpu::with_options(sim, options))
}

fn compiles(sim: &Sim) -> usize {
    sim.take_trace().iter().filter(|event| matches!(event, Event::Compile { .. })).count()
}

/// Precompiles `call` at the first of `shapes`, and then makes it at each of them.
fn covers<S: Copy>(shapes: &[S], call: fn(&Gpu, S) -> Result<()>) {
    let (sim, gpu) = simulated();
    call(&gpu, shapes[0]).unwrap();
    let for_one_shape = compiles(&sim);

    // Kernels that are loaded already must not hide the call from it.
    gpu.precompile(|gpu| call(gpu, shapes[0])).unwrap();
    assert!(for_one_shape > 0 && compiles(&sim) > 0, "this call has one kernel for all lengths");
    for &shape in shapes {
        call(&gpu, shape).unwrap();
    }
    assert_eq!(compiles(&sim), 0);
}

fn falling(gpu: &Gpu, len: usize) -> Result<DeviceVec<u32>> {
    gpu.upload(&Vec::from_iter((0..len as u32).rev()))
}

#[test]
fn a_sort_of_any_length() {
    // With small tiles, the last of these has 64-bit positions.
    covers(&[2, 192, 193, 2049, 5001], |gpu, len| {
        let mut keys = falling(gpu, len)?;
        gpu.sort(&mut keys, Ascending)?;
        assert_eq!(keys.to_vec()?, Vec::from_iter(0..len as u32));
        Ok(())
    });
}

#[test]
fn segments_of_any_length() {
    covers(&[(2, 1), (3000, 3), (3000, 3000)], |gpu, (len, longest)| {
        let offsets = gpu.upload(&Vec::from_iter((0..=len as u32).step_by(longest)))?;
        let ones = gpu.upload(&vec![1u32; len])?;
        let sums = gpu.segmented_reduce(&ones, &offsets, 0, Add)?;
        assert_eq!(sums.to_vec()?, vec![longest as u32; len / longest]);
        Ok(())
    });
}

/// Floats go to a kernel of their own if the places are few, and otherwise through a sort.
#[test]
fn a_composed_algorithm_with_any_number_of_places() {
    covers(&[(2, 1), (2000, 1), (2, 3000), (2500, 3000)], |gpu, (len, places)| {
        let (ones, mut sums) = (gpu.upload(&vec![1f32; len])?, gpu.zeros::<f32>(places)?);
        gpu.scatter_reduce(&ones, &gpu.zeros::<u32>(len)?, Add, &mut sums)?;
        assert_eq!(sums.get(0)?, len as f32);
        Ok(())
    });
}

/// So many keys are too many for the kernels of `top_k`, so a long input is sampled.
#[test]
fn a_composed_algorithm_that_chooses_by_length() {
    covers(&[200, 20_000], |gpu, len| {
        let (least, _) = gpu.top_k(&falling(gpu, len)?, 200, Ascending)?;
        assert_eq!(least.to_vec()?, Vec::from_iter(0..200));
        Ok(())
    });
}

#[test]
fn a_recording_of_any_length() {
    covers(&[2, 3000, 1 << 16], |gpu, len| {
        let vectors = (gpu.upload(&vec![1u32; len])?, gpu.zeros::<u32>(1)?);
        let record = gpu.record(vectors, |gpu, (ones, sum)| gpu.reduce_into(&ones, 0, Add, sum));
        record?.replay()
    });
}

#[test]
fn the_value_and_the_errors_of_the_calls_come_back() {
    let (sim, gpu) = simulated();
    let search = |gpu: &Gpu| -> Result<Vec<usize>> {
        let sorted = gpu.upload(&[1u32, 5])?;
        gpu.lower_bound(&sorted, &sorted, Ascending)?.to_vec()
    };
    let refusal = Error::Unsupported { what: "this".into() };
    assert_eq!(gpu.precompile(|_| Err::<(), _>(refusal.clone())), Err(refusal));

    // A call outside `precompile` compiles only its own kernel, even after one that failed.
    search(&gpu).unwrap();
    assert_eq!(compiles(&sim), 1);

    // The only kernel that is left is the one for a sorted input of 2^32 items.
    sim.fail_after(Operation::Compile, 0);
    assert!(matches!(gpu.precompile(search), Err(Error::Compile { .. })));
    assert_eq!(gpu.precompile(search), Ok(vec![0, 1]));
}
