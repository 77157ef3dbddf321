//! The host side of `shaders/primitives/segmented_sort.wgsl`.

use upsweep_spec::port::plan::{Column, OrderPlan};
use upsweep_spec::port::{Input, Result};

use super::merge_path::{Merges, Rows, form_of, is_self_contained};
use crate::call::Call;
use crate::launch::Binder;
use crate::program::wgsl;

/// This many workgroups share the pieces of a pass, which are often few.
const MOST_MERGING_WORKGROUPS: usize = 2048;

/// Sorts each segment, of which none is longer than `longest`. Returns `None`, having done nothing,
/// unless the rows are narrow, and those that it must merge fit in one vector.
pub(crate) fn sort(
    call: &mut Call<'_>,
    keys: &Input,
    values: &[Column],
    (offsets, longest): (&Input, usize),
    order: &OrderPlan,
) -> Result<Option<()>> {
    let rows = Rows::new(keys, values);
    let fields = &|binder: &mut Binder| rows.bind(binder);
    let (entry, output) = (form_of(fields), rows.sink());
    if !is_self_contained(&entry) || keys.len > super::MOST_ROWS {
        return Ok(None);
    }
    let merges = Merges::new(call, &entry, keys.len, order.function(keys.ty), &output, 1)?;

    // Tiles that leave room for the longest segment can start where segments do, and no merge
    // follows.
    let (stride, passes) = if keys.len > merges.tile && longest <= merges.tile / 2 {
        (merges.tile - longest.max(1), 0)
    } else {
        (merges.tile, merges.tiles().next_power_of_two().ilog2() as usize)
    };
    let merged_bytes = if passes > 0 { keys.len } else { 1 } * entry.size();
    if merged_bytes > call.context.limits.vector_bytes {
        return Ok(None);
    }
    let merged = call.scratch(merged_bytes)?;

    let mut launch = merges.launch(wgsl!("primitives/segmented_sort"), keys, fields);
    launch.file(wgsl!("primitives/binary_search")).source("offsets", &offsets.plan);
    launch.number("segment_count", offsets.len - 1).scratch("merged", "Input", merged);
    launch.word("tile_stride", stride);
    let pass_number = launch.word("pass_number", 0);
    let mut kernels = launch.bind(call)?;

    kernels.run(call, "sort_tiles", keys.len.div_ceil(stride))?;
    let workgroups = merges.tiles().min(MOST_MERGING_WORKGROUPS);
    for pass in 1..=passes {
        kernels.set(pass_number, pass).run(call, "split_tiles", merges.splitting_workgroups())?;
        kernels.run(call, "merge_pieces", workgroups)?;
        kernels.run(call, "copy_back", workgroups)?;
    }
    Ok(Some(()))
}
