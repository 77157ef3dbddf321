//! What the CPU backend promises beyond the contract, which the conformance suite checks.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rayon::ThreadPoolBuilder;
use upsweep_cpu::Cpu;
use upsweep_spec::port::ALIGNMENT;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, MAX_ITEM_BYTES, Result};

/// An allocator that fails one buffer allocation when a test asks it to.
struct FailingAllocator;

thread_local! {
    static BUFFERS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

// SAFETY: it is the system's allocator, but for a refusal, which any allocation may meet.
unsafe impl GlobalAlloc for FailingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let (ALIGNMENT, Some(left)) = (layout.align(), BUFFERS_LEFT.get()) {
            BUFFERS_LEFT.set(left.checked_sub(1));
            if left == 0 {
                return std::ptr::null_mut();
            }
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the system made this allocation.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: FailingAllocator = FailingAllocator;

/// No test uses the global pool, so that one can tell whether it has started.
fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> T {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work).unwrap()
}

fn shuffled(len: usize) -> impl Source<Item = u32> {
    Counting::new(0u32, len).map(func!(|i: u32| i * 0x9e37_79b9))
}

#[test]
fn float_sums_do_not_depend_on_the_number_of_threads() {
    const LEN: usize = 400_001;
    let bits = || {
        let floats = Cpu::new().transform(shuffled(LEN), func!(|x: u32| x as i32 as f32 / 7.0))?;
        let keys = Counting::new(0u32, LEN).map(func!(|i: u32| i / 150_000));
        let mut all = Cpu::new().inclusive_scan(&floats, Add)?.to_vec()?;
        all.extend(Cpu::new().reduce_by_key(keys, &floats, Add)?.1.to_vec()?);
        let mut bins = Cpu::new().zeros(3)?;
        Cpu::new().scatter_reduce(
            &floats,
            shuffled(LEN).map(func!(|x: u32| x % 3)),
            Add,
            &mut bins,
        )?;
        all.extend(bins.to_vec()?);
        let offsets = Cpu::new().upload(&[0, 1000, 300_000, LEN])?;
        all.extend(Cpu::new().segmented_reduce(&floats, &offsets, 0.0, Add)?.to_vec()?);
        all.push(Cpu::new().reduce(&floats, 0.0, Add)?);
        Ok(Vec::from_iter(all.into_iter().map(f32::to_bits)))
    };
    assert!(on_threads(1, bits) == on_threads(5, bits));
}

#[test]
fn small_inputs_start_no_thread() -> Result<()> {
    let cpu = Cpu::new();
    let mut keys = cpu.collect(shuffled(5000))?;
    cpu.sort(&mut keys, Ascending)?;
    cpu.sort(&mut keys, ByLess(func!(|a: u32, b: u32| a > b)))?;
    cpu.inclusive_scan(&keys, Add)?;
    cpu.reduce_by_key(&keys, &keys, Add)?;
    cpu.pack(&keys, 1 << 32)?;
    cpu.scatter(shuffled(5000), Counting::new(0u32, 5000), &mut keys)?;
    let offsets = cpu.upload(&[0u32, 7, 5000])?;
    cpu.segmented_sort(&mut keys, &offsets, Ascending)?;
    cpu.segmented_reduce(&keys, &offsets, 0, Add)?;
    cpu.histogram(Counting::new(0u8, 5000), 256)?;
    cpu.lower_bound(&cpu.merge(&keys, &keys, Ascending)?, &keys, Ascending)?;
    assert!(ThreadPoolBuilder::new().build_global().is_ok(), "the global pool has started");
    Ok(())
}

#[test]
fn the_widest_items_fit_the_stacks_of_workers() {
    const LEN: u8 = 11;
    let tags = |items: &DeviceVec<[u8; MAX_ITEM_BYTES]>| {
        Cpu::new().transform(items, func!(|item: [u8; MAX_ITEM_BYTES]| item[7]))?.to_vec()
    };
    let found = on_threads(3, || {
        let cpu = Cpu::new();
        let mut items = vec![[0; MAX_ITEM_BYTES]; LEN.into()];
        items.iter_mut().zip(0..).for_each(|(item, i)| item[7] = i / 2);
        let (mut keys, mut values) = (cpu.upload(&items)?, cpu.zeros(items.len())?);
        cpu.scatter(keys.rev(), Counting::new(0u8, items.len()), &mut values)?;
        cpu.sort_pairs(&mut values, &mut keys, Ascending)?;
        let (runs, _) = cpu.reduce_by_key(&values, Constant::new(1u8, items.len()), Add)?;
        let odd = cpu.select(&keys, func!(|item: [u8; MAX_ITEM_BYTES]| item[7] % 2 == 1))?;
        Ok([tags(&keys)?, tags(&runs)?, tags(&odd)?])
    });
    let sorted = vec![4, 5, 3, 4, 2, 3, 1, 2, 0, 1, 0];
    assert_eq!(found, [sorted, vec![0, 1, 2, 3, 4, 5], vec![5, 3, 3, 1, 1]]);
}

#[test]
fn a_sort_that_is_refused_any_buffer_keeps_its_keys() {
    fn refuse_each<K: Element + Ord>(keys: &[K], sort: impl Fn(&mut DeviceVec<K>) -> Result<()>) {
        let mut expected = keys.to_vec();
        expected.sort_unstable();
        for granted in 0.. {
            let mut vector = Cpu::new().upload(keys).unwrap();
            BUFFERS_LEFT.set(Some(granted));
            let outcome = sort(&mut vector);
            let mut found = vector.to_vec().unwrap();
            if BUFFERS_LEFT.take().is_some() {
                return assert!(granted > 0 && outcome.is_ok() && found == expected);
            }
            found.sort_unstable();
            assert!(matches!(outcome, Err(Error::OutOfMemory { .. })) && found == expected);
        }
    }
    on_threads(1, || {
        let (cpu, narrow) = (Cpu::new(), Cpu::new().collect(shuffled(1000))?.to_vec()?);
        let wide = Vec::from_iter(narrow.iter().map(|&x| [x % 2, 0, 0, x]));
        refuse_each(&narrow, |keys| cpu.sort(keys, Ascending));
        refuse_each(&narrow, |keys| cpu.sort(keys, ByLess(func!(|a: u32, b: u32| a < b))));
        refuse_each(&wide, |keys| cpu.sort(keys, Ascending));
        // A level with two equality buckets, and one more that needs sorting.
        let long = Vec::from_iter((0..66_000).map(|i| if i % 500 == 0 { i } else { i % 2 }));
        refuse_each(&long, |keys| cpu.sort(keys, Ascending));
        Ok(())
    });
}

#[test]
fn all_values_are_one_device() -> Result<()> {
    assert_eq!(Cpu::new().reduce(&Cpu::default().upload(&[1u8, 2])?, 0, Add)?, 3);
    Ok(())
}
