//! Inclusive and exclusive scans, as a chained scan over the chunks.

use std::mem::replace;
use std::ops::Range;

use upsweep_spec::port::{Reader, Writer};

use crate::chained_scan::chained_scan;
use crate::checked::{BinaryOp, Input, Output};
use crate::chunks::Chunks;
use crate::reduce::total;
use crate::tree::{MAX_SERIAL, Tree, has_floats};

/// Each item is read only by the thread that then writes its place, so the scan can be in place.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    init: Option<R::Output>,
    op: impl BinaryOp<R::Output>,
    output: Output<impl Writer<R::Output>>,
) {
    let exclusive = init.is_some();
    let emit = move |mut range: Range<usize>, prefix: Option<R::Output>, _| {
        // SAFETY: `chained_scan` emits each chunk once, and chunks are disjoint.
        let mut output = unsafe { output.part(range.clone()) };
        let mut total = match prefix {
            Some(prefix) => prefix,
            None => {
                let first = input.get(0);
                output.push(&first);
                range.start = 1;
                first
            }
        };
        // Moves the total past an item, and returns the result for that item.
        let advance = |total: &mut R::Output, inclusive| {
            let prefix = replace(total, inclusive);
            if exclusive { prefix } else { inclusive }
        };
        if const { !has_floats::<R::Output>() } {
            output.extend_mapped(input, range, |item| {
                let inclusive = op(total, item);
                advance(&mut total, inclusive)
            });
            return total;
        }
        // For floats, each batch is scanned on its own and added to the prefix of the batches
        // before it. That prefix comes from a summation tree, which bounds the rounding error.
        let mut tree = Tree::default();
        tree.push(total, op);
        for batch in Chunks::new(range, MAX_SERIAL).iter() {
            let (carry, mut local) = (total, input.get(batch.start));
            output.push(&advance(&mut total, op(carry, local)));
            output.extend_mapped(input, batch.start + 1..batch.end, |item| {
                local = op(local, item);
                advance(&mut total, op(carry, local))
            });
            total = tree.push(local, op);
        }
        total
    };
    let chunks = Chunks::of::<R::Output>(input.len()).for_chained_scan::<R::Output>();
    chained_scan(chunks, init, &move |range| total(input, range, op), &op, &emit);
}
