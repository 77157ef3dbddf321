use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("scatter/item=u32", Clause::Results, distinct::<B, u32>)
        .ordinary(lens(&[0, 1, 257, 9001]))
        .ordinary(lens(SOME).offsets(&[1]))
        .medium(lens(MANY));
    registry
        .family("scatter/item=u8", Clause::Results, distinct::<B, u8>)
        .ordinary(lens(SOME).offsets(&[0, 3]))
        .medium(lens(MANY));
    registry
        .family("scatter/item=u32x256", Clause::WideItems, distinct::<B, [u32; 256]>)
        .ordinary(lens(&[101]))
        .medium(lens(&[20_011]));
    registry
        .family("scatter/named_twice/item=u32", Clause::Scatter, |dev, cx| {
            let (places, mut target) = (cx.below(cx.number), dev.zeros(cx.number as usize)?);
            dev.scatter(
                &dev.upload(&Vec::from_iter(1..=cx.len as u32))?,
                &dev.upload(&places)?,
                &mut target,
            )?;
            landed(&places, &target.to_vec()?)
        })
        .ordinary(lens(SOME).numbers("places", &[1, 1000]))
        .medium(lens(MANY).numbers("places", &[1, 100_000]));
    registry
        .family("scatter/named_twice/item=tuple", Clause::Scatter, whole_tuples)
        .ordinary(lens(SOME).numbers("places", &[1, 1000]))
        .medium(lens(MANY).numbers("places", &[1, 33, 100_000]));
    registry
        .family("scatter/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("scatter/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("scatter/index_out_of_range", Clause::Errors, out_of_range)
        .ordinary(lens(&[1, 3001]))
        .medium(lens(&[300_007]));
}

/// Two places in three are named, once each.
fn distinct<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let (items, places) = (cx.items::<T>(), cx.distinct(cx.len * 3 / 2));
    let mut target = cx.output(cx.len * 3 / 2)?;
    let mut expected = target.read("the target")?;
    for i in 0..cx.len {
        expected[places[i] as usize] = items[i];
    }
    dev.scatter(cx.guarded(&items)?.slice(), cx.guarded(&places)?.slice(), target.slice_mut())?;
    target.holds("the target", &expected)
}

/// Each place that was named must hold one more than the index of an item sent there, and each
/// other place zero.
fn landed(places: &[u32], found: &[u32]) -> Check {
    let mut named = vec![false; found.len()];
    places.iter().for_each(|&place| named[place as usize] = true);
    for (place, &item) in found.iter().enumerate() {
        let sent_here = item > 0 && places.get(item as usize - 1) == Some(&(place as u32));
        if !sent_here && (named[place] || item > 0) {
            return wrong(format_args!("place {place} holds {item}, which was not sent there"));
        }
    }
    Ok(())
}

fn whole_tuples<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (places, len) = (cx.below(cx.number), cx.number as usize);
    let (mut first, mut second) = (dev.zeros::<u32>(len)?, dev.zeros::<[u32; 5]>(len)?);
    let items = Counting::new(1u32, cx.len).map(func!(|i: u32| (i, [i, i, i, i, i])));
    dev.scatter(items, &dev.upload(&places)?, (&mut first, &mut second))?;
    let first = first.to_vec()?;
    landed(&places, &first)?;
    // Any one of the items may win, so here the first field says which one the second must match.
    same("the second field", &second.to_vec()?, &Vec::from_iter(first.iter().map(|&i| [i; 5])))
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    let mut target = cx.output(cx.len)?;
    let outcome =
        dev.scatter(composite.source(), Counting::new(0u64, cx.len).rev(), target.slice_mut());
    let mut found = target.read("the target")?;
    outcome?;
    found.reverse();
    same("the target, last first", &found, &composite.items)
}

/// One of the bad indices would be in range if it were truncated to 32 bits.
fn out_of_range<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, len) = (dev.zeros::<u32>(cx.len)?, cx.len as u64);
    for (at, index) in [(0, len), (cx.len / 2, 1 << 32), (cx.len - 1, u64::MAX)] {
        let mut indices = Vec::from_iter(0..len);
        indices[at] = index;
        let outcome = dev.scatter(&items, &dev.upload(&indices)?, cx.output(cx.len)?.slice_mut());
        refused("a scatter past the end", outcome, Error::IndexOutOfRange { index, len })?;
    }
    let outcome = dev.scatter(&items, &dev.zeros::<u64>(cx.len)?, &mut dev.zeros::<u32>(0)?);
    refused("a scatter into no places", outcome, Error::IndexOutOfRange { index: 0, len: 0 })
}
