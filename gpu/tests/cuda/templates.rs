//! Every kernel template, with the tiles of each kind of card, compiled by NVRTC for that card.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, Mutex};

use upsweep_gpu::cuda::Compiler;
use upsweep_gpu::{CustomTuning, Gpu, Options, Tuning};
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::driver::Driver;
use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{AtomicInteger, Atomics, Effect, Error, Result};

pub(crate) const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/device");

macro_rules! cards {
    ($($name:ident: $architecture:literal with $block_kb:literal of $processor_kb:literal,)*) => {$(
        pub(crate) fn $name() {
            let (shared_per_block, shared_per_processor) = ($block_kb << 10, $processor_kb << 10);
            let profile = Profile { shared_per_block, shared_per_processor, ..Profile::LARGE };
            all_compile($architecture, profile);
        }
    )*};
}

cards! {
    sm_75: 75 with 64 of 64,
    sm_80: 80 with 163 of 164,
    sm_89: 89 with 99 of 100,
    sm_90: 90 with 227 of 228,
    sm_120: 120 with 99 of 100,
}

fn all_compile(architecture: u32, profile: Profile) {
    let sim = Sim::new(Config { profile, ..Config::default() }).unwrap();
    let (nvrtc, compiled) = (Compiler::new().unwrap(), Arc::new(Mutex::new(BTreeSet::new())));
    let names = Arc::clone(&compiled);
    sim.before_compile(move |program| {
        let shape = nvrtc.compile(program, architecture)?.shape;
        assert!(shape.shared_bytes as usize <= profile.shared_per_block, "{}", program.name);
        names.lock().unwrap().insert(format!("{}.cuh", program.name));
        Ok(())
    });
    let mut options = Options::for_limits(&sim.limits());
    let mut tuning = Tuning::for_limits(&sim.limits());
    (tuning.sort.walked_row, tuning.sort.walked_bytes) = (32, 0);
    // SAFETY: any vector can be permuted in place.
    options.tuning = Some(unsafe { CustomTuning::new(tuning) });
    // Each call also has to survive dry runs at every length. The error spares their compiles.
    let stopped = Gpu::with_options(sim, options).precompile(|gpu| {
        use_each_template(gpu).unwrap_or_else(|error| panic!("{error}"));
        Err::<(), _>(Error::Inconsistent)
    });
    assert_eq!(stopped, Err(Error::Inconsistent));

    let files = fs::read_dir(FOLDER).unwrap();
    let templates = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(*compiled.lock().unwrap(), templates, "a template needs a call in this test");
}

/// NVRTC takes these only under an option of their own. The function has each operation that it
/// does not do in 64-bit halves.
pub(crate) fn integers_of_128_bits_on_sm_75() {
    let (sim, nvrtc) = (Sim::new(Config::default()).unwrap(), Compiler::new().unwrap());
    sim.before_compile(move |program| nvrtc.compile(program, 75).map(drop));
    let step = -3i128 << 70;
    let term = func!(|i: u128| {
        let turned = (i * 5).reverse_bits().rotate_left(i.leading_zeros()) as i128;
        (turned / step + (i % 7) as i128 + i128::MIN.saturating_sub(step) + (i as f32) as i128) >> 3
    });
    let terms = Counting::new(u128::from(u64::MAX), 3).map(term);
    let expected = upsweep_spec::Reference::new().reduce(terms, step, Add);
    assert_eq!(Gpu::new(sim).reduce(terms, step, Add), expected);
}

fn use_each_template(gpu: &Gpu) -> Result<()> {
    const MANY_TILES: usize = 20_000;
    let scattered = |len| Counting::new(0u32, len).map(func!(|i: u32| i * 0x9e37_79b9));
    let (mut few, places) = (gpu.collect(scattered(100))?, Counting::new(0u32, 100));
    gpu.reduce(&few, 0, Add)?;
    gpu.inclusive_scan(&few, Add)?;
    gpu.reduce_by_key(&few, &few, Add)?;
    gpu.select(&few, func!(|x: u32| x & 1 == 1))?;
    gpu.pack(places, 100)?;
    gpu.sort(&mut few, Ascending)?;

    let mut rows = gpu.zeros::<[u32; 100]>(100)?;
    gpu.scatter(Constant::new([1; 100], 100), places, &mut rows)?;
    gpu.gather(&gpu.zeros::<[u8; 33]>(100)?, places)?;
    gpu.fill(&mut gpu.zeros(1)?, [1u32; 2000])?;

    let mut many = gpu.collect(scattered(MANY_TILES))?;
    let wide = Vec::from_iter(many.to_vec()?.into_iter().map(|key| [key; 10]));
    gpu.sort_pairs(&mut gpu.upload(&wide)?, &mut gpu.zeros::<[u32; 5]>(MANY_TILES)?, Ascending)?;
    gpu.sort(&mut many, ByLess(func!(|a: u32, b: u32| a > b)))?;
    gpu.sort(&mut many, Ascending)?;
    gpu.sort(&mut gpu.zeros::<i8>(MANY_TILES)?, Descending)?;
    gpu.sort(&mut gpu.zeros::<i16>(MANY_TILES)?, Descending)?;
    use_the_toolbox(gpu, &mut many)?;
    use_a_scope(gpu, &few)?;
    use_each_atomic(gpu)?;
    gpu.synchronize()
}

