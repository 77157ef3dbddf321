//! The host side of `shaders/primitives/merge_sort.wgsl`, which also merges two inputs.

use upsweep_spec::port::plan::{Column, FuncPlan, OrderPlan, SinkPlan};
use upsweep_spec::port::{Address, Input, Result};

use super::merge_path::{BindFields, MOST_ENTRY_BYTES, Merges, Rows, form_of, is_self_contained};
use super::{POSITION, counting};
use crate::call::Call;
use crate::device::MOST_THREADS;
use crate::launch::{Binder, Bound};
use crate::primitives::each;
use crate::program::{Access, Form, Source, Word, wgsl};

/// Returns `None`, having done nothing, unless the rows are narrow.
pub(super) fn sort_rows(
    call: &mut Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<Option<()>> {
    let rows = Rows::new(keys, values);
    let fields = &|binder: &mut Binder| rows.bind(binder);
    if !is_self_contained(&form_of(fields)) {
        return Ok(None);
    }
    sort(call, keys, fields, order, &rows.sink()).map(Some)
}

pub(super) fn positions(call: &mut Call<'_>, keys: &Input, order: &OrderPlan) -> Result<Column> {
    let positions = call.column(POSITION, keys.len)?;
    let output = SinkPlan::Unzip(vec![SinkPlan::Discard, SinkPlan::Column(positions)]);
    let by_value =
        &|binder: &mut Binder| vec![binder.source(&keys.plan), binder.source(&counting())];
    if form_of(by_value).size() <= MOST_ENTRY_BYTES {
        sort(call, keys, by_value, order, &output)?;
        return Ok(positions);
    }
    let stored = call.column(keys.ty, keys.len)?;
    each::copy(call, keys, &SinkPlan::Column(stored))?;
    let by_reference = &|binder: &mut Binder| {
        vec![Source::Referenced(binder.column(stored, Access::Read)), binder.source(&counting())]
    };
    sort(call, keys, by_reference, order, &output)?;
    Ok(positions)
}

fn sort(
    call: &mut Call<'_>,
    rows: &Input,
    fields: BindFields<'_>,
    order: &OrderPlan,
    output: &SinkPlan,
) -> Result<()> {
    let job = Job::new(call, &form_of(fields), rows.len, order.function(rows.ty), output)?;
    let tile = job.merges.tile;
    let mut directions = vec![job.bind(call, rows, fields, 0)?];
    let first = &mut directions[0];
    first.kernels.set(first.is_last_pass, (rows.len <= tile).into());
    first.kernels.run(call, "sort_tiles", job.merges.tiles())?;
    if rows.len > tile {
        directions.push(job.bind(call, rows, fields, 1)?);
    }
    let run_lens = std::iter::successors(Some(tile), |len| Some(2 * len));
    for (pass, run_len) in (1..).zip(run_lens.take_while(|&len| len < rows.len)) {
        directions[pass % 2].merge(call, &job, run_len, 2 * run_len)?;
    }
    Ok(())
}

/// Merges two inputs. Returns `None`, having done nothing, unless their pairs are narrow.
pub(crate) fn merge(
    call: &mut Call<'_>,
    keys: [&Input; 2],
    values: [&Input; 2],
    order: &OrderPlan,
    output: &[SinkPlan; 2],
) -> Result<Option<()>> {
    let (len, field_count) =
        (keys[0].len + keys[1].len, if values[0].ty.size() == 0 { 1 } else { 2 });
    let [left, right] = [0, 1].map(|side| {
        move |binder: &mut Binder| {
            [keys[side], values[side]][..field_count]
                .iter()
                .map(|input| binder.source(&input.plan))
                .collect()
        }
    });
    if !is_self_contained(&form_of(&left)) || len > super::MOST_ROWS {
        return Ok(None);
    }
    let output = SinkPlan::Unzip(output[..field_count].to_vec());
    let job = Job::new(call, &form_of(&left), len, order.function(keys[0].ty), &output)?;
    for (side, fields, start) in [(0, &left, 0), (1, &right, keys[0].len)] {
        let Direction { mut kernels, run_start, .. } = job.bind(call, keys[side], fields, 0)?;
        kernels.set(run_start, start).run(
            call,
            "store_run",
            keys[side].len.div_ceil(MOST_THREADS),
        )?;
    }
    let both = Input { len, ..keys[0].clone() };
    job.bind(call, &both, &left, 1)?.merge(call, &job, keys[0].len, len).map(Some)
}

/// What all the passes of one sort share.
struct Job<'a> {
    merges: Merges<'a>,
    /// The two buffers between which the entries go to and fro.
    buffers: [Address; 2],
}

/// The kernels that write to one of the two buffers.
struct Direction {
    kernels: Bound,
    left_len: Word,
    pair_len: Word,
    is_last_pass: Word,
    run_start: Word,
}

impl<'a> Job<'a> {
    fn new(
        call: &mut Call<'_>,
        entry: &Form,
        len: usize,
        less: FuncPlan,
        output: &'a SinkPlan,
    ) -> Result<Self> {
        let merges = Merges::new(call, entry, len, less, output, 0)?;
        let buffers = [call.scratch(len * entry.size())?, call.scratch(len * entry.size())?];
        Ok(Self { merges, buffers })
    }

    fn bind(
        &self,
        call: &mut Call<'_>,
        rows: &Input,
        fields: BindFields<'_>,
        to: usize,
    ) -> Result<Direction> {
        let mut launch = self.merges.launch(wgsl!("primitives/merge_sort"), rows, fields);
        let [left_len, pair_len, is_last_pass, run_start] =
            ["left_len", "pair_len", "is_last_pass", "run_start"].map(|name| launch.word(name, 0));
        launch.scratch("runs", "Input", self.buffers[1 - to]);
        launch.scratch("merged", "Input", self.buffers[to]);
        Ok(Direction { kernels: launch.bind(call)?, left_len, pair_len, is_last_pass, run_start })
    }
}

impl Direction {
    fn merge(
        &mut self,
        call: &mut Call<'_>,
        job: &Job<'_>,
        left_len: usize,
        pair_len: usize,
    ) -> Result<()> {
        self.kernels.set(self.left_len, left_len).set(self.pair_len, pair_len);
        self.kernels.set(self.is_last_pass, (pair_len >= job.merges.len).into());
        self.kernels.run(call, "split_tiles", job.merges.splitting_workgroups())?;
        self.kernels.run(call, "merge_tiles", job.merges.tiles())
    }
}
