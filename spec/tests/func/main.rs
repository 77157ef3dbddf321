//! `func!` and `derive(Element)` on the host. The tests of `upsweep-gpu` hold each operation and
//! each kind of statement to plain Rust, natively and as C++.

mod captures;
mod derive;
mod faults;
mod host_device;
mod types;

use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{Func, Item, Reference, Result};

/// The function of one item.
fn call<T: Item, R: Element>(function: Func<(T,), R, impl Body<(T,), R>>, item: T) -> Result<R> {
    Ok(Reference::new().transform(Constant::new(item, 1), function)?.to_vec()?[0])
}

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/func/refused/*.rs");
}

#[test]
fn a_function_shows_its_code() {
    let (width, table) = (4u32, Counting::new(-1i8, 3));
    let halve = func!(|x: f32| x * 0.5);
    let function = func!(|(key, mut sums): (u32, [f32; 2])| {
        for side in 0..2 {
            match table[(key / width) as usize] {
                ..0 => continue,
                _ => sums[side] = halve(sums[key as usize]),
            }
        }
        (sums, true)
    });
    insta::assert_snapshot!(function.body().plan().function);
}