/// Each operation on a lent vector, at each width that it has.
fn use_each_atomic(gpu: &Gpu) -> Result<()> {
    let (mut flags, mut shorts) = (gpu.zeros::<bool>(1)?, gpu.zeros::<i16>(1)?);
    let (mut words, mut longs) = (gpu.zeros::<u32>(1)?, gpu.zeros::<i64>(1)?);
    fn updates<T: AtomicInteger>(lent: Atomics<T>) -> Effect<(T,), T, impl Body<(T,), T>> {
        effect!(|x: T| {
            lent.store(0, lent.fetch_add(0, lent.fetch_sub(0, lent.swap(0, x))));
            lent.fetch_and(0, lent.fetch_or(0, lent.fetch_xor(0, lent.load(0))));
            lent.compare_and_swap(0, lent.fetch_min(0, x), lent.fetch_max(0, x))
        })
    }
    let (update_word, update_long) = (updates(words.atomics()), updates(longs.atomics()));
    let effect = effect!(|x: u32| {
        flags.store(0, !flags[0]);
        shorts.store(0, shorts[0] + 1);
        update_long(update_word(x) as i64)
    });
    gpu.for_each(Counting::new(0u32, 100), effect)
}

/// Each kind of length and of result that stays on the device.
fn use_a_scope(gpu: &Gpu, few: &DeviceVec<u32>) -> Result<()> {
    let (offsets, mut output) = (gpu.upload(&[0u32, 40, 100])?, gpu.zeros::<u32>(99)?);
    gpu.defer(|gpu| {
        let mut odd = gpu.select(few, func!(|x: u32| x & 1 == 1))?;
        gpu.sort(&mut odd, Ascending)?;
        let sums = gpu.inclusive_scan(&odd, Add)?;
        let shares = (&odd, &sums).map(func!(|(x, sum): (u32, u32)| x ^ sum ^ odd[0]));
        gpu.copy(shares, output.slice_mut(..))?;
        gpu.segmented_reduce(few, &offsets, 0, Add).map(drop)
    })
}

fn use_the_toolbox(gpu: &Gpu, many: &mut DeviceVec<u32>) -> Result<()> {
    let (few, offsets) = (many.slice(..100), gpu.upload(&[0u32, 40, 100])?);
    gpu.partition(few, func!(|x: u32| x & 1 == 1))?;
    gpu.inclusive_scan_by_key(few, few, Add)?;
    gpu.segmented_exclusive_scan(few, &offsets, 0, Add)?;
    gpu.merge_pairs((few, few), (few, few), Ascending)?;
    gpu.max_index(few)?;
    gpu.unique(few)?;
    gpu.upper_bound(few, few, Ascending)?;
    gpu.histogram(Counting::new(0u8, 10_000), 256)?;
    let signed = (Counting::new(-5i32, 100), Counting::new(-5i64, 100));
    let target = (&mut gpu.zeros(100)?, &mut gpu.zeros(100)?);
    gpu.scatter_reduce(signed, Counting::new(0i32, 100), (Min, Max), target)?;
    gpu.scatter_reduce(few, Constant::new(0u8, 100), BitXor, &mut gpu.zeros(1)?)?;
    gpu.segmented_reduce(&*many, &gpu.upload(&[0, many.len()])?, 0, Add)?;
    gpu.top_k(&*many, 50, Descending)?;
    gpu.segmented_max_index(few, &offsets)?;
    gpu.is_sorted(few, Ascending)?;
    gpu.set_union(few, few, Ascending)?;
    gpu.argsort((&gpu.upload_strings(["a"; 100])?, few), Direction::Descending)?;
    gpu.segmented_sort(many.slice_mut(..100), &offsets, Descending)
}
