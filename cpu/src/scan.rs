//! Running totals.

use std::mem::replace;
use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Join, Output};
use crate::chunks::Chunks;
use crate::reduce::total;
use crate::sweep::sweep;
use crate::tree::{SERIAL, Tree, has_floats};

/// Each item is read only by the thread that then writes its place, so the scan can be in place.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    init: Option<R::Output>,
    join: impl Join<R::Output>,
    output: Output<impl Writer<R::Output>>,
) {
    let exclusive = init.is_some();
    let emit = move |mut range: Range<usize>, before: Option<R::Output>, _| {
        // SAFETY: the sweep emits each chunk once, and chunks are disjoint.
        let mut output = unsafe { output.part(range.clone()) };
        let mut total = before.unwrap_or_else(|| {
            let first = input.get(0);
            output.push(&first);
            range.start = 1;
            first
        });
        // Moves the total past an item, and returns the result for that item.
        let advance = |total: &mut R::Output, through| {
            let before = replace(total, through);
            if exclusive { before } else { through }
        };
        if const { !has_floats::<R::Output>() } {
            output.extend(input.items(range).map(|item| {
                let through = join(total, item);
                advance(&mut total, through)
            }));
            return total;
        }
        // Each block is scanned on its own, and then joined to the tree of the blocks before it.
        let mut tree = Tree::default();
        tree.push(total, join);
        for block in Chunks::new(range, SERIAL).iter() {
            let (carry, mut own) = (total, input.get(block.start));
            output.push(&advance(&mut total, join(carry, own)));
            output.extend(input.items(block.start + 1..block.end).map(|item| {
                own = join(own, item);
                advance(&mut total, join(carry, own))
            }));
            total = tree.push(own, join);
        }
        total
    };
    let chunks = Chunks::of::<R::Output>(input.len()).for_sweep::<R::Output>();
    sweep(chunks, init, &move |range| total(input, range, join), &join, &emit);
}
