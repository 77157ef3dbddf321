//! Invalid arguments, and the state after they are refused. Faults in the data are tested in each
//! primitive's file.

use upsweep_spec::{MAX_ACCUMULATOR_BYTES, MAX_ITEM_BYTES, MAX_LEN, Reference};

use super::prelude::*;
use super::select::{keep_percent, kept};

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let clause = Clause::Errors;
    registry.family("errors/unequal_lengths", clause, unequal_lengths).ordinary(once());
    registry
        .family("errors/sink_too_small", clause, sink_too_small)
        .ordinary(lens(&[3001]).offsets(&[0, 2]))
        .medium(lens(&[300_007]));
    registry.family("errors/wrong_device", clause, wrong_device).ordinary(once());
    registry.family("errors/bad_range", clause, bad_range).ordinary(once());
    registry.family("errors/too_large", clause, too_large).ordinary(once());
    registry.family("errors/out_of_memory", Clause::AfterError, out_of_memory).ordinary(once());
}

fn unequal_lengths<B: Backend>(dev: &B, _: &Context) -> Check {
    let (mut three, mut two) = (dev.upload(&[3u32, 2, 1])?, dev.upload(&[1u32, 0])?);
    let error = || Error::LengthMismatch { left: 3, right: 2 };
    refused("a zip", dev.copy((&three, &two), Discard::new()), error())?;
    refused("reduce_by_key", dev.reduce_by_key(&three, &two, Add), error())?;
    refused("scatter", dev.scatter(&three, &two, &mut dev.zeros::<u32>(3)?), error())?;
    refused("sort_pairs", dev.sort_pairs(&mut three, &mut two, Ascending), error())?;
    same("the keys", &three.to_vec()?, &[3, 2, 1])?;
    same("the values", &two.to_vec()?, &[1, 0])
}

fn sink_too_small<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = cx.tagged();
    let (input, runs) = (dev.upload(&items)?, items.chunk_by(u32::eq).count());
    type Call<'a> = &'a dyn Fn(upsweep_spec::SliceMut<u32>) -> Result<usize>;
    let calls: [(&str, usize, Call); 5] = [
        ("copy", cx.len, &|output| dev.copy(&input, output)),
        ("inclusive_scan", cx.len, &|output| dev.inclusive_scan_into(&input, Add, output)),
        ("select", kept(&items, 50).len(), &|output| {
            dev.select_into(&input, keep_percent(cx.tag, 50), output)
        }),
        ("reduce_by_key's keys", runs, &|output| {
            dev.reduce_by_key_into(&input, &input, Add, output, &mut dev.zeros::<u32>(0)?)
        }),
        ("reduce_by_key's totals", runs, &|output| {
            dev.reduce_by_key_into(&input, &input, Add, &mut dev.zeros::<u32>(0)?, output)
        }),
    ];
    for (what, needed, call) in calls {
        for capacity in [0, needed / 2, needed - 1] {
            let mut output = cx.output(capacity)?;
            refused(what, call(output.slice_mut()), Error::SinkTooSmall { capacity, needed })?;
            output.read("the sink")?;
        }
        equal("the count", call(cx.output(needed)?.slice_mut())?, needed)?;
    }
    same("the input", &input.to_vec()?, &items)
}

fn wrong_device<B: Backend>(dev: &B, cx: &Context) -> Check {
    let other = Reference::new();
    let (mut here, mut there) = (dev.upload(&[1u32, 0])?, other.upload(&[1u32, 0])?);
    let error = || Error::WrongDevice {
        expected: cx.memory.name().into(),
        found: other.memory().name().into(),
    };
    refused("copy's input", dev.collect(&there), error())?;
    refused("copy's output", dev.copy(&here, &mut there), error())?;
    refused("a packed input", dev.collect(&other.packed_zeros(2, 2)?), error())?;
    refused("a packed output", dev.copy(&here, &mut other.packed_zeros(2, 2)?), error())?;
    refused("fill", dev.fill(&mut there, 7), error())?;
    refused("scatter", dev.scatter(&here, &there, &mut dev.zeros::<u32>(2)?), error())?;
    refused("reduce", dev.reduce(&there, 0, Add), error())?;
    refused("a scan", dev.inclusive_scan_in_place(&mut there, Add), error())?;
    refused("reduce_by_key", dev.reduce_by_key(&here, &there, Add), error())?;
    refused("select", dev.select(&there, keep_percent(0, 50)), error())?;
    refused("sort_pairs", dev.sort_pairs(&mut here, &mut there, Ascending), error())?;
    refused("pack", dev.pack(&there, 2), error())?;
    same("the vector here", &here.to_vec()?, &[1, 0])?;
    same("the vector there", &there.to_vec()?, &[1, 0])
}

fn bad_range<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut three = dev.upload(&[3u32, 2, 1])?;
    let error = || Error::BadRange { start: 1, end: 4, len: 3 };
    refused("an input", dev.reduce(three.slice(1..4), 0, Add), error())?;
    refused("a target", dev.sort(three.slice_mut(1..=3), Ascending), error())?;
    refused("a sink", dev.copy(&dev.zeros::<u32>(0)?, three.slice_mut(1..4)), error())?;
    refused("one element", three.get(3), Error::IndexOutOfRange { index: 3, len: 3 })?;
    same("the vector", &three.to_vec()?, &[3, 2, 1])
}

fn too_large<B: Backend>(dev: &B, _: &Context) -> Check {
    const OVER: usize = MAX_ITEM_BYTES + 1;
    let error = Error::ItemTooLarge { bytes: OVER, limit: MAX_ITEM_BYTES };
    refused("an item over the limit", dev.zeros::<[u8; OVER]>(1), error)?;
    let error = Error::AccumulatorTooLarge { bytes: 257, limit: MAX_ACCUMULATOR_BYTES };
    let latest = func!(|_earlier: [u8; 257], later: [u8; 257]| later);
    refused("an accumulator", dev.reduce(&dev.zeros::<[u8; 257]>(2)?, [0; 257], latest), error)?;
    for len in [MAX_LEN + 1, usize::MAX / 4 + 1, usize::MAX] {
        let error = || Error::TooLong { len, limit: MAX_LEN };
        refused("a vector", dev.zeros::<u32>(len), error())?;
        refused("a packed vector", dev.packed_zeros(len, 1 << 32), error())?;
        refused("a source", dev.collect(Constant::new(0u32, len)), error())?;
    }
    Ok(())
}

fn out_of_memory<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut keys = dev.upload(&[2u32, 1])?;
    // This is 64 PiB, which no address space has room for.
    match dev.zeros::<[u8; MAX_ITEM_BYTES]>(MAX_LEN) {
        Err(Error::OutOfMemory { .. } | Error::OverDeviceLimit { .. }) => {}
        other => wrong(format_args!("an impossible allocation gave {other:?}"))?,
    }
    dev.sort(&mut keys, Ascending)?;
    same("a later sort", &keys.to_vec()?, &[1, 2])
}
