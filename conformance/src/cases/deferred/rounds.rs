//! Runs a program several times on the same vectors, with new contents and a new length each time.

use super::super::prelude::*;
use super::programs::{OUTPUTS, Operands, Program, UNWRITTEN};

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Deferred,
    Replayed,
}

/// The items, how many of them count, and the outputs end to end.
type Vectors = (DeviceVec<u32>, DeviceVec<u32>, DeviceVec<u32>);

pub(super) fn run<B: Backend, P: Program>(dev: &B, cx: &Context, mode: Mode) -> Check {
    let mut vectors: Vectors =
        (dev.zeros(cx.len)?, dev.zeros(1)?, dev.zeros(OUTPUTS * room(cx.len))?);
    match mode {
        Mode::Deferred => rounds(cx, &[cx.len / 2], P::model, &mut |items, len, outputs| {
            vectors = (dev.upload(items)?, dev.upload(&[len])?, dev.upload(outputs)?);
            let (items, count) = (vectors.0.slice(..), vectors.1.slice(..));
            dev.defer(|dev| P::body(dev, Operands::new(items, count, vectors.2.slice_mut(..))))?;
            vectors.2.to_vec()
        }),
        Mode::Replayed => {
            let mut recording = dev.record(vectors, |dev, (items, count, outputs)| {
                P::body(dev, Operands::new(items.into(), count.into(), outputs))
            })?;
            // The same length comes twice, so that a tile could find the aggregates of the round
            // before in their old places.
            let lens = [cx.len, cx.len, 0, cx.len.min(1), cx.len / 3];
            rounds(cx, &lens, P::model, &mut |items, len, outputs| {
                let mut vectors = recording.vectors();
                vectors.0.copy_from_slice(items)?;
                vectors.1.copy_from_slice(&[len])?;
                vectors.2.copy_from_slice(outputs)?;
                recording.replay()?;
                recording.vectors().2.to_vec()
            })
        }
    }
}

/// The places of each output. An output is longer than the bound, and starts on a vector access.
fn room(bound: usize) -> usize {
    (bound + 16).next_multiple_of(4)
}

/// Takes the items, their length and blank outputs, and returns the outputs.
type Round<'a> = &'a mut dyn FnMut(&[u32], u32, &[u32]) -> Result<Vec<u32>>;

/// Has `run` take each of the lengths, and compares its outputs with those of the model.
fn rounds(
    cx: &Context,
    lens: &[usize],
    model: fn(&[u32], usize) -> Vec<Vec<u32>>,
    run: Round<'_>,
) -> Check {
    let (room, mut items) = (room(cx.len), cx.below(1 << 24));
    for (round, &len) in lens.iter().enumerate() {
        items.iter_mut().for_each(|item| *item = item.wrapping_mul(77).wrapping_add(5) % (1 << 24));
        let found = run(&items, len as u32, &vec![UNWRITTEN; OUTPUTS * room])?;
        for (number, mut expected) in model(&items, len).into_iter().enumerate() {
            expected.resize(room, UNWRITTEN);
            let what = format!("output {number} of round {round}, of {len} items");
            same(&what, &found[number * room..][..room], &expected)?;
        }
    }
    Ok(())
}
