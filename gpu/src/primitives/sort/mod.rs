//! The sort, which has five strategies:
//!
//! - `tile`: one block sorts an input that fits in shared memory.
//! - `levels`: a longer input gets an MSD radix sort or a sample sort, until its parts fit.
//! - `onesweep`: many keys of two bytes get an LSD radix sort.
//! - `counting`: many single bytes with no values get a counting sort.
//! - `wide`: wide elements stay where they are while their indices are sorted, and then move once.
//!
//! Each changes the input in a single launch, so a failure before it leaves the pairs as they were.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, OrderPlan};

use crate::call::Call;
use crate::primitives::input::Input;

mod budget;
mod counting;
mod histogram;
mod job;
mod levels;
mod narrow;
mod onesweep;
mod order;
mod rows;
mod segmented;
mod shape;
mod table;
mod tile;
mod wide;

use job::Job;
use order::Order;
pub(crate) use segmented::segmented_sort;
use table::Table;

pub(crate) unsafe fn sort(
    mut call: Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<()> {
    let job = Job {
        keys: Table::of(&keys.plan),
        values: Table::of_columns(values),
        order: Order::new(order, keys.ty),
        len: keys.len,
    };
    let (tuning, key_bytes) = (&call.tuning().sort, job.keys.item_bytes());
    let is_narrow =
        key_bytes <= tuning.narrow_key && job.values.item_bytes() <= tuning.narrow_value;
    let one_tile = if is_narrow { tile::fitting(&call, &job) } else { None };
    // SAFETY: the tables are the caller's targets, which have `len` items each.
    unsafe {
        // The longest narrow keys are worth moving whole only if they then move just once.
        if one_tile.is_some() || (is_narrow && key_bytes <= wide::MAX_MOVED_KEY_BYTES) {
            narrow::sort(&mut call, &job, one_tile)?;
        } else {
            wide::sort(&mut call, &job, &keys.plan)?;
        }
    }
    call.finish()
}
