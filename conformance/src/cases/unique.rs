use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let params = |family: &mut Family| {
        family
            .ordinary(lens(&[0, 1, 3001]).numbers("mean_run", &[3]))
            .ordinary(lens(SOME).numbers("mean_run", &[1, 900]))
            .ordinary(lens(SOME).numbers("mean_run", &[3]).offsets(&[1]))
            .medium(lens(MANY).numbers("mean_run", &[1, 3, 50_000]));
    };
    params(&mut registry.family("unique/key=f32", Clause::Runs, floats));
    params(&mut registry.family("run_lengths/key=u16", Clause::Runs, lengths));
    params(&mut registry.family("unique_by_key/value=u64", Clause::Runs, pairs::<B, u64>));
    registry
        .family("unique/equality=next_number", Clause::RunEquality, own_equality)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("unique_by_key/value=u32x100", Clause::WideItems, pairs::<B, [u32; 100]>)
        .ordinary(lens(&[301]).numbers("mean_run", &[3]))
        .medium(lens(&[20_011]).numbers("mean_run", &[3]));
    registry
        .family("run_lengths/narrow_lengths", Clause::Errors, |dev, _| {
            let keys = Constant::new(0u16, 256);
            let outcome = dev.run_lengths_into(keys, Discard::new(), &mut dev.zeros::<u8>(0)?);
            refused(
                "lengths of 256 keys as bytes",
                outcome,
                Error::TooLong { len: 256, limit: 255 },
            )
        })
        .ordinary(once());
}

/// Keys in runs of the case's mean length. The same few keys come round again and again.
pub(super) fn in_runs(cx: &Context) -> Vec<u16> {
    let mut key = 0;
    let next = |draw| {
        key = (key + u16::from(draw == 0)) % 5;
        key
    };
    cx.below(cx.number).into_iter().map(next).collect()
}

/// The zeros are one key, and each NaN is a key of its own.
fn floats<B: Backend>(dev: &B, cx: &Context) -> Check {
    let spell = |key| [-0.0, 0.0, 1.5, f32::NAN, -7.0][usize::from(key)];
    let keys: Vec<f32> = in_runs(cx).into_iter().map(spell).collect();
    let mut expected = keys.clone();
    expected.dedup();
    let mut output = cx.output(expected.len())?;
    equal(
        "the count",
        dev.unique_into(cx.guarded(&keys)?.slice(), output.slice_mut())?,
        expected.len(),
    )?;
    output.holds("the keys", &expected)
}

fn lengths<B: Backend>(dev: &B, cx: &Context) -> Check {
    let keys = in_runs(cx);
    let runs = keys.chunk_by(|a, b| a == b);
    let (firsts, lengths): (Vec<_>, Vec<_>) = runs.map(|run| (run[0], run.len())).unzip();
    let found = dev.run_lengths(cx.guarded(&keys)?.slice())?;
    same("the keys", &found.0.to_vec()?, &firsts)?;
    same("the lengths", &found.1.to_vec()?, &lengths)
}

fn pairs<B: Backend, V: Element>(dev: &B, cx: &Context) -> Check {
    let (keys, values) = (in_runs(cx), cx.items::<V>());
    let starts = (0..cx.len).filter(|&i| i == 0 || keys[i - 1] != keys[i]);
    let expected: (Vec<_>, Vec<_>) = starts.map(|i| (keys[i], values[i])).unzip();
    let found = dev.unique_by_key(cx.guarded(&keys)?.slice(), cx.guarded(&values)?.slice())?;
    same("the keys", &found.0.to_vec()?, &expected.0)?;
    same("the values", &found.1.to_vec()?, &expected.1)
}

/// A run continues while each key is one more than the last, which is not an equivalence relation.
fn own_equality<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, step) = (cx.below(3), 1);
    let (on_device, follows) = (dev.upload(&keys)?, func!(|a: u32, b: u32| a + step == b));
    let is_head = |&i: &usize| i == 0 || keys[i - 1] + 1 != keys[i];
    let heads = Vec::from_iter((0..cx.len).filter(is_head));
    let firsts = Vec::from_iter(heads.iter().map(|&i| keys[i]));
    same("the keys", &dev.unique_with(&on_device, follows)?.to_vec()?, &firsts)?;
    let (_, found) = dev.unique_by_key_with(&on_device, Counting::new(0, cx.len), follows)?;
    same("the values", &found.to_vec()?, &heads)
}
