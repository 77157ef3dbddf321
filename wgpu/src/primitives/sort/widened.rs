//! Gives each element of a narrow column a word of its own, for kernels that move whole words.

use upsweep_spec::func;
use upsweep_spec::port::plan::{Column, FuncPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Body, Input, Result, Scalar, Type};

use crate::call::Call;
use crate::primitives::{WORD_BYTES, beside, each};

/// Whether it holds scalars of one byte or two.
pub(super) fn is_narrow(column: &Column) -> bool {
    matches!(column.ty, Type::Scalar(scalar) if scalar.size() < WORD_BYTES)
}

/// Has `work` change as many rows of `columns` as `rows` has items. In place of each narrow column
/// it gets a widened copy, which is then copied back.
pub(super) fn change(
    call: &mut Call<'_>,
    rows: &Input,
    columns: &[Column],
    work: &dyn Fn(&mut Call<'_>, &[Column]) -> Result<()>,
) -> Result<()> {
    let (mut widened, mut copies_back) = (columns.to_vec(), Vec::new());
    for column in widened.iter_mut().filter(|column| is_narrow(column)) {
        let [widen, narrow] = casts(column.ty.size());
        let bits = Column { ty: narrow.function.result, ..*column };
        *column = call.column(Type::Scalar(Scalar::U32), rows.len)?;
        cast(call, &beside(rows, bits), widen, *column)?;
        copies_back.push((*column, narrow, bits));
    }
    work(call, &widened)?;
    copies_back
        .into_iter()
        .try_for_each(|(from, narrow, to)| cast(call, &beside(rows, from), narrow, to))
}

/// From the unsigned integer of this size to a word, and back.
fn casts(size: usize) -> [FuncPlan; 2] {
    if size == 1 {
        [func!(|x: u8| x as u32).body().plan(), func!(|x: u32| x as u8).body().plan()]
    } else {
        [func!(|x: u16| x as u32).body().plan(), func!(|x: u32| x as u16).body().plan()]
    }
}

fn cast(call: &mut Call<'_>, from: &Input, function: FuncPlan, to: Column) -> Result<()> {
    let plan = SourcePlan::Map(from.plan.clone().into(), function);
    each::copy(call, &Input { plan, ty: to.ty, ..from.clone() }, &SinkPlan::Column(to))
}
