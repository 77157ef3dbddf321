use std::thread;

use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Faults, Float, Func, Integer, Reference, Result};

use crate::call;

#[test]
fn one_function_serves_every_number() {
    fn five_more<T: Number>(x: T) -> Result<T> {
        call(func!(|x: T| 5 as T + x), x)
    }
    assert_eq!(five_more(7i32), Ok(12));
    assert_eq!(five_more(u32::MAX), Ok(4));
    assert_eq!(five_more(1u64 << 40), Ok((1 << 40) + 5));
    assert_eq!(five_more(0.5f32), Ok(5.5));
}

#[test]
fn bounds_give_generic_code_the_methods_of_their_kind() {
    fn low_bit<T: Integer>() -> Func<(T,), T, impl Body<(T,), T>> {
        func!(|x: T| (1 as T) << x.trailing_zeros())
    }
    fn unit<T: Float>() -> Func<(T,), T, impl Body<(T,), T>> {
        func!(|x: T| x.sqrt().clamp(0.25 as T, 1 as T))
    }
    assert_eq!(call(low_bit(), 24i16), Ok(8));
    assert_eq!(call(unit(), 0.25f64), Ok(0.5));
}

#[test]
fn a_primitive_supplies_the_types_that_are_left_out() -> Result<()> {
    let dev = Reference::new();
    let pairs = || Counting::new(3u8, 2).zip(Constant::new([1.5f32; 2], 2));
    assert_eq!(dev.transform(pairs(), func!(|p| p.0 as f32 * p.1[1]))?.to_vec()?, [4.5, 6.0]);
    assert_eq!(dev.reduce(pairs().map(func!(|(a, _)| a)), 1, func!(|a, b| a * b))?, 12);

    let mut keys = dev.upload(&[11u32, 25, 12])?;
    dev.sort(&mut keys, ByLess(func!(|a, b| a / 10 > b / 10)))?;
    assert_eq!(keys.to_vec()?, [25, 11, 12]);
    Ok(())
}

#[test]
#[allow(clippy::excessive_precision, reason = "the last digit decides the rounding")]
fn a_literal_takes_its_type_from_the_cast_around_it() {
    type Wide = u64;
    assert_eq!(call(func!(|_: u8| 3_000_000_000 as u32), 0), Ok(3_000_000_000));
    assert_eq!(call(func!(|_: u8| 0xffff_ffff_ffff_ffff as Wide), 0), Ok(u64::MAX));
    assert_eq!(call(func!(|_: u8| -9_223_372_036_854_775_808 as i64), 0), Ok(i64::MIN));
    assert_eq!(call(func!(|_: u8| -1i8 as u16), 0), Ok(u16::MAX));
    // Just over halfway between two f32s. By way of f64 it would round down.
    let above_one = f32::from_bits(0x3f80_0001);
    assert_eq!(call(func!(|_: u8| 1.000_000_059_604_644_78 as f32), 0), Ok(above_one));
}

#[test]
fn a_function_can_come_from_another_macro() {
    macro_rules! scaled {
        ($ty:ty, $x:ident => $body:expr) => {
            func!(|$x: $ty| $body * 2 as $ty)
        };
    }
    assert_eq!(call(scaled!(u8, x => x + 1), 3), Ok(8));
}

#[test]
fn wide_parameters_are_never_copied() {
    // Each is larger than the thread's whole stack.
    type Wide = [[u32; 8192]; 8];
    static ZEROS: Wide = [[0; 8192]; 8];
    let first = func!(|key: Wide| key[0][0] / 10);
    let less = func!(|a: Wide, b: Wide| a[1] < b[1] || first(a) > first(b) || a != b);
    let faults = Faults::new();
    // SAFETY: the function captures no source, so there is nothing to check.
    let compare = || unsafe { less.body().call((&ZEROS, &ZEROS), &faults) };
    let small = thread::Builder::new().stack_size(128 << 10);
    assert!(!thread::scope(|scope| small.spawn_scoped(scope, compare).unwrap().join().unwrap()));
}

#[test]
fn methods_wrap_where_a_debug_build_would_panic() {
    assert_eq!(
        call(func!(|x: u8| [x.next_power_of_two(), x.next_multiple_of(100)]), 201),
        Ok([0, 44])
    );
}

#[test]
fn a_range_of_128_bits_can_be_too_long() {
    let outcome = Reference::new().reduce(Counting::from(0..1u128 << 64), 0, Add);
    assert!(matches!(outcome, Err(Error::TooLong { .. })));
}

#[test]
fn generic_code_reads_back_columns_of_one_length() -> Result<()> {
    let dev = Reference::new();
    let mut table = dev.collect((Counting::new(5u8, 2), Constant::new((), 2)))?;
    dev.sort(table.as_target(), Descending)?;
    assert_eq!(table.to_vec()?, [(6, ()), (5, ())]);

    let ragged = (table.0, dev.zeros::<f32>(3)?);
    assert_eq!(ragged.to_vec(), Err(Error::LengthMismatch { left: 3, right: 2 }));
    assert!(dev.collect(ragged.as_source()).is_err());
    Ok(())
}
