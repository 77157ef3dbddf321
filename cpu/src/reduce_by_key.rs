//! The first key and the total of each run.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Equality, Operator, Result};

use crate::chunks::Chunks;
use crate::sweep::{Pass, sweep};
use crate::watching;

/// What a stretch of the input comes to.
#[derive(Clone, Copy)]
struct Runs<V> {
    /// How many runs start in it.
    started: usize,
    /// Its values since the last such start, combined, or all of them if there is none.
    open: V,
}

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Reader, V: Reader>(
    keys: K,
    values: V,
    equality: impl Equality<K::Output>,
    operator: impl Operator<V::Output>,
    (key_output, value_output): (impl Writer<K::Output>, impl Writer<V::Output>),
    capacity: usize,
) -> Result<usize> {
    watching(|faults| {
        // SAFETY: the operator is checked.
        let combine = |left, right| unsafe { operator.apply(&left, &right, faults) };
        let join = |left: Runs<V::Output>, right: Runs<V::Output>| Runs {
            started: left.started + right.started,
            open: if right.started > 0 { right.open } else { combine(left.open, right.open) },
        };
        // SAFETY: all are checked. Functions are pure, so both walks find the same runs. A run's
        // key is written by the chunk where it starts, and its total by the one where the next does.
        let walk = |range: Range<usize>, before: Option<Runs<V::Output>>, pass| unsafe {
            let room = if pass == Pass::Emit { capacity } else { 0 };
            let mut earlier = keys.read(range.start.saturating_sub(1), faults);
            let mut started = before.map_or(0, |runs| runs.started);
            let mut open =
                before.map_or_else(|| values.read(range.start, faults), |runs| runs.open);
            for i in range.clone() {
                let (key, value) = (keys.read(i, faults), values.read(i, faults));
                if i == 0 || !equality.same(&earlier, &key, faults) {
                    if (1..=room).contains(&started) {
                        value_output.write(started - 1, &open, faults);
                    }
                    if started < room {
                        key_output.write(started, &key, faults);
                    }
                    (started, open) = (started + 1, value);
                } else if before.is_some() || i > range.start {
                    open = combine(open, value);
                }
                earlier = key;
            }
            Runs { started, open }
        };
        let all = sweep(Chunks::of::<(K::Output, V::Output)>(keys.length()), None, &walk, &join)?;
        if all.started <= capacity {
            // SAFETY: the first item starts a run, so there is a last one, and it has a place.
            unsafe { value_output.write(all.started - 1, &all.open, faults) };
        }
        Ok(all.started)
    })
}
