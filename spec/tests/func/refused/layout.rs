use upsweep_spec::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Gap(u8, u32);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Tail(u32, u8);

#[derive(Clone, Copy, Element)]
#[repr(C, align(8))]
struct Aligned(u32, u32);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Generic<T>(u32, T);

const _: upsweep_spec::Type = Generic::<u8>::TYPE;

fn main() {}
