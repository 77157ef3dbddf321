//! Control flow, aggregates, captures and faults.

#![allow(clippy::mut_range_bound, clippy::match_overlapping_arm, reason = "these are under test")]

use upsweep_gpu::Gpu;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Reference, Result};

use crate::{Test, agree, pairs, transform};

pub(crate) const TESTS: &[Test] = &[
    ("loops", loops),
    ("jumps", jumps),
    ("matches", matches),
    ("order_of_evaluation", order_of_evaluation),
    ("structs_and_constants", structs_and_constants),
    ("captures", captures),
    ("wide_items", wide_items),
    ("faults", faults),
];

fn loops(gpu: &Gpu) {
    let function = both!(|[a, b]: [i8; 2]| {
        let mut hashes = [0i64; 5];
        for i in a..b {
            hashes[0] = hashes[0].wrapping_mul(3) ^ i as i64;
        }
        for i in (a..b).rev() {
            hashes[1] = hashes[1].wrapping_mul(3) ^ i as i64;
        }
        for i in (a as u8..=b as u8).rev() {
            hashes[2] = hashes[2].wrapping_mul(3) ^ i as i64;
        }
        // Neither the counter's copy nor the end's variable steers the loop.
        let mut end = b;
        for mut i in a..=end {
            (i, end) = (i / 2, i);
            hashes[3] += (i as i64) << 8;
            hashes[4] += end as i64;
        }
        hashes
    });
    agree(gpu, &pairs(&[i8::MIN, -1, 0, 1, 5, i8::MAX]), function);
}

fn jumps(gpu: &Gpu) {
    let function = both!(|[a, b]: [u32; 2]| {
        let mut trail = 0u32;
        'outer: for i in (0..6).rev() {
            'middle: for j in 0..=i {
                for k in 0..4 {
                    let step = match (i + j * a + k * b) % 11 {
                        0 => continue,
                        1 => break,
                        2 => continue 'middle,
                        3 if a > 2 => break 'middle,
                        4 if b > 2 => continue 'outer,
                        5 if i == a => break 'outer,
                        6 if j == b => return trail,
                        other => other,
                    };
                    trail = trail.rotate_left(3) ^ step;
                }
                let after = j + 1;
                trail ^= after << 8;
            }
            let after = i + 1;
            trail ^= after << 16;
        }
        if a < b {
            return !trail;
        }
        trail / 2
    });
    agree(gpu, &pairs(&[0, 1, 2, 3, 4, 5, 6, 7]), function);
}

fn matches(gpu: &Gpu) {
    const LUCKY: i64 = -7;
    let function = both!(|[a, b]: [i64; 2]| {
        let first = match a {
            i64::MIN => 0,
            LUCKY | 3 => 1,
            ..-1 => 2,
            small @ (-1..3 | 9) if small != b => small + 10,
            4..=8 => 3,
            i64::MAX.. => 4,
            _ => 5,
        };
        let second = match (b as u8, a > 0, [a as u64, 2]) {
            (b'\t', true, _) => 0,
            (0, false, [low, ..]) => low as i64,
            (_, _, [u64::MAX, _] | [3, 2]) => 2,
            (mut byte, ..) => {
                byte /= 2;
                byte as i64
            }
        };
        [first, second]
    });
    agree(gpu, &pairs(&[i64::MIN, -8, -7, -2, -1, 0, 2, 3, 4, 8, 9, 10, i64::MAX]), function);
}

