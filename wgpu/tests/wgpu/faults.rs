//! Indices out of range, where this backend holds its items in a way of its own.

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};
use upsweep_wgpu::Wgpu;

use crate::tests;

tests![
    a_missing_wide_item_is_zero,
    empty_vectors_of_two_widths_can_be_lent_together,
    an_intersection_reads_keys_that_no_search_would,
];

fn a_missing_wide_item_is_zero() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let (rows, indices) = (dev.upload(&[[7u32; 9], [8; 9]])?, dev.upload(&[0u32, 1])?);
    let (rows, mut gathered, mut read) = (rows.slice(1..), dev.zeros(2)?, dev.zeros(2)?);
    let outcome = dev.defer(|dev| {
        dev.gather_into(rows, &indices, gathered.slice_mut(..))?;
        dev.transform_into(&indices, func!(|i: u32| rows[i as usize][8] + 1), read.slice_mut(..))
    });
    assert_eq!(
        outcome.err().map(Error::without_call),
        Some(Error::IndexOutOfRange { index: 1, len: 1 })
    );
    assert_eq!((gathered.to_vec()?, read.to_vec()?), (vec![[8; 9], [0; 9]], vec![9, 1]));
    Ok(())
}

fn empty_vectors_of_two_widths_can_be_lent_together() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let (mut longs, mut words) = (dev.zeros::<u64>(0)?, dev.zeros::<u32>(0)?);
    let effect = effect!(|i: usize| longs.fetch_add(i, 1) + words.fetch_add(i, 1) as u64);
    let outcome = dev.for_each(Counting::new(3, 1), effect);
    assert_eq!(outcome, Err(Error::IndexOutOfRange { index: 3, len: 0 }));
    Ok(())
}

fn an_intersection_reads_keys_that_no_search_would() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let (keys, indices) = (dev.upload(&[1u32, 2, 3, 4, 5])?, dev.upload(&[0u32, 1, 2, 3, 9])?);
    let outcome = dev.set_intersection(keys.slice(..1), keys.gather(&indices), Ascending);
    assert_eq!(outcome.err(), Some(Error::IndexOutOfRange { index: 9, len: 5 }));
    Ok(())
}
