use upsweep_spec::func::Body;
use upsweep_spec::plan::{Capture, Value};
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Func, Reference};

use crate::call;

fn plus(step: u32) -> Func<(u32,), u32, impl Body<(u32,), u32>> {
    func!(|x: u32| x + step)
}

#[test]
fn a_captured_value_is_no_part_of_the_code() {
    let (one, two) = (plus(1).body().plan(), plus(2).body().plan());
    assert!(std::ptr::eq(one.function, two.function));
    assert!(matches!(&two.captures[..], [Capture::Value(value)] if *value == Value::of(&2u32)));
    assert_eq!(call(plus(2), 5), Ok(7));
}

#[test]
fn ids_follow_code_and_types_but_not_names() {
    fn add<T: Number, const STEP: u8>() -> u64 {
        func!(|x: T| x + STEP as T).body().plan().function.id
    }
    assert_eq!(add::<u32, 1>(), add::<u32, 1>());
    assert_ne!(add::<u32, 1>(), add::<i32, 1>());
    assert_ne!(add::<u32, 1>(), add::<u32, 2>());

    let other_name = 9;
    let same = func!(|y: u32| y + other_name);
    assert_eq!(same.body().plan().function.id, plus(1).body().plan().function.id);
}

#[test]
fn a_field_is_captured_without_its_struct() {
    struct Model {
        name: String,
        shape: (u32, [u32; 2]),
    }
    impl Model {
        const BIAS: u32 = 100;
        fn score(&self, limit: &u32, x: u32) -> u32 {
            call(func!(|x: u32| (x * self.shape.0 + self.shape.1[1]).min(*limit) + Self::BIAS), x)
                .unwrap()
        }
    }
    let model = Model { name: "kept".into(), shape: (3, [0, 4]) };
    assert_eq!([model.score(&50, 2), model.score(&5, 2)], [110, 105]);
    assert_eq!(model.name, "kept");
}

#[test]
fn inner_names_shadow_outer_ones_only_in_their_scope() {
    let x = 100u32;
    let function = func!(|y: u32| {
        let inner = {
            let x = x + y;
            x * 2
        };
        inner + x
    });
    assert_eq!(function.body().plan().captures.len(), 1);
    assert_eq!(call(function, 1), Ok(302));
}

#[test]
fn the_macros_own_names_cannot_clash() {
    let (host, frame, capture0, witness0) = (1u32, 2, 3, 4);
    let function = func!(|param0: u32| {
        let (mut target, value) = (param0, host + frame + capture0 + witness0);
        target += value;
        target
    });
    assert_eq!(call(function, 5), Ok(15));
}

#[test]
fn vectors_are_borrowed_and_stay_usable() -> Result<(), Error> {
    let dev = Reference::new();
    let mut vector = dev.upload(&[10u32, 20, 30])?;
    let packed = dev.pack(&dev.upload(&[2u32, 0, 1])?, 3)?;
    let (slice, reference, array) = (vector.slice(1..), &vector, &[7u32, 8, 9]);
    let reversed = vector.rev().zip(Counting::new(0u8, 3));
    let function = func!(|i: usize| [
        vector[packed[i] as usize],
        slice[i % slice.len()],
        reference[i] + array[i],
        reversed[i].0 + reversed[i].1 as u32,
        (packed.len() + array.len()) as u32,
    ]);
    let found = dev.transform(Counting::new(0, 3), function)?.to_vec()?;
    assert_eq!(found, [[30, 20, 17, 30, 6], [10, 30, 28, 21, 6], [20, 20, 39, 12, 6]]);

    let unique = &mut vector;
    assert_eq!(dev.transform(Counting::new(2, 1), func!(|i| unique[i]))?.to_vec()?, [30]);
    assert_eq!((vector.to_vec()?, packed.len()), (vec![10, 20, 30], 3));
    Ok(())
}

#[test]
fn a_malformed_source_is_refused_even_inside_a_helper() {
    let uneven = Counting::new(0u8, 2).zip(Counting::new(0u8, 3));
    let expected = Reference::new().collect(uneven).err();
    let helper = func!(|i: usize| uneven[i].1);
    assert!(expected.is_some());
    assert_eq!(call(func!(|i: usize| helper(i)), 0).err(), expected);
}

#[test]
fn a_helpers_captures_join_its_callers() {
    let (first, last) = (1u8, 3u16);
    let helper = plus(2);
    let function = func!(|x: u32| first as u32 + helper(helper(x)) + last as u32);
    let values = function.body().plan().captures.into_iter().map(|capture| match capture {
        Capture::Value(value) => value,
        _ => panic!("only values were captured"),
    });
    assert!(values.eq([Value::of(&1u8), Value::of(&2u32), Value::of(&3u16)]));
    assert_eq!(call(function, 10), Ok(18));
}
