//! The measurement of each kind of GPU row.

pub(crate) mod first_call;
pub(crate) mod primitive;
pub(crate) mod short_calls;
pub(crate) mod transfer;
pub(crate) mod warm;
