//! A discarding output as a cursor, and beside an output of exactly the result's length.

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry.family("discard/equal", Clause::Discard, |_, _| equality()).basic(once());
    registry.family("discard/less", Clause::Discard, |_, _| order()).basic(once());
    registry
        .family("discard/reduce_by_key", Clause::Discard, |dev, cx| {
            let keys = dev.upload(&[0i32, 0, 0, 1, 1, 2, 2, 0, 0, 0, 0])?;
            let (ones, mut sizes) = (dev.upload(&[1i32; 11])?, cx.output(4)?);
            dev.reduce_by_key_into(&keys, &ones, Add, Discard::new(), sizes.slice_mut())?;
            sizes.holds("the totals", &[3, 2, 2, 4])
        })
        .basic(once());
}

fn stepped(mut cursor: Discard, steps: usize) -> Discard {
    (0..steps).for_each(|_| cursor += 1);
    cursor
}

fn equality() -> Check {
    for position in 0..=200 {
        let (mut jumped, copy) = (Discard::at(position), Discard::at(position));
        equal("a cursor beside its copy", jumped, copy)?;
        jumped += 100;
        let mut stepped_cursor = stepped(copy, 100);
        equal("a cursor after a hundred steps", stepped_cursor, jumped)?;
        equal("its position", stepped_cursor.position(), position + 100)?;
        stepped_cursor -= 1;
        equal("whether one step back is equal", stepped_cursor == jumped, false)?;
        equal("the distance back", (stepped_cursor - jumped, jumped - 100), (-1, copy))?;
    }
    Ok(())
}

fn order() -> Check {
    for position in 0..=200 {
        let mut behind = Discard::at(position);
        let ahead = behind + 1;
        equal("the order of neighbours", (behind < ahead, ahead < behind), (true, false))?;
        behind += 100;
        equal("their order after a hundred steps each", behind < stepped(ahead, 100), true)?;
    }
    Ok(())
}