fn order_of_evaluation(gpu: &Gpu) {
    let function = both!(|[mut a, b]: [usize; 2]| {
        let before = a;
        let sum = a + {
            a += 10;
            a
        };
        a *= {
            a += 1;
            b
        };
        let mut row = [b % 3, 2, 0];
        let copy = row;
        row[row[0]] = 1;
        (row[1], row[2]) = (row[2], row[1]);
        let mut calls = 0;
        let lazy = (b > 1 && {
            calls += 1;
            a > 30
        }) || {
            calls += 2;
            !before.is_power_of_two() ^ (b == 3)
        };
        [[before, sum, a], row, copy, [calls, lazy as usize, 0]]
    });
    agree(gpu, &pairs(&[0, 1, 2, 3]), function);
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Particle {
    at: [f32; 2],
    charge: Charge,
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Charge(i16, u8, bool);

fn structs_and_constants(gpu: &Gpu) {
    const SEEDS: [Particle; 2] = [
        Particle { at: [0.1, -0.0], charge: Charge(-3, 200, true) },
        Particle { at: [f32::INFINITY, 1e-45], charge: Charge(i16::MIN, 0, false) },
    ];
    const STEPS: [[f64; 2]; 2] = [[-0.0, f64::MAX], [0.1, f64::MIN_POSITIVE]];
    const PADDED: (u8, i64, ()) = (1, -2, ());
    let function = both!(|particle: Particle| {
        let Particle { charge: Charge(level, _, is_live), at: [x, _] } = particle;
        let mut grid = [[SEEDS[is_live as usize]; 2]; 2];
        let (padded, mut nested) = (PADDED, ((level, ()), particle));
        nested.1.at[1] -= padded.1 as f32;
        nested.0.0 /= 2;
        grid[0][1] = Particle { charge: Charge(nested.0.0, padded.0, !is_live), ..nested.1 };
        grid[1][level as usize % 2].at[0] += x * std::f32::consts::PI;
        grid[1][0] = Particle { charge: grid[0][1].charge, at: grid[1][0].at };
        grid[0][0].at[0] = STEPS[is_live as usize][0] as f32;
        grid[0][0].at[1] = STEPS[is_live as usize][1].to_bits().count_ones() as f32;
        grid
    });
    agree(gpu, &SEEDS, function);
}

fn captures(gpu: &Gpu) {
    fn run(dev: &impl Backend, step: u8) -> Result<Vec<[u64; 4]>> {
        let vector = dev.upload(&[10u16, 20, 30])?;
        let packed = dev.pack(&dev.upload(&[2u32, 0, 1])?, 5)?;
        let (mixed, large) = ((step, -1.5f64), [u64::from(step); 100]);
        let inner = func!(|x: u64| x + step as u64);
        let outer = func!(|x: u64, y: u16, i: usize| inner(x) * large[i] + y as u64);
        let lazy = Counting::new(5u64, 3).map(inner).zip(vector.rev());
        let function = func!(|i: usize| [
            vector[packed[i] as usize] as u64 + packed.len() as u64,
            outer(lazy[i].0, lazy[i].1, i),
            inner(inner(0)),
            (mixed.0 as f64 * -mixed.1) as u64,
        ]);
        transform(dev, &[0, 2], function)
    }
    for (step, expected) in
        [(2, [[33, 48, 4, 3], [23, 32, 4, 3]]), (4, [[33, 82, 8, 6], [23, 70, 8, 6]])]
    {
        assert_eq!(run(&Reference::new(), step).unwrap(), expected);
        assert_eq!(run(gpu, step).unwrap(), expected);
    }
}

fn wide_items(gpu: &Gpu) {
    let function = both!(|pair: [[u32; 8192]; 2]| {
        [pair[0][0] / 10 > pair[1][0] / 10, pair[0] < pair[1], pair[0] == pair[1]]
    });
    let mut inputs = vec![[[25; 8192]; 2]; 3];
    inputs[1][1][0] = 19;
    inputs[2][1][8191] = 26;
    agree(gpu, &inputs, function);
}

fn faults(gpu: &Gpu) {
    let table = Counting::new(7u64, 2);
    let function = func!(|[divisor, read, write, item]: [usize; 4]| {
        let mut row = [12 / divisor; 3];
        row[write] = row[read] + table[item] as usize;
        row
    });
    let out_of_range = |index, len| Err(Error::IndexOutOfRange { index, len });
    for (input, expected) in [
        ([0, 0, 0, 0], Err(Error::DivisionByZero)),
        ([1, 3, 0, 0], out_of_range(3, 3)),
        ([1, 0, usize::MAX, 0], out_of_range(u64::MAX, 3)),
        ([1, 0, 0, 1 << 32], out_of_range(1 << 32, 2)),
        ([3, 2, 2, 1], Ok(vec![[4, 4, 12]])),
    ] {
        assert_eq!(transform(&Reference::new(), &[input], function), expected);
        assert_eq!(transform(gpu, &[input], function), expected);
    }
}
