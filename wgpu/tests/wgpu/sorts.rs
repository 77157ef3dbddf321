//! Sorts that are long enough for the radix sort, which few of the suite's ordinary cases are.

use std::cmp::Reverse;

use upsweep_spec::prelude::*;
use upsweep_spec::{Element, Item, Order, Reference, Result};
use upsweep_wgpu::{Wgpu, wgpu};

use crate::{adopted, tests};

tests![
    any_bits_may_be_the_ones_that_differ,
    keys_of_several_words_and_floats_are_sorted_in_place,
    narrow_columns_are_sorted_as_words,
    other_keys_are_sorted_by_position,
    a_length_may_be_on_the_device,
    wgpus_default_limits_are_enough,
];

/// The keys fill many tiles and part of one. A software adapter needs fewer for the radix sort.
fn random<T>(dev: &Wgpu, key: impl Fn(u64) -> T) -> Vec<T> {
    let mut generator = fastrand::Rng::with_seed(1);
    let len = if dev.limits().is_software { 5001 } else { 300_001 };
    (0..len).map(|_| key(generator.u64(..))).collect()
}

/// The order of the positions shows whether ties kept theirs.
fn as_the_reference<K: Element + Item>(dev: &Wgpu, keys: &[K], order: impl Order<K>) -> Result<()> {
    fn sorted<K: Element>(
        dev: &impl Backend,
        keys: &[K],
        order: impl Order<K>,
    ) -> Result<(Vec<u8>, Vec<u32>)> {
        let (mut keys, mut positions) =
            (dev.upload(keys)?, dev.collect(Counting::new(0u32, keys.len()))?);
        dev.sort_pairs(&mut keys, &mut positions, order)?;
        Ok((upsweep_spec::port::bytes_of(&keys.to_vec()?).to_vec(), positions.to_vec()?))
    }
    assert!(sorted(dev, keys, order)? == sorted(&Reference::new(), keys, order)?);
    Ok(())
}

fn any_bits_may_be_the_ones_that_differ() -> Result<()> {
    let dev = Wgpu::new(0)?;
    // These take from no passes to four, so both an odd and an even number.
    for mask in [0, 1 << 31, 0x7f8, 0x8000_0001, 0x0010_4100, 0xfff_ff00, u32::MAX] {
        let keys = random(&dev, |bits| (bits as u32 & mask ^ 0x1234_5678).cast_signed());
        as_the_reference(&dev, &keys, Ascending)?;
        as_the_reference(&dev, &keys, Descending)?;
    }
    assert!(dev.shaders().iter().any(|shader| shader.contains("fn scatter_rows")));
    Ok(())
}

fn keys_of_several_words_and_floats_are_sorted_in_place() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let specials = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, -1e-45, 1e-45, -2.5];
    as_the_reference(
        &dev,
        &random(&dev, |bits| [specials[bits as usize % 8], f32::from_bits((bits >> 32) as u32)]),
        Descending,
    )?;
    as_the_reference(&dev, &random(&dev, |bits| bits.cast_signed() >> (bits % 64)), Ascending)?;

    // These differ from a zero or an infinity only in the low word.
    let near = [0, 1, f64::INFINITY.to_bits(), f64::INFINITY.to_bits() + 1];
    let special = |bits: u64| f64::from_bits(near[bits as usize % 4] | bits & 1 << 63);
    as_the_reference(&dev, &random(&dev, special), Ascending)?;
    as_the_reference(
        &dev,
        &random(&dev, |bits| [special(bits), f64::from_bits(bits)]),
        Descending,
    )?;
    assert!(!dev.shaders().iter().any(|shader| shader.contains("fn radix_key")));
    Ok(())
}

fn narrow_columns_are_sorted_as_words() -> Result<()> {
    fn sorted(dev: &impl Backend, bits: &[u64]) -> Result<Vec<(i8, u16, i16)>> {
        let fields =
            func!(|bits: u64| (bits as i8, (bits >> 61) as u16 * 9000, (bits >> 8) as i16));
        let (mut first, mut second, mut values) = dev.transform(&dev.upload(bits)?, fields)?;
        // The first row shares its words with those that are sorted.
        let keys = (first.slice_mut(1..), second.slice_mut(1..));
        dev.sort_pairs(keys, values.slice_mut(1..), (Ascending, Descending))?;
        (first, second, values).to_vec()
    }
    let dev = Wgpu::new(0)?;
    let bits = random(&dev, |bits| bits);
    assert!(sorted(&dev, &bits)? == sorted(&Reference::new(), &bits)?);
    as_the_reference(&dev, &random(&dev, |bits| bits as i16), Descending)?;
    assert!(!dev.shaders().iter().any(|shader| shader.contains("fn radix_key")));
    Ok(())
}

fn other_keys_are_sorted_by_position() -> Result<()> {
    let dev = Wgpu::new(0)?;
    as_the_reference(
        &dev,
        &random(&dev, |bits| [bits as i16, (bits >> 62) as i16, 7]),
        Descending,
    )?;
    let computed = ByKey(func!(|x: f64| (x < 0.5, -x)));
    as_the_reference(&dev, &random(&dev, |bits| f64::from_bits(bits & !(u64::MAX >> 16))), computed)
}

fn a_length_may_be_on_the_device() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let keys = random(&dev, |bits| bits as u32);
    let stored = dev.upload(&keys)?;
    for least in [0, u32::MAX / 2, u32::MAX] {
        let sorted = dev.defer(|dev| {
            let mut kept = dev.select(&stored, func!(|key: u32| key >= least))?;
            dev.sort(&mut kept, Descending).map(|()| kept)
        })?;
        let mut expected = Vec::from_iter(keys.iter().copied().filter(|&key| key >= least));
        expected.sort_by_key(|&key| Reverse(key));
        assert!(sorted.to_vec()? == expected);
    }
    Ok(())
}

fn wgpus_default_limits_are_enough() -> Result<()> {
    let dev = adopted(|device| {
        device.required_features = wgpu::Features::SHADER_INT64;
        device.required_limits = wgpu::Limits::default();
    })?;
    let (odd, even) = (dev.upload(&[1u32, 3])?, dev.upload(&[2u32, 4])?);
    let (left, right) = (dev.upload(&[10u32, 30])?, dev.upload(&[20u32, 40])?);
    let (_, values) = dev.merge_pairs((&odd, &left), (&even, &right), Ascending)?;
    assert_eq!(values.to_vec()?, [10, 20, 30, 40]);
    as_the_reference(&dev, &random(&dev, |bits| bits as u32 >> 20), Ascending)
}
