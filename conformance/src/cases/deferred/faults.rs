//! The errors of scopes and recordings, and the state after them.

use super::super::prelude::*;

/// Passes if a scope failed with `expected`, in its call of this number and this name.
fn blames<T>(outcome: Result<T>, call: (usize, &str), expected: Error) -> Check {
    match outcome.err() {
        Some(Error::InScope { call: name, number, location, error }) => {
            refused(name, Err::<(), _>(*error), expected)?;
            equal("the call", (number, name), call)?;
            equal("the file of the call", location.file(), file!())
        }
        other => wrong(format_args!("the scope gave {other:?}, but should give {expected:?}")),
    }
}

/// The closure ignores each error, so that every backend gets as far as the last.
pub(super) fn first_fault<B: Backend>(dev: &B, _: &Context) -> Check {
    let (items, good, bad) = (dev.upload(&[4u32, 5])?, dev.upload(&[1u32])?, dev.upload(&[2u32])?);
    let (worse, mut output) = (dev.upload(&[9u32])?, dev.zeros::<u32>(1)?);
    let outcome = dev.defer(|dev| {
        dev.gather(&items, &good)?;
        let _ = dev.gather_into(&items, &bad, &mut output);
        let _ = dev.gather(&items, &worse);
        dev.collect((&items, &good)).map(drop)
    });
    blames(outcome, (2, "gather_into"), Error::IndexOutOfRange { index: 2, len: 2 })?;
    output.to_vec()?;

    let outcome = dev.defer(|dev| {
        let _ = dev.collect((&items, &good));
        let _ = dev.gather(&items, &bad);
        Ok(())
    });
    blames(outcome, (1, "collect"), Error::LengthMismatch { left: 2, right: 1 })?;
    same("a later scope's result", &dev.defer(|dev| dev.gather(&items, &good))?.to_vec()?, &[5])
}

/// A kernel that trusted any of these would go far out of bounds.
pub(super) fn bad_offsets<B: Backend>(dev: &B, _: &Context) -> Check {
    let items = dev.upload(&[3u32, 1, 2])?;
    let wrong: [(&[u32], usize); 5] =
        [(&[0, u32::MAX, 3], 1), (&[0, 2, 1, 3], 2), (&[1, 3], 0), (&[0, 2], 1), (&[0], 0)];
    for (offsets, index) in wrong {
        let error = Error::BadOffset { index, offset: offsets[index].into(), len: 3 };
        let (offsets, mut totals) = (dev.upload(offsets)?, dev.zeros::<u32>(0)?);
        let outcome =
            dev.defer(|dev| dev.segmented_reduce_into(&items, &offsets, 0, Add, &mut totals));
        blames(outcome, (1, "segmented_reduce_into"), error)?;
        totals.to_vec()?;
    }
    Ok(())
}

pub(super) fn bad_strings<B: Backend>(dev: &B, _: &Context) -> Check {
    let (good, bytes) = (dev.upload_strings(["b", "a", "b"])?, dev.upload(b"zyx")?);
    let argsort = |offsets: [u32; 4]| {
        let other = Strings::new(dev.upload(&offsets)?, &bytes);
        dev.defer(|dev| dev.argsort((&other, &good), Descending))?.to_vec()
    };
    same("the positions", &argsort([0, 0, 1, 3])?, &[1, 2, 0])?;
    let error = Error::BadStringOffset { index: 2, offset: 1 << 31, least: 1, len: 3 };
    blames(argsort([0, 1, 1 << 31, 3]), (1, "argsort"), error)
}

pub(super) fn bad_edges<B: Backend>(dev: &B, _: &Context) -> Check {
    let (samples, edges) = (dev.upload(&[1.0f32, 9.0])?, dev.upload(&[0.0, 4.5, -2.0, 8.0])?);
    let reason = "edges must not fall, but bin 1 is from 4.5 to -2".into();
    let outcome = dev.defer(|dev| dev.histogram_range(&samples, &edges));
    blames(outcome, (1, "histogram_range"), Error::BadBins { reason })
}

