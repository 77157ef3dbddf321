//! The byte operations of a `Memory`, as kernels, since wgpu's own take only whole words.

use upsweep_spec::port::plan::{Column, SinkPlan, SourcePlan, Value};
use upsweep_spec::port::{Address, Input, Result, Scalar, Type};

use super::{each, whole};
use crate::call::Call;

const BYTE: Type = Type::Scalar(Scalar::U8);
const WORD: Type = Type::Scalar(Scalar::U32);

/// Words if all these numbers are multiples of a word, and otherwise bytes.
pub(crate) fn unit_of(numbers: &[u64]) -> Type {
    if numbers.iter().all(|number| number.is_multiple_of(WORD.size() as u64)) { WORD } else { BYTE }
}

pub(crate) fn copy(call: &mut Call<'_>, to: Address, from: Address, bytes: usize) -> Result<()> {
    let ty = unit_of(&[to, from, bytes as u64]);
    write(call, to, &whole(Column { ty, address: from }, bytes / ty.size()))
}

pub(crate) fn zero(call: &mut Call<'_>, to: Address, bytes: usize) -> Result<()> {
    let ty = unit_of(&[to, bytes as u64]);
    write(call, to, &repeated(Value { ty, bytes: vec![0; ty.size()] }, bytes / ty.size()))
}

/// Writes up to three bytes from the host.
pub(crate) fn write_few(call: &mut Call<'_>, to: Address, bytes: &[u8]) -> Result<()> {
    (to..).zip(bytes).try_for_each(|(to, byte)| write(call, to, &repeated(Value::of(byte), 1)))
}

fn repeated(value: Value, len: usize) -> Input {
    Input { ty: value.ty, plan: SourcePlan::Constant(value), len, device_len: None }
}

fn write(call: &mut Call<'_>, address: Address, input: &Input) -> Result<()> {
    match input.len {
        0 => Ok(()),
        _ => each::copy_items(call, input, &SinkPlan::Column(Column { ty: input.ty, address })),
    }
}
