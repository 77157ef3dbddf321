//! Scatters, and those reductions into places that atomics can do.

use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan, Value};
use upsweep_spec::port::{Input, Result, Type};

use super::WORD_BYTES;
use super::each::Visits;
use crate::call::Call;
use crate::device::LEAST_WORKGROUP_BYTES;
use crate::launch::{Launch, has_narrow_part};
use crate::program::{Access, Part, wgsl};

/// Each workgroup adds all its bins to the target at the end, so there should not be too many.
const MOST_BINNING_WORKGROUPS: usize = 1024;

/// Where the items of a scatter go.
#[derive(Clone, Copy)]
pub(crate) struct Destinations<'a> {
    pub(crate) indices: &'a Input,
    /// Which items go anywhere, if not all do.
    pub(crate) keep: Option<&'a SourcePlan>,
    pub(crate) places: usize,
}

impl Destinations<'_> {
    fn bind(self, launch: &mut Launch) {
        launch.binder.can_fault = true;
        launch.number("places", self.places).source("indices", &self.indices.plan);
        launch.source("keep", self.keep.unwrap_or(&SourcePlan::Constant(Value::of(&true))));
    }
}

pub(crate) fn scatter(
    call: &mut Call<'_>,
    input: &Input,
    to: Destinations<'_>,
    output: &SinkPlan,
) -> Result<()> {
    let mut visits = Visits::new(wgsl!("primitives/scatter"), 1, 1);
    let form = visits.launch.input(input);
    to.bind(visits.launch.sink("output", output, &form));
    if !can_tear(output) {
        return visits.run(call, input.len);
    }
    call.context.check_limit("items in a scatter that can tear", input.len, u32::MAX as usize)?;
    let (tiles, mut launch) = (visits.tiles(input.len), visits.launch);
    let owners = call.scratch(to.places * WORD_BYTES)?;
    launch.file(wgsl!("primitives/scatter_owners")).scratch("owners", "atomic<u32>", owners);
    let is_claiming = launch.word("is_claiming", 1);
    let mut kernels = launch.bind(call)?;
    kernels.run(call, "visit_each", tiles)?;
    kernels.set(is_claiming, 0).run(call, "visit_each", tiles)
}

/// Whether two writes to one place can leave a mixture that the contract does not allow.
fn can_tear(output: &SinkPlan) -> bool {
    match output {
        SinkPlan::Column(column) => column.ty.size() > WORD_BYTES || has_narrow_part(column.ty),
        SinkPlan::Discard | SinkPlan::Packed(_) => false,
        SinkPlan::Map(_, sink) => can_tear(sink),
        SinkPlan::Unzip(_) => true,
    }
}

/// Returns `None`, having done nothing, unless the items are integers that 32-bit atomics can
/// combine.
pub(crate) fn scatter_reduce(
    call: &mut Call<'_>,
    input: &Input,
    to: Destinations<'_>,
    operator: &OperatorPlan,
    target: &SinkPlan,
) -> Result<Option<()>> {
    let (&SinkPlan::Column(target), Type::Scalar(scalar)) = (target, input.ty) else {
        return Ok(None);
    };
    let words = scalar.size() / WORD_BYTES;
    if scalar.is_float() || !matches!(words, 1 | 2) {
        return Ok(None);
    }
    let is_signed = scalar.is_signed_integer();
    // The numbers are those of scatter_reduce.wgsl.
    let (number, method): (usize, _) = match operator {
        OperatorPlan::Add => (0, "fetch_add"),
        OperatorPlan::Min if words == 1 => {
            (1, if is_signed { "signed_fetch_min" } else { "fetch_min" })
        }
        OperatorPlan::Max if words == 1 => {
            (2, if is_signed { "signed_fetch_max" } else { "fetch_max" })
        }
        OperatorPlan::BitAnd => (3, "fetch_and"),
        OperatorPlan::BitOr => (4, "fetch_or"),
        OperatorPlan::BitXor => (5, "fetch_xor"),
        _ => return Ok(None),
    };
    let bin_words = LEAST_WORKGROUP_BYTES / WORD_BYTES;
    let has_bins = to.places * words <= bin_words;
    let mut visits =
        Visits::new(wgsl!("primitives/scatter_reduce"), if has_bins { 8 } else { 1 }, 1);
    let launch = &mut visits.launch;
    launch.input(input);
    to.bind(launch);
    let target = launch.binder.column(target, Access::Atomic);
    launch.part("combine_in_target", Part::Update(target, method));
    launch.constant("OPERATOR", number).constant("WORDS", words).constant("IS_SIGNED", is_signed);
    launch.constant("BIN_WORDS", if has_bins { bin_words } else { 1 });
    if !has_bins {
        return visits.run(call, input.len).map(Some);
    }
    let workgroups = visits.tiles(input.len).min(MOST_BINNING_WORKGROUPS);
    visits.launch.bind(call)?.run(call, "reduce_through_bins", workgroups).map(Some)
}
