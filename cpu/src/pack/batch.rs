//! The unit of bulk packing and unpacking.

/// The symbols in a batch. With more, the memory bus would sit idle while they are packed.
pub(super) const BATCH: usize = 256;

pub(super) type Batch = [u32; BATCH];
