use super::operators::{ByteSum, Composition, FieldSum, Fold, LongSum, OperatorModel, Sum, family};
use super::prelude::*;

/// Output sizes, from one place to more than fit in any shared memory.
const PLACES: &[u64] = &[1, 200, 5000, 30_000, 100_000, 1_000_000];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    family::<B, ScatterReduce, Sum>(registry, |family| {
        family
            .ordinary(lens(&[0, 1, 3001]).numbers("places", &[7]))
            .ordinary(lens(&[9001]).numbers("places", &[1, 200, 1000, 5000]))
            .ordinary(lens(SOME).numbers("places", &[7]).offsets(&[1]))
            .medium(lens(MANY).numbers("places", PLACES));
    });
    family::<B, ScatterReduce, Composition>(registry, |family| {
        family.ordinary(lens(&[1, 601]).numbers("places", &[1, 200, 5000]));
        family.ordinary(lens(&[9001]).numbers("places", &[6]));
        family.medium(lens(MANY).numbers("places", &[1, 6, 500, 5000]));
        family.medium(lens(MOST).numbers("places", &[6]));
    });
    family::<B, ScatterReduce, FieldSum>(registry, |family| {
        family.medium(lens(&[9001, 300_007]).numbers("places", &[6, 5000]));
    });
    let real_device = |family: &mut Family| {
        family.medium(lens(MANY).numbers("places", PLACES));
    };
    family::<B, ScatterReduce, LongSum>(registry, real_device);
    family::<B, ScatterReduce, ByteSum>(registry, real_device);
    registry
        .family("scatter_reduce/op=each_atomic/item=tuple", Clause::ScatterReduce, built_ins)
        .ordinary(lens(SOME).numbers("places", &[30, 1000]))
        .medium(lens(MANY).numbers("places", &[30, 5000, 100_000]));
    let skewed = &[Distribution::Equal, Distribution::Zipf, Distribution::Sorted];
    registry
        .family("scatter_reduce/skewed/item=u64", Clause::ScatterReduce, skewed_sums)
        .ordinary(lens(&[9001]).data(skewed).numbers("places", &[1000, 20_000]))
        .medium(lens(&[3_000_017]).data(skewed).numbers("places", &[5000, 65_536, 1_000_000]));
    registry
        .family("scatter_reduce/batch/item=pair", Clause::ScatterReduce, batch)
        .ordinary(lens(&[3001]))
        .medium(lens(&[1_000_003]));
    registry
        .family("histogram/index=u8", Clause::ScatterReduce, bytes)
        .ordinary(lens(&[0, 33, 9001]).data(&[Distribution::Uniform, Distribution::Equal]))
        .ordinary(lens(SOME).offsets(&[3]))
        .medium(
            lens(MANY)
                .data(&[Distribution::Uniform, Distribution::Equal, Distribution::Zipf])
                .offsets(&[0, 1]),
        );
    registry
        .family("histogram/index_out_of_range", Clause::Errors, out_of_range)
        .ordinary(lens(&[1, 601]))
        .medium(lens(&[300_007]));
}

struct ScatterReduce;

impl Fold for ScatterReduce {
    const NAME: &str = "scatter_reduce";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, indices) = (A::items(cx), cx.below(cx.number));
        let start = vec![A::start(cx); cx.number as usize];
        let (sent, named, mut target) =
            (cx.guarded(&items)?, cx.guarded(&indices)?, cx.guarded(&start)?);
        dev.scatter_reduce(sent.slice(), named.slice(), A::operator(cx), target.slice_mut())?;
        target.holds("the target", &folded(start, &indices, &items, A::combine))
    }
}

fn folded<T: Copy>(
    mut places: Vec<T>,
    indices: &[u32],
    items: &[T],
    combine: fn(T, T) -> T,
) -> Vec<T> {
    for (&index, &item) in indices.iter().zip(items) {
        places[index as usize] = combine(places[index as usize], item);
    }
    places
}

