// What the macros write must suit a crate that allows no unsafe code.
#![forbid(unsafe_code)]

use std::cmp::Ordering;

use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result, Scalar, Type};

use crate::call;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Reading {
    station: i16,
    flags: [bool; 2],
    r#type: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, upsweep_spec::Element)]
#[element(crate = upsweep_spec)]
#[repr(C)]
struct Pair<T, const N: usize>(T, [T; N]);

fn reading(station: i16, flag: bool, r#type: f32) -> Reading {
    Reading { station, flags: [false, flag], r#type }
}

#[test]
fn the_type_lists_the_fields_in_order() {
    const BYTE: Type = Type::Scalar(Scalar::U8);
    assert_eq!(Pair::<u8, 3>::TYPE, Type::Record(&[BYTE, Type::Array(&BYTE, 3)]));
    assert_eq!(Pair::<Reading, 2>::TYPE.size(), 24);
}

#[test]
fn comparisons_and_keys_go_field_by_field() {
    let ascending = [
        reading(-1, true, f32::NAN),
        reading(0, false, 9.0),
        reading(0, true, -1.0),
        reading(0, true, 0.0),
        reading(256, false, 0.0),
    ];
    let key = |reading: &Reading| {
        let mut key = [0; 8];
        reading.write_key(&mut key);
        key
    };
    for (i, a) in ascending.iter().enumerate() {
        for (j, b) in ascending.iter().enumerate() {
            assert_eq!((a.compare(b), key(a).cmp(&key(b))), (i.cmp(&j), i.cmp(&j)));
            assert_eq!(a.equals(b), a == b);
        }
    }
    assert_eq!(reading(0, true, -0.0).compare(&ascending[3]), Ordering::Equal);
}

#[test]
fn functions_build_and_take_apart_structs() -> Result<()> {
    let shift = func!(|Pair(first, [Reading { r#type, .. }]): Pair<Reading, 1>| {
        Pair(Reading { r#type, ..first }, [first])
    });
    let (a, b) = (reading(1, true, 2.0), reading(3, false, 4.0));
    assert_eq!(call(shift, Pair(a, [b]))?, Pair(reading(1, true, 4.0), [a]));

    let dev = Reference::new();
    let mut readings = dev.upload(&[a, b])?;
    dev.sort(&mut readings, ByKey(func!(|r: Reading| (r.flags[1], r.station))))?;
    assert_eq!(readings.to_vec()?, [b, a]);
    Ok(())
}
