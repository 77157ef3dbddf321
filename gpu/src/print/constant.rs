//! Prints values that are built into a function's code.

use upsweep_spec::port::{Scalar, Type};

use super::types::type_name;

/// The C++ for a value.
pub(super) struct Constant {
    pub(super) text: String,
    /// Whether it is a constant expression, which infinities, NaNs and halves cannot be here.
    pub(super) is_constexpr: bool,
}

/// The value of type `ty` that `bytes` start with.
pub(super) fn constant(ty: Type, bytes: &[u8]) -> Constant {
    let parts: Vec<_> = match ty {
        Type::Scalar(scalar) => return literal(scalar, &bytes[..scalar.size()]),
        Type::Array(&element, len) => {
            (0..len).map(|index| constant(element, &bytes[index * element.size()..])).collect()
        }
        Type::Record(fields) => {
            let field = |index| constant(fields[index], &bytes[Type::offset(fields, index)..]);
            (0..fields.len()).map(field).collect()
        }
    };
    let is_constexpr = parts.iter().all(|part| part.is_constexpr);
    let parts: Vec<_> = parts.into_iter().map(|part| part.text).collect();
    Constant { text: aggregate(ty, &parts), is_constexpr }
}

/// The array or record of these parts.
pub(super) fn aggregate(ty: Type, parts: &[String]) -> String {
    // An array has one member, and a record has a base for each field.
    let between = if matches!(ty, Type::Array(..)) { ", " } else { "}, {" };
    let members =
        if parts.is_empty() { String::new() } else { format!("{{{}}}", parts.join(between)) };
    format!("{}{{{members}}}", type_name(&ty))
}

/// A float goes in hexadecimal or as bits, so that no compiler can round it.
fn literal(scalar: Scalar, bytes: &[u8]) -> Constant {
    let name = scalar.name();
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    let number = match scalar {
        Scalar::F32 if single.is_normal() || single == 0.0 => hexadecimal(single.into()),
        Scalar::F64 if double.is_normal() || double == 0.0 => hexadecimal(double),
        _ if scalar.is_float() => {
            return Constant { text: format!("with_bits<{name}>({bits:#x})"), is_constexpr: false };
        }
        // C++ has no literal of over 64 bits.
        _ if bits > u64::MAX.into() => format!("u128({}u) << 64 | {}u", bits >> 64, bits as u64),
        _ => format!("{bits}u"),
    };
    Constant { text: format!("{name}({number})"), is_constexpr: true }
}

/// The literal for a number that is normal or zero.
fn hexadecimal(value: f64) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    if value == 0.0 {
        return format!("{sign}0.0");
    }
    let bits = value.abs().to_bits();
    let (fraction, exponent) = (format!("{:013x}", bits % (1 << 52)), (bits >> 52) as i32 - 1023);
    format!("{sign}0x1.{}p{exponent}", fraction.trim_end_matches('0'))
}
