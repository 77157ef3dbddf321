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

/// The same for the primitives beyond the core, each on the items that take the most room.
fn toolbox_results(dev: &impl Backend) -> Result<Vec<Vec<u64>>> {
    let numbers = Counting::new(0u64, 5000);
    let keys = dev.collect(numbers.map(func!(|i: u64| (i * 0x9e37_79b9) % 4099)))?;
    let mut counts = dev.zeros::<u64>(4099)?;
    let many = Counting::new(0u32, 33_000).map(func!(|i: u32| i * 7 % 4099));
    dev.scatter_reduce(Constant::new(3u64, 33_000), many, Add, &mut counts)?;
    let mut mixed = dev.zeros::<u64>(200)?;
    dev.scatter_reduce(&keys, keys.map(func!(|key: u64| key % 200)), BitXor, &mut mixed)?;
    let thirds = Counting::new(0u32, 5000).map(func!(|i: u32| i / 3));
    let union = dev.set_union(thirds, Counting::new(900u32, 2000), Ascending)?;
    let (_, top) = dev.top_k(keys.map(func!(|key: u64| key as u128)), 256, Descending)?;
    let rows = dev.collect(numbers.map(func!(|i: u64| [i; 8])))?;
    Ok(vec![
        counts.to_vec()?,
        mixed.to_vec()?,
        union.to_vec()?.into_iter().map(u64::from).collect(),
        top.to_vec()?.into_iter().map(|position| position as u64).collect(),
        rows.to_vec()?.concat(),
    ])
}

#[test]
fn tiles_shrink_to_the_limits_of_the_device() {
    let expected = results(&Reference::new()).unwrap();
    let expected_of_toolbox = toolbox_results(&Reference::new()).unwrap();
    // The second device's largest block is not a whole number of warps.
    for (warp, threads_per_block) in [(32, Profile::TINY.threads_per_block), (64, 96)] {
        let profile = Profile { threads_per_block, ..Profile::TINY };
        let sim = Sim::new(Config { profile, warp, ..Config::default() }).unwrap();
        let gpu = Gpu::new(sim);
        assert!(results(&gpu).unwrap() == expected, "with warps of {warp}");
        assert!(toolbox_results(&gpu).unwrap() == expected_of_toolbox, "with warps of {warp}");
    }
}
