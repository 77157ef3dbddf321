//! Float totals round little, because each item passes through few applications of the operator.

use upsweep_cpu::Cpu;
use upsweep_spec::prelude::*;
use upsweep_spec::{Operator, Result};

use self::threads::{LONG, on_threads};

mod threads;

/// Lengths on both sides of where one way of grouping gives way to the next.
const LENS: [usize; 10] = [1, 2, 33, 64, 100, 128, 257, 1000, 65_537, LONG];

/// On zeros, its result is the most applications that any item has passed through.
fn depth() -> impl Operator<f32> {
    func!(|a: f32, b: f32| a.max(b) + 1.0)
}

#[track_caller]
fn assert_shallow(depths: &[f32], len: usize) {
    let deepest = depths.iter().copied().fold(0.0, f32::max);
    let bound = 64.0 + 4.0 * (len as f32).log2();
    assert!(deepest <= bound, "depth {deepest} exceeds {bound} at length {len}");
}

#[test]
fn reductions_and_scans_are_shallow() -> Result<()> {
    on_threads(|| {
        for len in LENS {
            let (cpu, zeros) = (Cpu::new(), Constant::new(0.0f32, len));
            assert_shallow(&[cpu.reduce(zeros, 0.0, depth())?], len);
            assert_shallow(&cpu.inclusive_scan(zeros, depth())?.to_vec()?, len);
            assert_shallow(&cpu.exclusive_scan(zeros, 0.0, depth())?.to_vec()?, len);
        }
        Ok(())
    })
}

#[test]
fn runs_and_segments_are_shallow() -> Result<()> {
    on_threads(|| {
        for (len, run) in [(128, 128), (1000, 95), (1000, 127), (5000, 1900), (LONG, 290_000)] {
            let (cpu, zeros) = (Cpu::new(), Constant::new(0.0f32, len));
            let keys = Counting::new(0, len).map(func!(|i: usize| i / run));
            assert_shallow(&cpu.reduce_by_key(keys, zeros, depth())?.1.to_vec()?, len);
            assert_shallow(&cpu.inclusive_scan_by_key(keys, zeros, depth())?.to_vec()?, len);
            let offsets = cpu.upload(&Vec::from_iter((0..len).step_by(run).chain([len])))?;
            assert_shallow(&cpu.segmented_reduce(zeros, &offsets, 0.0, depth())?.to_vec()?, len);
        }
        Ok(())
    })
}

/// Items of 256 bytes make chunks of 1,024, and so more chunks than the bound has applications.
#[test]
fn the_totals_of_chunks_are_combined_in_a_tree() -> Result<()> {
    type Wide = (f32, [u64; 31]);
    on_threads(|| {
        let (cpu, len, zero) = (Cpu::new(), 200_000, (0.0, [0; 31]));
        let zeros = Constant::new(zero, len);
        let depth = func!(|a: Wide, b: Wide| (a.0.max(b.0) + 1.0, b.1));
        assert_shallow(&[cpu.reduce(zeros, zero, depth)?.0], len);
        let mut depths = cpu.zeros::<f32>(0)?;
        cpu.inclusive_scan_into(zeros, depth, (&mut depths, Discard::new()))?;
        assert_shallow(&depths.to_vec()?, len);
        assert_shallow(
            &cpu.reduce_by_key(Constant::new(0u8, len), zeros, depth)?.1.0.to_vec()?,
            len,
        );
        Ok(())
    })
}

#[test]
fn scattered_totals_are_shallow() -> Result<()> {
    on_threads(|| {
        for (len, places) in [(100, 1), (1000, 3), (1000, 1_000_000), (LONG, 1), (LONG, LONG)] {
            let cpu = Cpu::new();
            // Half of the items go to one place.
            let place = func!(|i: usize| if i % 2 == 0 { places / 2 } else { i * 7919 % places });
            let (zeros, mut target) = (Constant::new(0.0f32, len), cpu.zeros(places)?);
            cpu.scatter_reduce(zeros, Counting::new(0, len).map(place), depth(), &mut target)?;
            assert_shallow(&target.to_vec()?, len);
        }
        Ok(())
    })
}

fn sum_in_one_place(item: f32, len: usize) -> Result<f32> {
    let mut sum = Cpu::new().zeros(1)?;
    Cpu::new().scatter_reduce(Constant::new(item, len), Constant::new(0u32, len), Add, &mut sum)?;
    sum.get(0)
}

#[test]
fn a_sum_of_ones_goes_past_two_to_the_24th() -> Result<()> {
    assert_eq!(sum_in_one_place(1.0, 20_000_000)?, 2e7);
    Ok(())
}

#[test]
fn a_sum_of_tenths_does_not_drift() -> Result<()> {
    let sum = sum_in_one_place(0.1, 3_000_000)?;
    assert!((sum / 300_000.0 - 1.0).abs() < 1e-5, "{sum}");
    Ok(())
}

/// The float makes the items take the tree, and the integer shows any change of order exactly.
#[test]
fn the_tree_keeps_operands_in_order() -> Result<()> {
    type Tagged = (u32, f32);
    fn results(dev: &impl upsweep_spec::Backend) -> Result<Vec<Vec<u32>>> {
        // Composing maps `x * a + b` on 16 bits is associative and not commutative.
        let compose = func!(|f: Tagged, g: Tagged| {
            let (f, g) = (f.0, g.0);
            (((f >> 16) * (g >> 16)) << 16 | ((f * (g >> 16) + g) & 0xffff), 0.0f32)
        });
        let numbers = Counting::new(0u32, LONG);
        let maps = numbers.map(func!(|i: u32| ((i * 0x9e37_79b9) | (1 << 16), 0.0f32)));
        let keys = numbers.map(func!(|i: u32| {
            if i < 3000 {
                i
            } else if i < 9000 {
                i / 3
            } else if i < 30_000 {
                i / 150
            } else {
                0
            }
        }));
        let (init, offsets) = ((0x3_0005, 0.0), dev.upload(&[0, 5, 5, 700, LONG])?);
        let mut all = vec![
            vec![dev.reduce(maps, init, compose)?.0],
            dev.inclusive_scan(maps, compose)?.0.to_vec()?,
            dev.exclusive_scan(maps, init, compose)?.0.to_vec()?,
            dev.reduce_by_key(keys, maps, compose)?.1.0.to_vec()?,
            dev.segmented_reduce(maps, &offsets, init, compose)?.0.to_vec()?,
        ];
        for (len, places) in [(20_000, 3u32), (20_000, 200_000), (LONG, 290_000)] {
            let mut target = dev.collect(maps.slice(..places as usize))?;
            let place = func!(|i: u32| if i % 3 == 0 { 1 } else { i * 7919 % places });
            let (items, indices) = (maps.slice(..len), numbers.slice(..len).map(place));
            dev.scatter_reduce(items, indices, compose, (&mut target.0, &mut target.1))?;
            all.push(target.0.to_vec()?);
        }
        Ok(all)
    }
    on_threads(|| {
        assert!(results(&Cpu::new())? == results(&upsweep_spec::Reference::new())?);
        Ok(())
    })
}