pub(super) fn bad_lengths<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = dev.upload(&[1u32, 2, 3, 4, 5])?;
    let (three, huge) = (dev.upload(&[3u32])?, dev.upload(&[u32::MAX])?);
    let mut two = cx.output::<u32>(2)?;

    let outcome = dev.defer(|dev| dev.collect(dev.take(&items, &huge)?));
    blames(outcome, (2, "collect"), Error::BadRange { start: 0, end: u32::MAX.into(), len: 5 })?;
    let outcome = dev.defer(|dev| dev.collect((dev.take(&items, &three)?, &items)));
    blames(outcome, (2, "collect"), Error::LengthMismatch { left: 3, right: 5 })?;
    let outcome = dev.defer(|dev| dev.gather(dev.take(&items, &three)?, &three));
    blames(outcome, (2, "gather"), Error::IndexOutOfRange { index: 3, len: 3 })?;

    let too_small = || Error::SinkTooSmall { capacity: 2, needed: 3 };
    let outcome = dev.defer(|dev| dev.copy(dev.take(&items, &three)?, two.slice_mut()));
    blames(outcome, (2, "copy"), too_small())?;
    let odd = func!(|x: u32| x % 2 == 1);
    let outcome = dev.defer(|dev| dev.select_into(&items, odd, two.slice_mut()));
    blames(outcome, (1, "select_into"), too_small())?;
    two.read("the sink").map(drop)
}

/// Each of these would otherwise read or expose the items past a vector's true length.
pub(super) fn needs_the_host<B: Backend>(dev: &B, _: &Context) -> Check {
    let (items, mut resized) = (dev.upload(&[1u32, 2, 3])?, dev.zeros::<u32>(0)?);
    let odd = func!(|x: u32| x % 2 == 1);
    let mut kept = dev.defer(|dev| dev.select(&items, odd))?;
    let outcomes = [
        dev.collect(&kept).err(),
        dev.reduce(items.gather(kept.map(func!(|x: u32| x / 2))), 0, Add).err(),
        dev.sort(&mut kept, Ascending).err(),
        dev.defer(|dev| dev.collect(kept.rev())).err(),
        dev.defer(|dev| dev.collect(kept.slice(..1))).err(),
        dev.defer(|dev| dev.merge(&kept, &items, Ascending)).err(),
        dev.defer(|dev| dev.copy(&kept, &mut resized)).err(),
        dev.defer(|dev| dev.select_into(&items, odd, &mut resized)).err(),
    ];
    for (number, outcome) in outcomes.into_iter().enumerate() {
        match outcome.map(Error::without_call) {
            Some(Error::LengthOnDevice { .. }) => {}
            other => wrong(format_args!("misuse {number} gave {other:?}"))?,
        }
    }
    same("the length", &[kept.len()?], &[2])?;
    let seen = dev.defer(|dev| dev.transform(&items, func!(|_: u32| kept.len())))?;
    same("the length in a function", &seen.to_vec()?, &[2; 3])?;
    same("the kept items", &kept.into_vec()?.to_vec()?, &[1, 3])
}

/// A fault in one replay of several is reported, and none of it is left for the next.
pub(super) fn replay_after<B: Backend>(dev: &B, _: &Context) -> Check {
    let (next, mut at) = (dev.upload(&[1u32, 2, 7, 0])?, dev.upload(&[0u32])?);
    let mut hop = dev.record((&next, &mut at), |dev, (next, mut at)| {
        let target = dev.gather(next, &at)?;
        dev.copy(&target, &mut at)
    })?;
    for _ in 0..2 {
        blames(hop.replay_times(6), (1, "gather"), Error::IndexOutOfRange { index: 7, len: 4 })?;
        hop.vectors().1.copy_from_slice(&[3])?;
        hop.replay_times(2)?;
        equal("the place", hop.vectors().1.get(0)?, 1)?;
    }
    Ok(())
}

/// A call that is made of others counts as one.
pub(super) fn over_the_bound<B: Backend>(dev: &B, _: &Context) -> Check {
    let (sevens, over) =
        (dev.upload(&[7u32; 10])?, |end| Error::BadRange { start: 0, end, len: 40 });
    let outcome = dev.defer(|dev| dev.collect(&dev.expand(&sevens, 40)?));
    blames(outcome, (2, "collect"), over(70))?;
    let outcome = dev.defer(|dev| dev.inner_join(&sevens, &sevens, Ascending, 40));
    blames(outcome, (1, "inner_join"), over(100))
}
