//! The func! and derive(Element) macros of upsweep.
