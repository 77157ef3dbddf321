//! Prints types.

use upsweep_spec::port::Type;

/// The C++ form of a type, in the terms of item.cuh.
pub(crate) fn type_name(ty: &Type) -> String {
    match *ty {
        Type::Scalar(scalar) => scalar.name().into(),
        Type::Array(element, len) => format!("Array<{}, {len}>", type_name(element)),
        Type::Record(fields) => {
            format!("Record<{}>", fields.iter().map(type_name).collect::<Vec<_>>().join(", "))
        }
    }
}