fn built_ins<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (indices, places) = (cx.below(cx.number), cx.number as usize);
    // The greatest of negative numbers, where starting from zero would show.
    let (signed, long) =
        (cx.items::<i32>(), Vec::from_iter(cx.items().iter().map(|x: &i64| x | i64::MIN)));
    let few = Vec::from_iter(cx.below(64).into_iter().map(|bit| 1u64 << bit));
    let most = Vec::from_iter(cx.below(200).into_iter().map(|bit| !1u32.unbounded_shl(bit)));
    let starts = (vec![9; places], vec![-1 << 62; places], vec![1; places], vec![!1; places]);

    let (mut a, mut b) = (dev.upload(&starts.0)?, dev.upload(&starts.1)?);
    let (mut c, mut d) = (dev.upload(&starts.2)?, dev.upload(&starts.3)?);
    let input =
        (&dev.upload(&signed)?, &dev.upload(&long)?, &dev.upload(&few)?, &dev.upload(&most)?);
    let target = (&mut a, &mut b, &mut c, &mut d);
    dev.scatter_reduce(input, &dev.upload(&indices)?, (Min, Max, BitOr, BitAnd), target)?;
    same("the least", &a.to_vec()?, &folded(starts.0, &indices, &signed, i32::min))?;
    same("the greatest", &b.to_vec()?, &folded(starts.1, &indices, &long, i64::max))?;
    same("the or", &c.to_vec()?, &folded(starts.2, &indices, &few, |a, b| a | b))?;
    same("the and", &d.to_vec()?, &folded(starts.3, &indices, &most, |a, b| a & b))
}

/// Many items meet at a few places, and their sums carry from one half of a word to the other.
fn skewed_sums<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, places) = (cx.items::<u64>(), cx.number as usize);
    let place_of = |&item: &u64| ((u128::from(item) * places as u128) >> u64::BITS) as u32;
    let indices = Vec::from_iter(items.iter().map(place_of));
    let (named, mut sums) = (dev.upload(&indices)?, dev.zeros(places)?);
    dev.scatter_reduce(&dev.upload(&items)?, &named, Add, &mut sums)?;
    let expected = folded(vec![0; places], &indices, &items, u64::wrapping_add);
    same("the sums", &sums.to_vec()?, &expected)?;
    let expected = folded(vec![0; places], &indices, &vec![1; cx.len], |a, b| a + b);
    same("the counts", &dev.histogram(&named, places)?.to_vec()?, &expected)
}

/// A histogram of the same pairs by each column of a packed matrix, so that the items name one range
/// of places after another.
fn batch<B: Backend>(dev: &B, cx: &Context) -> Check {
    const COLUMNS: usize = 5;
    const STRIDE: u32 = 10_000;
    let (rows, pairs) = (cx.len, cx.items::<[i64; 2]>());
    let hash = |cell: usize| (cell as u32).wrapping_mul(0x9e37_79b9) >> 24;
    let bins = Vec::from_iter((0..COLUMNS * rows).map(hash));
    let (packed, table) = (dev.pack(&dev.upload(&bins)?, 256)?, dev.upload(&pairs)?);

    let pair = func!(|cell: usize| {
        let [first, second] = table[cell % rows];
        (first, second)
    });
    let (cells, height) = (Counting::new(0usize, bins.len()), rows as u32);
    let place = func!(|(cell, bin): (usize, u32)| cell as u32 / height * STRIDE + bin);
    let len = COLUMNS * STRIDE as usize;
    let (mut firsts, mut seconds) = (dev.zeros(len)?, dev.zeros(len)?);
    let (items, places) = (cells.map(pair), (cells, &packed).map(place));
    dev.scatter_reduce(items, places, (Add, Add), (&mut firsts, &mut seconds))?;

    let places = bins.iter().enumerate().map(|(cell, bin)| (cell / rows) as u32 * STRIDE + bin);
    let add = |a: [i64; 2], b: [i64; 2]| [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1])];
    let expected = folded(vec![[0; 2]; len], &Vec::from_iter(places), &pairs.repeat(COLUMNS), add);
    let sums = firsts.to_vec()?.into_iter().zip(seconds.to_vec()?).map(<[i64; 2]>::from);
    same("the sums", &Vec::from_iter(sums), &expected)
}

fn bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (samples, mut expected) = (cx.items::<u8>(), [0u32; 256]);
    samples.iter().for_each(|&sample| expected[usize::from(sample)] += 1);
    let mut counts = cx.output(256)?;
    dev.histogram_into(cx.guarded(&samples)?.slice(), counts.slice_mut())?;
    counts.holds("the counts", &expected)
}

/// One of the bad indices would be in range if it were truncated to 32 bits.
fn out_of_range<B: Backend>(dev: &B, cx: &Context) -> Check {
    for (at, index) in [(0, 5), (cx.len / 2, 1 << 32), (cx.len - 1, u64::MAX)] {
        let mut indices = vec![4; cx.len];
        indices[at] = index;
        let outcome = dev.histogram(&dev.upload(&indices)?, 5);
        refused("an index past the bins", outcome, Error::IndexOutOfRange { index, len: 5 })?;
    }
    let zeros = dev.zeros::<u64>(cx.len)?;
    refused("no bins", dev.histogram(&zeros, 0), Error::IndexOutOfRange { index: 0, len: 0 })?;
    same("the counts", &dev.histogram(&zeros, 2)?.to_vec()?, &[cx.len, 0])
}
