//! Signed indices, offsets, positions and counts, as Arrow and PyTorch have them.

use upsweep_spec::Index;

use super::prelude::*;
use crate::check::failed_with;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, body| {
        registry.family(name, Clause::Signed, body).ordinary(lens(&[601])).medium(lens(&[131_073]));
    };
    family("signed/indices=i32", indices::<B, i32>);
    family("signed/indices=i64", indices::<B, i64>);
    family("signed/offsets=i32", offsets::<B, i32>);
    family("signed/positions=i32", positions::<B, i32>);
    let mut family = |name, body| {
        registry.family(name, Clause::Signed, body).medium(lens(&[601, 131_073]));
    };
    family("signed/offsets=i64", offsets::<B, i64>);
    family("signed/positions=i64", positions::<B, i64>);
    let mut family = |name, body| _ = registry.family(name, Clause::Signed, body).ordinary(once());
    family("signed/narrow", narrow);
    family("signed/deferred", deferred);
}

fn typed<I: Index>(numbers: impl IntoIterator<Item = i64>) -> Vec<I> {
    numbers.into_iter().map(|number| I::from_u64(number.cast_unsigned())).collect()
}

/// Each call takes a permutation, and then refuses it with one index made negative.
fn indices<B: Backend, I: Index>(dev: &B, cx: &Context) -> Check {
    let (items, places) = (cx.items::<u32>(), cx.distinct(cx.len));
    let input = dev.upload(&items)?;
    let gathered = Vec::from_iter(places.iter().map(|&place| items[place as usize]));
    let mut scattered = vec![0; cx.len];
    places.iter().zip(&items).for_each(|(&place, &item)| scattered[place as usize] = item);

    type Call<'a, I> = &'a dyn Fn(&DeviceVec<I>, &mut DeviceVec<u32>) -> Result<()>;
    let calls: [(&str, Call<I>, &[u32]); 4] = [
        ("gather", &|at, output| dev.gather_into(&input, at, output).map(drop), &gathered),
        ("scatter", &|at, target| dev.scatter(&input, at, target), &scattered),
        ("scatter_reduce", &|at, target| dev.scatter_reduce(&input, at, Add, target), &scattered),
        ("histogram", &|at, counts| dev.histogram_into(at, counts), &vec![1; cx.len]),
    ];
    let good = typed::<I>(places.iter().map(|&place| place.into()));
    let least = i64::MIN >> (64 - 8 * size_of::<I>());
    for (what, call, expected) in calls {
        let mut output = dev.zeros(cx.len)?;
        call(&dev.upload(&good)?, &mut output)?;
        same(what, &output.to_vec()?, expected)?;
        for (at, index) in [(0, -1), (cx.len - 1, least)] {
            let mut bad = good.clone();
            bad[at] = typed([index])[0];
            let outcome = call(&dev.upload(&bad)?, &mut dev.zeros(cx.len)?);
            refused(what, outcome, Error::NegativeIndex { index })?;
        }
    }
    Ok(())
}

/// A third of the items, no items and the rest, as segments and as strings.
fn offsets<B: Backend, I: Index>(dev: &B, cx: &Context) -> Check {
    let (mut items, third, len) = (cx.items::<u32>(), cx.len / 3, cx.len as i64);
    let offsets = dev.upload(&typed::<I>([0, third as i64, third as i64, len]))?;
    let negative = dev.upload(&typed::<I>([0, 0, -3, len]))?;
    let error = || Error::NegativeOffset { index: 2, offset: -3 };

    let mut keys = dev.upload(&items)?;
    let sum = |part: &[u32]| part.iter().copied().fold(0, u32::wrapping_add);
    let sums = [sum(&items[..third]), 0, sum(&items[third..])];
    same("the sums", &dev.segmented_reduce(&keys, &offsets, 0, Add)?.to_vec()?, &sums)?;
    refused("segmented_reduce", dev.segmented_reduce(&keys, &negative, 0, Add), error())?;

    refused("segmented_sort", dev.segmented_sort(&mut keys, &negative, Ascending), error())?;
    dev.segmented_sort(&mut keys, &offsets, Ascending)?;
    items[..third].sort_unstable();
    items[third..].sort_unstable();
    same("the keys", &keys.to_vec()?, &items)?;

    let text = cx.items::<u8>();
    let (bytes, strings) = (dev.upload(&text)?, [&text[..third], &[], &text[third..]]);
    let mut expected = [0, 1, 2];
    expected.sort_by_key(|&row| strings[row]);
    let argsort = |offsets| dev.argsort(&Strings::new(offsets, &bytes), Ascending);
    same("the rows", &argsort(&offsets)?.to_vec()?, &expected)?;
    refused("argsort", argsort(&negative), error())
}

