//! The primitives whose threads do not cooperate.

use upsweep_spec::port::plan::{Column, FuncPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Input, Result, Type};

use super::bytes;
use crate::call::Call;
use crate::device::MOST_THREADS;
use crate::launch::{Launch, has_narrow_part};
use crate::program::{File, Form, Part, wgsl};

/// The bytes that a thread of a copy loads before it stores any.
const COPY_BYTES_IN_FLIGHT: usize = 32;

/// A launch of a file that declares `visit`, for each.wgsl to call.
pub(super) struct Visits {
    pub(super) launch: Launch,
    tile: usize,
}

impl Visits {
    /// A thread takes `runs` runs of `run` neighbours.
    pub(super) fn new(file: File, runs: usize, run: usize) -> Self {
        let mut launch = Launch::new(&[wgsl!("primitives/each"), file]);
        launch.constant("THREADS", MOST_THREADS).constant("RUNS", runs).constant("RUN", run);
        Self { launch, tile: MOST_THREADS * runs * run }
    }

    /// For a kernel that writes item `i` to place `i` of this sink.
    fn writing(file: File, output: &SinkPlan) -> Self {
        Self::new(file, 1, run_for(output))
    }

    pub(super) fn tiles(&self, len: usize) -> usize {
        len.div_ceil(self.tile)
    }

    pub(super) fn run(self, call: &mut Call<'_>, len: usize) -> Result<()> {
        let tiles = self.tiles(len);
        self.launch.bind(call)?.run(call, "visit_each", tiles)
    }
}

/// How many neighbouring items are sure to fill whole words of a sink.
fn run_for(output: &SinkPlan) -> usize {
    match output {
        SinkPlan::Column(column) if has_narrow_part(column.ty) => {
            4 >> column.ty.size().trailing_zeros().min(2)
        }
        SinkPlan::Column(_) | SinkPlan::Discard => 1,
        SinkPlan::Packed(_) => u32::BITS as usize,
        SinkPlan::Map(_, sink) => run_for(sink),
        SinkPlan::Unzip(sinks) => sinks.iter().map(run_for).max().unwrap_or(1),
    }
}

pub(crate) fn copy(call: &mut Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    match (&input.plan, output, &input.device_len) {
        (SourcePlan::Column(from), SinkPlan::Column(to), None) => {
            bytes::copy(call, to.address, from.address, input.len * input.ty.size())
        }
        _ => copy_items(call, input, output),
    }
}

pub(super) fn copy_items(call: &mut Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    let (run, size) = (run_for(output), Form::of(input.ty).size());
    let runs = if run == 1 {
        (COPY_BYTES_IN_FLIGHT / size).clamp(1, call.context.limits.items_per_thread)
    } else {
        1
    };
    let mut visits = Visits::new(wgsl!("primitives/copy"), runs, run);
    let form = visits.launch.input(input);
    visits.launch.sink("output", output, &form);
    let (function, tiles) = (if runs > 1 { "copy" } else { "visit_each" }, visits.tiles(input.len));
    visits.launch.bind(call)?.run(call, function, tiles)
}

/// Writes to row `i` of `to` the row of `from` that item `i` of `rows` names, which is in range.
pub(super) fn gather_rows(
    call: &mut Call<'_>,
    rows: &Input,
    from: Column,
    to: Column,
) -> Result<()> {
    let ty = bytes::unit_of(&[from.address, to.address, from.ty.size() as u64]);
    let (pieces, output) = (from.ty.size() / ty.size(), SinkPlan::Column(Column { ty, ..to }));
    let mut visits = Visits::writing(wgsl!("primitives/gather_rows"), &output);
    let launch = &mut visits.launch;
    launch.binder.allow_positions_to((rows.len * pieces) as u64);
    launch.length("input_len", rows).number("pieces", pieces).source("rows", &rows.plan);
    let form = launch.source("input", &SourcePlan::Column(Column { ty, ..from }));
    launch.sink("output", &output, &form);
    visits.run(call, rows.len * pieces)
}

pub(crate) fn for_each(call: &mut Call<'_>, input: &Input, effect: &FuncPlan) -> Result<()> {
    let mut visits = Visits::new(wgsl!("primitives/for_each"), 1, 1);
    let form = visits.launch.input(input);
    visits.launch.function("effect", effect, &[&form]);
    visits.run(call, input.len)
}

pub(crate) fn search(
    call: &mut Call<'_>,
    [sorted, keys]: [&Input; 2],
    less: &FuncPlan,
    upper: bool,
    (output, position): (&SinkPlan, Type),
) -> Result<()> {
    let mut visits = Visits::writing(wgsl!("primitives/search"), output);
    let launch = &mut visits.launch;
    let (key, item, position) =
        (launch.input(keys), launch.source("sorted", &sorted.plan), Form::of(position));
    launch.length("sorted_len", sorted).word("is_upper", upper.into());
    launch.function("key_is_less", less, &[&key, &item]).function(
        "item_is_less",
        less,
        &[&item, &key],
    );
    launch.sink("output", output, &position).part("Position", Part::Alias(position));
    launch.file(wgsl!("primitives/binary_search")).part("Sought", Part::Alias(key));
    visits.run(call, keys.len)
}
