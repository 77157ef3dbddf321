//! Calls that between them launch every kernel template.

use std::collections::BTreeSet;
use std::fs;

use upsweep_gpu::{CustomTuning, Gpu, Options, Tuning};
use upsweep_spec::driver::Limits;
use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{AtomicInteger, Atomics, Effect, Result};

pub(crate) const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/device");

/// Too long for an enumeration sort on any card.
const MERGED_LEN: usize = 17_000;

/// Fails unless these are the names of all the templates.
pub(crate) fn assert_all_are_among(names: &BTreeSet<String>) {
    let files = fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().path());
    let templates = files.map(|file| file.file_stem().unwrap().display().to_string()).collect();
    assert_eq!(*names, templates, "a template needs a call in `use_each_template`");
}

/// The tiles that ship, except that a short vector is permuted in place as a long one is, and that
/// a few lengths always get the merge sort.
pub(crate) fn options(limits: &Limits) -> Options {
    let mut tuning = Tuning::for_limits(limits);
    (tuning.sort.walked_row, tuning.sort.walked_bytes) = (32, 0);
    tuning.sort.merged_len = MERGED_LEN;
    // SAFETY: any vector can be permuted in place, and any length merged.
    Options { tuning: Some(unsafe { CustomTuning::new(tuning) }), ..Options::for_limits(limits) }
}

pub(crate) fn use_each_template(gpu: &Gpu) -> Result<()> {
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
    gpu.sort(many.slice_mut(..MERGED_LEN), Ascending)?;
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
    let floats = many.map(func!(|x: u32| (x as f32, x as f64)));
    let sums = (&mut gpu.zeros(5000)?, &mut gpu.zeros(5000)?);
    gpu.scatter_reduce(floats, Constant::new(0u8, many.len()), (Add, Add), sums)?;
    gpu.segmented_reduce(&*many, &gpu.upload(&[0, many.len()])?, 0, Add)?;
    gpu.top_k(&*many, 50, Descending)?;
    gpu.segmented_max_index(few, &offsets)?;
    gpu.is_sorted(few, Ascending)?;
    gpu.set_union(few, few, Ascending)?;
    gpu.argsort((&gpu.upload_strings(["a"; 100])?, few), Direction::Descending)?;
    gpu.segmented_sort(many.slice_mut(..100), &offsets, Descending)
}
