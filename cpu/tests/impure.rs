//! Memory safety must not rely on a function returning the same result twice. `func!` cannot make
//! an impure function, so these tests build one by hand. No call may go out of bounds, lose a pair
//! or leave a place unwritten.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_cpu::Cpu;
use upsweep_spec::func::runtime;
use upsweep_spec::port::{Body, composed};
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Func, Reference, Result};

use self::threads::{LONG, on_threads};

mod threads;

/// What an output holds where nothing has been written.
const GAP: u32 = u32::MAX;

/// The identity, except that one call in `every` flips the bits of `mask`.
fn impure(every: u32, mask: u32) -> Func<(u32,), u32, impl Body<(u32,), u32>> {
    let calls: &AtomicU32 = Box::leak(Box::default());
    runtime::func::<(u32,), u32, _, _, _>(
        // SAFETY: this breaks the promise on purpose, to show that the CPU backend does not rest on
        // it.
        unsafe { runtime::FromMacro::new() },
        runtime::Witness::new(),
        (),
        move |frame| match calls.fetch_add(1, Relaxed) % every + 1 {
            call if call == every => frame.params.0 ^ mask,
            _ => *frame.params.0,
        },
        |_| unreachable!("the host runs only the native half"),
    )
}

fn written(output: &DeviceVec<u32>, count: usize) -> Result<Vec<u32>> {
    let items = output.slice(..count).to_vec()?;
    assert!(items.is_sorted_by(|a, b| a < b) && !items.contains(&GAP));
    Ok(items)
}

#[test]
fn a_composed_partition_whose_sides_do_not_add_up_is_refused() -> Result<()> {
    let (dev, flipping) = (Reference::new(), impure(15, 1));
    let (input, keep) = (Counting::new(0u32, 10), func!(|x: u32| flipping(x) & 1 == 0));
    let nowhere = (Discard::new(), Discard::new());
    // SAFETY: the input is not empty, and neither it nor the outputs use any memory.
    let outcome = unsafe { composed::partition(&dev, input, keep, nowhere, [10; 2]) };
    assert_eq!(outcome.err(), Some(Error::Inconsistent));
    Ok(())
}

#[test]
fn a_sort_keeps_its_pairs() -> Result<()> {
    on_threads(|| {
        let (cpu, mut refusals) = (Cpu::new(), 0);
        let key = func!(|i: u32| (i * 0x9e37_79b9) >> 8);
        for len in [15, 40, 1000, 40_009] {
            // A rare wrong result gets past the first passes, so these periods reach each later
            // pass.
            let periods = (1..7).map(|passes| passes * len + len / 2).chain([2, 3, 101]);
            for (every, mask) in periods.flat_map(|every| [(every, 1 << 31), (every, 0xf0_0f01)]) {
                let all = Counting::new(0u32, len as usize);
                let (mut keys, mut values) = (cpu.transform(all, key)?, cpu.collect(all)?);
                match cpu.sort_pairs(&mut keys, &mut values, ByKey(impure(every, mask))) {
                    Err(Error::Inconsistent) => refusals += 1,
                    outcome => outcome?,
                }
                assert!(cpu.transform(&values, key)?.to_vec()? == keys.to_vec()?);
                cpu.sort(&mut values, Ascending)?;
                assert!(values.to_vec()?.into_iter().eq(0..len), "{len}, {every}, {mask:#x}");
            }
        }
        assert!(refusals > 0);
        Ok(())
    })
}

#[test]
fn a_selection_leaves_no_gap() -> Result<()> {
    on_threads(|| {
        for wanted in [0, 1] {
            let (cpu, all, answer) = (Cpu::new(), Counting::new(0u32, LONG), impure(40_009, 1));
            let mut kept = cpu.upload(&vec![GAP; LONG])?;
            let keep = func!(|i: u32| answer(i * 2) & 1 == wanted);
            let count = cpu.select_into(all, keep, kept.slice_mut(..))?;
            assert!(written(&kept, count)?.len().abs_diff((1 - wanted as usize) * LONG) <= 8);
        }
        Ok(())
    })
}

#[test]
fn a_partition_has_each_item_once() -> Result<()> {
    on_threads(|| {
        let (cpu, all, answer) = (Cpu::new(), Counting::new(0u32, LONG), impure(40_009, 1));
        let (mut kept, mut rest) = (cpu.upload(&vec![GAP; LONG])?, cpu.upload(&vec![GAP; LONG])?);
        let keep = func!(|i: u32| answer(i) & 1 == 0);
        let count = cpu.partition_into(all, keep, kept.slice_mut(..), rest.slice_mut(..))?;
        let mut both = [written(&kept, count)?, written(&rest, LONG - count)?].concat();
        both.sort_unstable();
        assert!(both.into_iter().eq(0..LONG as u32));
        Ok(())
    })
}

#[test]
fn runs_hold_each_value_once() -> Result<()> {
    on_threads(|| {
        for run in [1, 3, 1000] {
            let (cpu, all) = (Cpu::new(), Counting::new(0u32, LONG));
            let keys = all.map(func!(|i: u32| i / run)).map(impure(40_009, 1));
            let mut lengths = cpu.zeros::<u32>(LONG)?;
            let (ones, sink) = (Constant::new(1u32, LONG), lengths.slice_mut(..));
            let count = cpu.reduce_by_key_into(keys, ones, Add, Discard::new(), sink)?;
            let lengths = lengths.slice(..count).to_vec()?;
            assert!(!lengths.contains(&0) && lengths.iter().sum::<u32>() == LONG as u32, "{run}");
        }
        Ok(())
    })
}

#[test]
fn offsets_that_change_after_their_check_stay_within_the_input() -> Result<()> {
    const SEGMENTS: u32 = 1000;
    on_threads(|| {
        for mask in [1 << 31, 1 << 17, 1 << 9] {
            let (cpu, all) = (Cpu::new(), Counting::new(0u32, 300 * SEGMENTS as usize));
            let offsets = Counting::new(0u32, SEGMENTS as usize + 1).map(func!(|i: u32| i * 300));
            // The check reads each offset twice.
            let offsets = || offsets.map(impure(2 * SEGMENTS + 600, mask));
            let mut keys = cpu.collect(all.rev())?;
            let greatest = cpu.segmented_reduce(&keys, offsets(), 0, Max)?.to_vec()?;
            assert!(greatest.len() == 1000 && greatest.iter().all(|&key| key < 300 * SEGMENTS));
            cpu.segmented_sort(&mut keys, offsets(), Ascending)?;
            cpu.sort(&mut keys, Ascending)?;
            assert!(keys.to_vec()?.into_iter().eq(0..300 * SEGMENTS));
        }
        Ok(())
    })
}
