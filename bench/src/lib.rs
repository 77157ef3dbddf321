//! upsweep beside CUB and Thrust, in one process.
