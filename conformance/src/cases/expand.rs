use upsweep_spec::MAX_LEN;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("expand/counts=u32", Clause::Expansion, ranks)
        .ordinary(lens(&[0, 1, 601]).numbers("longest", &[0, 3, 90]))
        .medium(lens(&[131_073]).numbers("longest", &[1, 5, 700]).offsets(&[0, 1]))
        .medium(lens(&[9]).numbers("longest", &[3_000_017]));
    registry
        .family("expand/bad_counts", Clause::Errors, |dev, _| {
            let too_long = |len| Error::TooLong { len, limit: MAX_LEN };
            let expand = |count: u64| dev.expand(Constant::new(count, 2));
            refused("a long total", expand(1 << 40), too_long(1 << 41))?;
            refused("a total that would wrap", expand(1 << 63), too_long(usize::MAX))?;
            let outcome = dev.expand(Counting::new(-1i32, 3));
            refused("a negative count", outcome, Error::NegativeIndex { index: -1 })
        })
        .ordinary(once());
    registry
        .family("expand/past_32_bits", Clause::Lengths, |dev, _| {
            let expansion = dev.expand(&dev.upload(&[u32::MAX, 0, 9])?)?;
            let (segments, ranks) =
                dev.collect(expansion.slice(u32::MAX as usize - 1..).slice(..3))?;
            same("the segments", &segments.to_vec()?, &[0, 2, 2])?;
            same("the ranks", &ranks.to_vec()?, &[u32::MAX as usize - 1, 0, 1])
        })
        .large(once());
}

/// The counts are up to the case's `longest`. Most are far smaller, and long stretches are zero.
fn ranks<B: Backend>(dev: &B, cx: &Context) -> Check {
    let count = |(segment, (draw, kind)): (usize, (u32, u32))| match kind {
        _ if segment % 300 >= 200 => 0,
        0 | 1 => draw,
        _ => draw / 40,
    };
    let draws = cx.below(cx.number + 1).into_iter().zip(cx.below(8));
    let counts = Vec::from_iter(draws.enumerate().map(count));
    let pairs = |(segment, &count)| (0..count as usize).map(move |rank| (segment, rank));
    let expected: (Vec<usize>, Vec<usize>) = counts.iter().enumerate().flat_map(pairs).unzip();

    let (segments, ranks) = dev.collect(&dev.expand(cx.guarded(&counts)?.slice())?)?;
    same("the segments", &segments.to_vec()?, &expected.0)?;
    same("the ranks", &ranks.to_vec()?, &expected.1)
}
