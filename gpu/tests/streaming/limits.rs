//! The usual tuning fits devices that are smaller than any card.

use upsweep_gpu::Gpu;
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result};

/// The results of the primitives whose tiles take the most threads or shared memory.
fn results(dev: &impl Backend) -> Result<Vec<Vec<u64>>> {
    let numbers = Counting::new(0u64, 3000);
    let mut keys = dev.collect(numbers.map(func!(|i: u64| (i * 0x9e37_79b9) & 0xffff)))?;
    let sums = dev.inclusive_scan(&keys, Add)?;
    let odd = dev.select(&keys, func!(|key: u64| key & 1 == 1))?;
    let mut totals = dev.zeros::<u64>(16)?;
    dev.scatter_reduce(numbers, keys.map(func!(|key: u64| key as u32 & 15)), Add, &mut totals)?;
    let mut rows = dev.collect(numbers.map(func!(|i: u64| [i; 3])))?;
    dev.sort_pairs(&mut keys, &mut rows, Ascending)?;
    let (merged, _) = dev.merge_pairs((&keys, &keys), (numbers, numbers), Ascending)?;
    let rows = rows.to_vec()?.concat();
    Ok(vec![sums.to_vec()?, odd.to_vec()?, totals.to_vec()?, rows, merged.to_vec()?])
}

#[test]
fn tiles_shrink_to_the_limits_of_the_device() {
    let expected = results(&Reference::new()).unwrap();
    // The second device's largest block is not a whole number of warps.
    for (warp, threads_per_block) in [(32, Profile::TINY.threads_per_block), (64, 96)] {
        let profile = Profile { threads_per_block, ..Profile::TINY };
        let sim = Sim::new(Config { profile, warp, ..Config::default() }).unwrap();
        assert!(results(&Gpu::new(sim)).unwrap() == expected, "with warps of {warp}");
    }
}
