//! The primitives of upsweep on rayon.
