//! What a program chooses at run time is an argument of its kernels, and costs no compile.

use upsweep::Result;
use upsweep::prelude::*;
use upsweep_sim::Operation;

use crate::deferred::simulated;

#[test]
fn all_directions_share_their_kernels() -> Result<()> {
    let (sim, dev) = simulated();
    let (names, scores) = (dev.upload_strings(["a", "b", "a"])?, dev.upload(&[1i16, 2, 3])?);
    let (up, down) = (Direction::Ascending, Direction::Descending);
    let results = |order: (Direction, Direction)| -> Result<_> {
        let rows = dev.argsort((&names, &scores), order)?.to_vec()?;
        Ok((rows, dev.min_index_by(&scores, order.1)?))
    };
    assert_eq!(results((up, up))?, (vec![0, 2, 1], Some(0)));

    sim.fail_after(Operation::Compile, 0);
    assert_eq!(results((up, down))?, (vec![2, 0, 1], Some(2)));
    assert_eq!(results((down, up))?, (vec![1, 0, 2], Some(0)));
    assert_eq!(results((down, down))?, (vec![1, 2, 0], Some(2)));
    assert!(sim.cancel_faults(), "a kernel was compiled");
    Ok(())
}
