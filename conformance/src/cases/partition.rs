use upsweep_spec::Func;
use upsweep_spec::port::Body;

use super::prelude::*;
use super::select::keep_percent;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("partition/item=u32", Clause::Partition, words)
        .ordinary(lens(LENS).numbers("percent", &[50]))
        .ordinary(lens(SOME).numbers("percent", &[0, 1, 99, 100]))
        .ordinary(lens(SOME).numbers("percent", &[50]).offsets(&[1]))
        .medium(lens(MANY).numbers("percent", &[0, 1, 50, 100]));
    registry
        .family("partition/refuses_garbage", Clause::RealOperands, words)
        .ordinary(tiles(64, 600).numbers("percent", &[50]))
        .medium(large_tiles().numbers("percent", &[50]));
    registry
        .family("partition/item=u8", Clause::Partition, |dev, cx| {
            divides(dev, cx, &cx.items(), func!(|x: u8| x < 200), &|&x| x < 200)
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY).offsets(&[0, 1]));
    registry
        .family("partition/item=u64x16", Clause::WideItems, |dev, cx| {
            divides(dev, cx, &cx.items(), func!(|x: [u64; 16]| x[0] < x[15]), &|x| x[0] < x[15])
        })
        .ordinary(lens(&[301]))
        .medium(lens(&[20_011]));
    registry.family("partition/sink_too_small", Clause::Errors, too_small).ordinary(lens(SOME));
}

fn words<B: Backend>(dev: &B, cx: &Context) -> Check {
    let percent = cx.number as u32;
    divides(dev, cx, &cx.tagged(), keep_percent(cx.tag, percent), &|x| x % 100 < percent)
}

fn divides<B: Backend, T: Element>(
    dev: &B,
    cx: &Context,
    items: &[T],
    keep: Func<(T,), bool, impl Body<(T,), bool>>,
    model: &dyn Fn(&T) -> bool,
) -> Check {
    let (yes, no): (Vec<T>, Vec<T>) = items.iter().partition(|item| model(item));
    let (mut kept, mut rest) = (cx.output(yes.len())?, cx.output(no.len())?);
    let count =
        dev.partition_into(cx.guarded(items)?.slice(), keep, kept.slice_mut(), rest.slice_mut())?;
    equal("the count", count, yes.len())?;
    kept.holds("the kept items", &yes)?;
    rest.holds("the rest", &no)
}

fn too_small<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = cx.tagged();
    let yes = items.iter().filter(|&x| x % 100 < 50).count();
    for (side, needed) in [yes, cx.len - yes].into_iter().enumerate() {
        let (mut rooms, capacity) = ([cx.len; 2], needed - 1);
        rooms[side] = capacity;
        let (mut kept, mut rest) = (cx.output(rooms[0])?, cx.output(rooms[1])?);
        let (on_device, keep) = (cx.guarded(&items)?, keep_percent(cx.tag, 50));
        let outcome =
            dev.partition_into(on_device.slice(), keep, kept.slice_mut(), rest.slice_mut());
        refused("a partition", outcome, Error::SinkTooSmall { capacity, needed })?;
    }
    Ok(())
}
