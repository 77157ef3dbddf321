//! A few sorts that between them take every strategy, each compared with the reference backend.
//!
//! They are not the conformance suite's, which the `others` target runs. A short, fixed list keeps
//! the kernels few, and keeps the meaning of the corpus as the suite grows.

use arbitrary::{Result, Unstructured};
use upsweep_conformance::{Check, Failure};
use upsweep_spec::port::bytes_of;
use upsweep_spec::prelude::*;
use upsweep_spec::{Order, Reference};

use crate::UnderTest;
use crate::device::{describe, on_device};
use crate::input::{read_input, reading};

/// Checks one sort of keys that it makes from these numbers.
pub type Sort = fn(&UnderTest, &[u64]) -> Check;

/// The sorts, by name. An input's first byte is an index here, so a new one goes at the end.
pub const SORTS: &[(&str, Sort)] = &[
    ("u32", |gpu, numbers| keys(gpu, numbers, |n| n as u32, Ascending)),
    ("u64 pairs", |gpu, numbers| pairs(gpu, numbers, |n| n, |i| i, Descending)),
    ("f32 pairs", |gpu, numbers| {
        pairs(gpu, numbers, |n| f32::from_bits(n as u32), |i| i as u8, Ascending)
    }),
    ("i8", |gpu, numbers| keys(gpu, numbers, |n| n as i8, Descending)),
    ("u8 pairs", |gpu, numbers| pairs(gpu, numbers, |n| n as u8, |i| i, Ascending)),
    ("i16 pairs", |gpu, numbers| pairs(gpu, numbers, |n| n as i16, |i| i, Descending)),
    ("keys longer than a radix key", |gpu, numbers| {
        pairs(gpu, numbers, |n| [(n >> 48) as i32, -1, n as i32], |i| i, Ascending)
    }),
    ("by key", |gpu, numbers| {
        keys(gpu, numbers, |n| n, ByKey(func!(|key: u64| (key as i8, (key >> 16) as u32))))
    }),
    ("by comparator", |gpu, numbers| {
        let by_tens = ByLess(func!(|a: u32, b: u32| a / 10 > b / 10));
        pairs(gpu, numbers, |n| n as u32, |i| i, by_tens)
    }),
    ("by invalid comparator", invalid),
    ("wide keys", |gpu, numbers| pairs(gpu, numbers, wide_key, |i| i, Descending)),
    ("wide keys by comparator", |gpu, numbers| {
        let by_last = ByLess(func!(|a: [u32; 10], b: [u32; 10]| a[9] < b[9]));
        keys(gpu, numbers, wide_key, by_last)
    }),
    ("wide values", |gpu, numbers| pairs(gpu, numbers, |n| n as u32, |i| [i; 12], Ascending)),
    ("segments", segments),
    ("strings", strings),
    ("a string and a number", string_and_number),
    ("two directions", two_directions),
];

/// Sorts of every strategy, in every kind of order, invalid comparators included.
pub fn sort(data: &[u8]) {
    reading(data, run);
}

fn run(bytes: &mut Unstructured) -> Result<()> {
    let (index, size) = bytes.arbitrary::<(u8, u8)>()?;
    let (name, sort) = SORTS[usize::from(index) % SORTS.len()];
    // Run time grows with the length, so most inputs fit one small tile or a few.
    let most = match size {
        0..=191 => usize::from(size) + 1,
        192..=247 => 300,
        248..=254 => 1000,
        255 => 12_000,
    };
    let input = read_input(bytes)?;
    let numbers = input.numbers(most);
    if let Err(failure) = on_device(input.seed, &|gpu| sort(gpu, &numbers)) {
        let (len, device) = (numbers.len(), describe(input.seed));
        panic!("the sort of {name}, on {len} items of {input:?}\nand {device}\n{failure}");
    }
    Ok(())
}

/// Spreads a number over the start, middle and end of a key, so that keys can share prefixes of
/// several lengths.
fn wide_key(number: u64) -> [u32; 10] {
    let mut key = [7; 10];
    (key[0], key[4], key[9]) = ((number >> 56) as u32, (number >> 32) as u8 as u32, number as u32);
    key
}

/// Runs `$body` with `$dev` as the GPU and then as the reference, and compares the two columns of
/// each. A closure cannot be generic over the backend.
macro_rules! as_the_reference {
    ($gpu:expr, |$dev:ident| $body:block) => {{
        let ($dev, reference) = ($gpu, Reference::new());
        let found = $body;
        let $dev = &reference;
        let expected = $body;
        same("keys", &found.0, &expected.0).and(same("values", &found.1, &expected.1))
    }};
}

fn same<T: Element>(column: &str, found: &[T], expected: &[T]) -> Check {
    if bytes_of(found) == bytes_of(expected) {
        return Ok(());
    }
    let agree = |&i: &usize| bytes_of(&found[i..=i]) == bytes_of(&expected[i..=i]);
    let first = (0..expected.len()).take_while(agree).count();
    Err(Failure::Wrong(format!("the {column} first differ at index {first}")))
}