/// Each kind of call that gives positions or counts in the type of its sink.
fn positions<B: Backend, I: Index>(dev: &B, cx: &Context) -> Check {
    let mut items = cx.below(8);
    let (keys, mut output) = (dev.upload(&items)?, dev.zeros::<I>(8)?);
    let count = |bin| items.iter().filter(|&&item| item == bin).count() as i64;
    let counts = Vec::from_iter((0..8).map(count));
    dev.histogram_into(&keys, &mut output)?;
    same("the counts", &output.to_vec()?, &typed(counts.iter().copied()))?;

    // A GPU sorts wide keys through their positions, and narrow ones beside them.
    let mut ranking = Vec::from_iter(0..cx.len as i64);
    ranking.sort_by_key(|&i| items[i as usize]);
    let ranking = typed::<I>(ranking);
    dev.argsort_into(&keys, Ascending, &mut output)?;
    same("the positions", &output.to_vec()?, &ranking)?;
    let rows = dev.upload(&Vec::from_iter(items.iter().map(|&item| [item; 10])))?;
    dev.argsort_into(&rows, Ascending, &mut output)?;
    same("the positions of wide keys", &output.to_vec()?, &ranking)?;

    items.sort_unstable();
    let sorted = dev.upload(&items)?;
    dev.lower_bound_into(&sorted, Counting::new(0u32, 8), Ascending, &mut output)?;
    let starts = (0..8).map(|bin| counts[..bin].iter().sum());
    same("the bounds", &output.to_vec()?, &typed(starts))?;
    dev.run_lengths_into(&sorted, Discard::new(), &mut output)?;
    same("the lengths", &output.to_vec()?, &typed(counts.into_iter().filter(|&count| count > 0)))
}

/// The bits of a narrow negative index are those of a position in range. A signed output holds only
/// half as many positions.
fn narrow<B: Backend>(dev: &B, _: &Context) -> Check {
    let (keys, mut output) = (dev.zeros::<u32>(300)?, dev.zeros::<i8>(0)?);
    let outcome = dev.gather(&keys, &dev.upload(&[5i8, -1])?);
    refused("gather", outcome, Error::NegativeIndex { index: -1 })?;
    let outcome = dev.argsort_into(keys.slice(..129), Ascending, &mut output);
    refused("argsort", outcome, Error::TooLong { len: 129, limit: 128 })?;
    let outcome = dev.run_lengths_into(keys.slice(..128), Discard::new(), &mut output);
    refused("run_lengths", outcome, Error::TooLong { len: 128, limit: 127 })
}

/// A scope makes these checks on the device, and has signed counts too.
fn deferred<B: Backend>(dev: &B, _: &Context) -> Check {
    let (items, bytes) = (dev.upload(&[4u32, 5, 6])?, dev.upload(b"abc")?);
    let (numbers, mut target) = (dev.upload(&[0i32, -2, 3])?, dev.zeros::<u32>(4)?);
    let take = |at: usize| dev.defer(|dev| dev.collect(dev.take(&items, numbers.slice(at..=at))?));
    same("the items", &take(2)?.to_vec()?, &[4, 5, 6])?;

    let index = || Error::NegativeIndex { index: -2 };
    let offset = || Error::NegativeOffset { index: 1, offset: -2 };
    let strings = Strings::new(&numbers, &bytes);
    for (what, error, expected) in [
        ("take", take(1).err(), index()),
        ("scatter", dev.defer(|dev| dev.scatter(&items, &numbers, &mut target)).err(), index()),
        ("histogram", dev.defer(|dev| dev.histogram(&numbers, 4)).err(), index()),
        (
            "segments",
            dev.defer(|dev| dev.segmented_reduce(&items, &numbers, 0, Add)).err(),
            offset(),
        ),
        ("strings", dev.defer(|dev| dev.argsort(&strings, Ascending)).err(), offset()),
    ] {
        failed_with(what, error.map(Error::without_call), &expected)?;
    }
    Ok(())
}
