//! `HostDeviceVec` on simulated devices, whose traces show every byte that moves.

mod machine;
mod model;
mod random;
mod scenarios;