fn keys<K: Element>(
    gpu: &UnderTest,
    numbers: &[u64],
    key: fn(u64) -> K,
    order: impl Order<K>,
) -> Check {
    let keys = Vec::from_iter(numbers.iter().map(|&number| key(number)));
    as_the_reference!(gpu, |dev| {
        let mut keys = dev.upload(&keys)?;
        dev.sort(&mut keys, order)?;
        (keys.to_vec()?, [0u8; 0])
    })
}

/// Each value is made from its position, so a sort that is not stable fails.
fn pairs<K: Element, V: Element>(
    gpu: &UnderTest,
    numbers: &[u64],
    key: fn(u64) -> K,
    value: fn(u32) -> V,
    order: impl Order<K>,
) -> Check {
    let keys = Vec::from_iter(numbers.iter().map(|&number| key(number)));
    let values = Vec::from_iter((0..keys.len() as u32).map(value));
    as_the_reference!(gpu, |dev| {
        let (mut keys, mut values) = (dev.upload(&keys)?, dev.upload(&values)?);
        dev.sort_pairs(&mut keys, &mut values, order)?;
        (keys.to_vec()?, values.to_vec()?)
    })
}

/// The low half of a number is a key, and a segment starts wherever the top byte changes.
fn segments(gpu: &UnderTest, numbers: &[u64]) -> Check {
    let keys = Vec::from_iter(numbers.iter().map(|&number| number as u32));
    let values = Vec::from_iter(0..keys.len() as u32);
    let mut offsets = vec![0];
    for segment in numbers.chunk_by(|a, b| a >> 56 == b >> 56) {
        offsets.push(offsets[offsets.len() - 1] + segment.len());
    }
    as_the_reference!(gpu, |dev| {
        let (mut keys, mut values) = (dev.upload(&keys)?, dev.upload(&values)?);
        dev.segmented_sort_pairs(&mut keys, &mut values, &dev.upload(&offsets)?, Ascending)?;
        (keys.to_vec()?, values.to_vec()?)
    })
}

/// Two directions, which the first number chooses.
fn directions(numbers: &[u64]) -> (Direction, Direction) {
    let first = numbers.first().copied().unwrap_or_default();
    (Direction::descending_if(first >> 62 & 1 == 1), Direction::descending_if(first >> 63 == 1))
}

/// Each byte of a number, from the top, adds a run of one letter to its string. The byte's low two
/// bits choose the letter, and the rest the length of the run. So a zero byte adds nothing, and
/// numbers that begin alike give strings that share a prefix of up to hundreds of bytes.
fn string(number: u64) -> Vec<u8> {
    let run = |byte: u8| {
        let letter = [0, 1, 0x80, 0xff][usize::from(byte & 3)];
        std::iter::repeat_n(letter, usize::from(byte >> 2))
    };
    number.to_be_bytes().into_iter().flat_map(run).collect()
}

fn strings(gpu: &UnderTest, numbers: &[u64]) -> Check {
    as_the_reference!(gpu, |dev| {
        let column = dev.upload_strings(numbers.iter().copied().map(string))?;
        ([0u8; 0], dev.argsort(&column, directions(numbers).0)?.to_vec()?)
    })
}

/// The low 16 bits of a number break the ties of the string that the other bits make.
fn string_and_number(gpu: &UnderTest, numbers: &[u64]) -> Check {
    let scores = Vec::from_iter(numbers.iter().map(|&number| number as i16));
    as_the_reference!(gpu, |dev| {
        let names = dev.upload_strings(numbers.iter().map(|number| string(number >> 16)))?;
        ([0u8; 0], dev.argsort((&names, &dev.upload(&scores)?), directions(numbers))?.to_vec()?)
    })
}

fn two_directions(gpu: &UnderTest, numbers: &[u64]) -> Check {
    let groups = Vec::from_iter(numbers.iter().map(|&number| (number >> 32) as i8));
    let scores = Vec::from_iter(numbers.iter().map(|&number| f32::from_bits(number as u32)));
    as_the_reference!(gpu, |dev| {
        let keys = (&dev.upload(&groups)?, &dev.upload(&scores)?);
        ([0u8; 0], dev.argsort(keys, directions(numbers))?.to_vec()?)
    })
}

/// A comparator that is wrong about some pairs of keys, which the first number chooses. The sort
/// must end and keep its pairs.
fn invalid(gpu: &UnderTest, numbers: &[u64]) -> Check {
    let first = numbers.first().copied().unwrap_or_default();
    let (mask, flips) = ((first >> 32) as u32 >> 1, first >> 32 & 1 == 1);
    let order =
        ByLess(func!(|a: u32, b: u32| if (a ^ b) & mask != 0 { a < b } else { !flips || a > b }));
    let keys = Vec::from_iter(numbers.iter().map(|&number| number as u32));
    let positions = Vec::from_iter(0..keys.len() as u32);
    let (mut sorted, mut origins) = (gpu.upload(&keys)?, gpu.upload(&positions)?);
    gpu.sort_pairs(&mut sorted, &mut origins, order)?;

    let mut pairs = Vec::from_iter(origins.to_vec()?.into_iter().zip(sorted.to_vec()?));
    pairs.sort_unstable();
    let (origins, sorted): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    same("values, in their old order,", &origins, &positions)?;
    same("keys, in their old order,", &sorted, &keys)
}
