//! Inputs that reach each of the CPU backend's strategies on several threads, against plain code.

use std::cmp::Reverse;

use upsweep_cpu::Cpu;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Operator, Order, Reference, Result};

use self::threads::{LONG, on_threads};

mod threads;

fn items<T>(len: usize, item: impl Fn(u64, u64) -> T) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len as u64).map(|i| item(i, random.u64(..))).collect()
}

/// Sorts the keys with their positions, and checks that each position is still beside its key.
fn sorted<K: Element + PartialEq>(keys: &[K], order: impl Order<K>) -> Result<Vec<(K, u32)>> {
    let cpu = Cpu::new();
    let (mut sorted, mut positions) =
        (cpu.upload(keys)?, cpu.collect(Counting::new(0, keys.len()))?);
    cpu.sort_pairs(&mut sorted, &mut positions, order)?;
    let pairs = Vec::from_iter(sorted.to_vec()?.into_iter().zip(positions.to_vec()?));
    let mut seen = vec![false; keys.len()];
    for &(key, position) in &pairs {
        let position: usize = u32::try_into(position).unwrap();
        assert!(keys[position] == key && !std::mem::replace(&mut seen[position], true));
    }
    Ok(pairs)
}

/// Each has a name, and makes a key from its index and a random number.
type Shapes<K> = [(&'static str, fn(u64, u64) -> K)];

const NARROW: &Shapes<u64> = &[
    ("uniform", |_, random| random),
    ("every magnitude", |_, random| random >> (random % 64)),
    ("few", |_, random| (random % 5).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
    ("one outlier", |i, random| if i == 2 { u64::MAX } else { random % 100_000 }),
    ("clusters", |_, random| random & 0xe000_0700_0000_003f),
    ("bits of floats", |_, random| (random as i32 as f32).to_bits().into()),
    ("half null", |_, random| if random % 2 == 0 { u64::MAX } else { random }),
    ("mostly zero", |_, random| if random % 10 == 0 { random } else { 0 }),
    ("few bits set", |_, random| random & random << 7 & random << 19 & random >> 31),
    ("bit-reversed", |i, _| i.reverse_bits()),
    ("sorted runs", |i, _| i % 9000),
    ("falling", |i, _| !i),
    ("falling with ties", |i, _| !(i.div_ceil(2))),
    ("rising but for one", |i, _| if i == 70_000 { 0 } else { i }),
];

#[test]
fn narrow_keys_sort_stably_in_every_shape() -> Result<()> {
    on_threads(|| {
        for (name, key) in NARROW {
            for len in (2..70).chain([1000, 8193, 100_003]) {
                let keys = items(len, key);
                assert!(sorted(&keys, Ascending)?.is_sorted(), "{name}, {len}");
                let less = ByLess(func!(|a: u64, b: u64| a < b));
                assert!(sorted(&keys, less)?.is_sorted(), "{name}, {len}, compared");
            }
        }
        Ok(())
    })
}

#[test]
fn long_keys_with_one_word_set_sort_stably() -> Result<()> {
    const WORDS: usize = 256;
    let one_hot = |_, random| -> [u64; WORDS] {
        std::array::from_fn(|word| u64::from(word as u64 == random % WORDS as u64))
    };
    let keys = items(10_000, one_hot);
    on_threads(|| {
        assert!(sorted(&keys, Ascending)?.is_sorted());
        Ok(())
    })
}

/// The first `len` bytes are 1 or 2, and the rest are `padding`.
fn word(random: u64, len: u64, padding: u8) -> [u8; 90] {
    std::array::from_fn(
        |i| if i < len as usize { 1 + (random >> (i % 64) & 1) as u8 } else { padding },
    )
}

const WIDE: &Shapes<[u8; 90]> = &[
    ("words", |_, random| word(random, random >> 60, 0)),
    ("two paddings", |_, random| word(random, 2, (random >> 63) as u8 * 255)),
    ("staircase", |_, random| word(0, random % 91, 0)),
    ("long duplicates", |_, random| word(random % 3, 90, 0)),
    ("one odd row", |i, random| word(random << 40, if i == 0 { 0 } else { 90 }, 7)),
    ("ties past 64 bytes", |_, random| {
        let mut key = word(random % 2, 80, 0);
        key[89] = (random >> 56) as u8;
        key
    }),
    ("scattered bits", |_, random| std::array::from_fn(|i| (random >> (i / 7)) as u8 & 0x10)),
    ("late differences", |_, random| word(random << 40, 64, 7)),
];

#[test]
fn wide_keys_sort_stably_in_every_shape() -> Result<()> {
    on_threads(|| {
        for (name, key) in WIDE {
            for len in [7, 500, 33_001] {
                assert!(sorted(&items(len, key), Ascending)?.is_sorted(), "{name}, {len}");
            }
        }
        Ok(())
    })
}

/// One thread takes only 48 of these rows, so some buckets are too large and need a second level.
#[test]
fn very_wide_values_follow_their_keys() -> Result<()> {
    on_threads(|| {
        let (cpu, keys) = (Cpu::new(), items(2000, |_, random| random as u16 % 1500));
        let mut values = vec![[0u32; 11_000]; keys.len()];
        values.iter_mut().zip(0..).for_each(|(value, i)| value[10_999] = i);
        let (mut sorted, mut values) = (cpu.upload(&keys)?, cpu.upload(&values)?);
        cpu.sort_pairs(&mut sorted, &mut values, Ascending)?;
        let positions = cpu.transform(&values, func!(|value: [u32; 11_000]| value[10_999]))?;
        let mut expected = Vec::from_iter(keys.into_iter().zip(0..));
        expected.sort_unstable();
        assert!(sorted.to_vec()?.into_iter().zip(positions.to_vec()?).eq(expected));
        Ok(())
    })
}

/// `shared` equal bytes, and then up to `most` that are 0, 1 or 255.
fn string(random: u64, shared: usize, most: u64) -> Vec<u8> {
    let tail =
        (0..(random >> 48) % (most + 1)).map(|i| [0, 0, 1, 255][(random >> (2 * i)) as usize % 4]);
    std::iter::repeat_n(b'x', shared).chain(tail).collect()
}

const STRINGS: &Shapes<Vec<u8>> = &[
    ("short", |_, random| string(random, 0, 17)),
    ("mostly empty", |_, random| string(random, 0, if random % 3 == 0 { 9 } else { 0 })),
    ("shared prefix", |_, random| string(random, 70, 9)),
    ("a few long", |i, random| string(random, if i % 50 == 1 { 40 } else { 0 }, 5)),
    ("longer than is encoded", |_, random| string(random, 445, 6)),
];

#[test]
fn strings_sort_stably_in_every_shape() -> Result<()> {
    on_threads(|| {
        for (name, string) in STRINGS {
            for len in [3, 300, 9001] {
                let (cpu, strings) = (Cpu::new(), items(len, string));
                let numbers = items(len, |_, random| [random >> 63, 0, (random >> 40) % 3]);
                let (names, column) = (cpu.upload_strings(&strings)?, cpu.upload(&numbers)?);
                let mut rows = Vec::from_iter(0..len);
                rows.sort_by_key(|&row| &strings[row]);
                assert!(cpu.argsort(&names, Ascending)?.to_vec()? == rows, "{name}, {len}");
                rows.sort_by_key(|&row| (Reverse(&strings[row]), numbers[row], row));
                let found = cpu.argsort((&names, &column), (Descending, Ascending))?;
                assert!(found.to_vec()? == rows, "{name}, {len}, with a column");
            }
        }
        Ok(())
    })
}

#[test]
fn a_comparator_that_answers_at_random_loses_no_pair() -> Result<()> {
    on_threads(|| {
        for len in (2..70).chain([1000, 40_009]) {
            let less = func!(|a: u64, b: u64| (a * 3 + b) * 0x9e37_79b9_7f4a_7c15 >= 1 << 63);
            assert_eq!(sorted(&items(len, |_, random| random), ByLess(less))?.len(), len);
        }
        Ok(())
    })
}

#[test]
fn a_merge_of_unsorted_inputs_loses_no_pair() -> Result<()> {
    fn keeps_pairs(keys: &[u64], split: usize, order: impl Order<u64>) -> Result<bool> {
        let (both, positions) = (Cpu::new().upload(keys)?, Counting::new(0usize, keys.len()));
        let side = |range: std::ops::Range<_>| (both.slice(range.clone()), positions.slice(range));
        let (merged, from) =
            Cpu::new().merge_pairs(side(0..split), side(split..keys.len()), order)?;
        let mut missing = Vec::from_iter(keys.iter().copied().map(Some));
        let mut pairs = merged.to_vec()?.into_iter().zip(from.to_vec()?);
        Ok(pairs.len() == keys.len() && pairs.all(|(key, at)| missing[at].take() == Some(key)))
    }
    on_threads(|| {
        let random = ByLess(func!(|a: u64, b: u64| (a * 3 + b) * 0x9e37_79b9_7f4a_7c15 >= 1 << 63));
        for (len, split) in [(9, 0), (9, 9), (1000, 300), (LONG, LONG / 3)] {
            let keys = items(len, |_, random| random);
            assert!(keeps_pairs(&keys, split, Ascending)?, "{len}");
            assert!(keeps_pairs(&keys, split, random)?, "{len}, at random");
        }
        Ok(())
    })
}

/// Composing maps `x * a + b` on 16 bits is associative and not commutative.
fn compose() -> impl Operator<u32> {
    func!(|f: u32, g: u32| ((f >> 16) * (g >> 16)) << 16 | ((f * (g >> 16) + g) & 0xffff))
}

/// Operands of [`compose`] that are invertible, so that every operand affects the result.
fn maps(len: usize) -> Vec<u32> {
    items(len, |_, random| random as u32 | 1 << 16)
}

#[test]
fn running_totals_cross_chunks_in_order() -> Result<()> {
    fn results(dev: &impl upsweep_spec::Backend, keys: &[u32]) -> Result<[Vec<u32>; 5]> {
        let compose = compose();
        let keys = dev.upload(keys)?;
        let values = dev.upload(&maps(keys.len()))?;
        let (firsts, totals) = dev.reduce_by_key(&keys, &values, compose)?;
        Ok([
            firsts.to_vec()?,
            totals.to_vec()?,
            dev.exclusive_scan(&values, 0x3_0005, compose)?.to_vec()?,
            dev.select(&keys, func!(|key: u32| key % 3 == 0))?.to_vec()?,
            vec![dev.reduce(&values, 0x3_0005, compose)?],
        ])
    }
    // Runs of every density follow one another, and one spans whole chunks.
    let keys = items(LONG, |i, random| match i / 10_000 {
        8..20 => 0,
        section => [i, random % 2, i / 50, i / 700][section as usize % 4] as u32,
    });
    on_threads(|| {
        assert!(results(&Cpu::new(), &keys)? == results(&Reference::new(), &keys)?);
        Ok(())
    })
}

#[test]
fn each_task_of_a_scatter_writes_its_own_slots() -> Result<()> {
    on_threads(|| {
        let (cpu, positions) = (Cpu::new(), Counting::new(0u32, LONG));
        let mut places = cpu.zeros::<u32>(LONG)?;
        cpu.scatter(positions, positions.rev(), &mut places)?;
        assert!(places.to_vec()?.into_iter().eq((0..LONG as u32).rev()));
        let outcome = cpu.scatter(positions, positions.rev(), places.slice_mut(1..));
        let len = LONG as u64 - 1;
        assert_eq!(outcome, Err(Error::IndexOutOfRange { index: len, len }));
        Ok(())
    })
}

#[test]
fn few_places_and_many_combine_their_items_in_order() -> Result<()> {
    on_threads(|| {
        for len in [1, 3000, 50_000, 290_000] {
            let places =
                items(LONG, |i, random| if i == 9 { len - 1 } else { random as usize % len });
            let mut expected = maps(len);
            let join = |f: u32, g: u32| {
                ((f >> 16) * (g >> 16)) << 16 | (f.wrapping_mul(g >> 16).wrapping_add(g) & 0xffff)
            };
            for (&place, item) in places.iter().zip(maps(LONG)) {
                expected[place] = join(expected[place], item);
            }
            let cpu = Cpu::new();
            let (input, places) = (cpu.upload(&maps(LONG))?, cpu.upload(&places)?);
            let mut target = cpu.upload(&maps(len))?;
            cpu.scatter_reduce(&input, &places, compose(), &mut target)?;
            assert!(target.to_vec()? == expected, "{len}");
            let outcome = cpu.scatter_reduce(&input, &places, compose(), target.slice_mut(1..));
            let len = len as u64 - 1;
            assert_eq!(outcome, Err(Error::IndexOutOfRange { index: len, len }));
        }
        Ok(())
    })
}

#[test]
fn merges_searches_and_partitions_cross_chunks() -> Result<()> {
    on_threads(|| {
        let (cpu, mut keys) = (Cpu::new(), items(LONG, |_, random| random as u32 % 90_000));
        let all = cpu.upload(&keys)?;
        let (even, odd) = cpu.partition(&all, func!(|key: u32| key % 2 == 0))?;
        assert!((even.to_vec()?, odd.to_vec()?) == keys.iter().partition(|&key| key % 2 == 0));

        let (unsorted, split) = (keys.clone(), LONG / 3);
        keys[..split].sort_unstable();
        keys[split..].sort_unstable();
        let (both, positions) = (cpu.upload(&keys)?, Counting::new(0u32, LONG));
        let side = |range: std::ops::Range<_>| (both.slice(range.clone()), positions.slice(range));
        let (merged, from) = cpu.merge_pairs(side(0..split), side(split..LONG), Ascending)?;
        let mut expected = Vec::from_iter(keys.into_iter().zip(0..));
        expected.sort_unstable();
        assert!(merged.to_vec()?.into_iter().zip(from.to_vec()?).eq(expected.iter().copied()));

        let bounds = unsorted.iter().map(|&key| expected.partition_point(|pair| pair.0 <= key));
        assert!(cpu.upper_bound(&merged, &all, Ascending)?.to_vec()?.into_iter().eq(bounds));
        Ok(())
    })
}

#[test]
fn short_and_long_segments_stand_alone() -> Result<()> {
    on_threads(|| {
        let mut offsets = items(4000, |_, random| (random % 130_000) as usize);
        offsets.extend([0, 0, LONG]);
        offsets.sort_unstable();
        let segments = || offsets.windows(2).map(|ends| ends[0]..ends[1]);
        let (cpu, reference) = (Cpu::new(), Reference::new());
        let (input, ends) = (cpu.upload(&maps(LONG))?, cpu.upload(&offsets)?);

        let totals = cpu.segmented_reduce(&input, &ends, 0x3_0005, compose())?.to_vec()?;
        let same = reference.upload(&maps(LONG))?;
        let expected =
            segments().map(|range| reference.reduce(same.slice(range), 0x3_0005, compose()));
        assert!(totals == expected.collect::<Result<Vec<_>>>()?);

        // Some segments only fall, and a pair of these keys is too wide for the radix sort.
        let narrow = items(LONG, |i, random| if i < 5000 { !i } else { random >> (random % 64) });
        let mut expected = Vec::from_iter(0..LONG);
        segments().for_each(|range| expected[range].sort_by_key(|&i| narrow[i]));
        let narrow = cpu.upload(&narrow)?;
        let less = ByLess(func!(|a: u64, b: u64| a < b));
        assert!(cpu.segmented_argsort(&narrow, &ends, Ascending)?.to_vec()? == expected);
        assert!(cpu.segmented_argsort(&narrow, &ends, less)?.to_vec()? == expected);
        assert!(cpu.segmented_argsort((&narrow, &narrow), &ends, Ascending)?.to_vec()? == expected);
        Ok(())
    })
}

#[test]
fn every_width_packs_and_unpacks_in_bulk() -> Result<()> {
    on_threads(|| {
        let (cpu, reference) = (Cpu::new(), Reference::new());
        let short = (1..=32).flat_map(|bits| [1, 8, 127, 1024, 2101].map(|len| (bits, len)));
        for (bits, len) in short.chain([(3, LONG)]) {
            let symbols = items(len, |_, random| (random >> (64 - bits)) as u32);
            let packed = cpu.pack(&cpu.upload(&symbols)?, 1 << bits)?;
            let expected = reference.pack(&reference.upload(&symbols)?, 1 << bits)?;
            assert!(packed.to_bytes()? == expected.to_bytes()?, "{bits} bits, {len}");
            assert!(cpu.collect(&packed)?.to_vec()? == symbols, "{bits} bits, {len}");
        }
        Ok(())
    })
}
