//! Submissions, transfers and memory.

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};
use upsweep_wgpu::Wgpu;

use crate::tests;

tests![
    a_scope_is_one_submission_and_so_is_a_replay,
    the_steps_of_a_histogram_share_a_submission_and_report_their_fault,
    a_transfer_of_several_chunks_may_start_and_end_within_words,
    calls_give_back_their_scratch,
    a_new_length_or_capture_compiles_nothing,
    a_lost_device_is_an_error,
];

fn a_scope_is_one_submission_and_so_is_a_replay() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let mut numbers = dev.collect(Counting::new(0u32, 1000))?;
    let before = dev.submissions();
    dev.defer(|dev| {
        let mut odd = dev.select(&numbers, func!(|x: u32| x % 2 == 1))?;
        dev.sort(&mut odd, Descending)?;
        dev.scatter_reduce(&odd, &odd, Add, &mut numbers)
    })?;
    assert_eq!(dev.submissions() - before, 1);
    assert_eq!(numbers.slice(..4).to_vec()?, [0, 2, 2, 6]);

    let mut recording = dev.record(numbers, |dev, mut numbers| {
        dev.inclusive_scan_in_place(numbers.slice_mut(..), Add)?;
        dev.transform_in_place(numbers, func!(|x: u32| x + 1))
    })?;
    let before = dev.submissions();
    recording.replay()?;
    assert_eq!(dev.submissions() - before, 1);
    assert_eq!(recording.into_vectors().slice(..4).to_vec()?, [1, 3, 5, 11]);
    Ok(())
}

fn the_steps_of_a_histogram_share_a_submission_and_report_their_fault() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let samples = dev.upload(&[1u32, 5, 6])?;
    let histogram = |indices| dev.histogram_even(samples.gather(indices), 0..8, 2);
    let (good, bad) = (dev.upload(&[0u32, 1, 2])?, dev.upload(&[3u32])?);
    assert_eq!(histogram(&bad).err(), Some(Error::IndexOutOfRange { index: 3, len: 3 }));
    let before = dev.submissions();
    let counts = histogram(&good)?;
    assert_eq!(dev.submissions() - before, 1);
    assert_eq!(counts.to_vec()?, [1, 2]);
    Ok(())
}

fn a_transfer_of_several_chunks_may_start_and_end_within_words() -> Result<()> {
    let (dev, len) = (Wgpu::new(0)?, (65 << 20) + 2);
    let bytes = Vec::from_iter(1..=251).repeat(len / 251 + 1);
    let mut vector = dev.zeros::<u8>(len + 2)?;
    vector.slice_mut(1..=len).copy_from_slice(&bytes[..len])?;
    assert!(vector.slice(3..len).to_vec()? == bytes[2..len - 1]);
    assert_eq!([vector.get(0)?, vector.get(len)?, vector.get(len + 1)?], [0, bytes[len - 1], 0]);
    Ok(())
}

fn calls_give_back_their_scratch() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let mut numbers = dev.collect(Counting::new(0u32, 5000))?;
    let mut round = || {
        dev.inclusive_scan_in_place(&mut numbers, Add)?;
        assert!(dev.transform(&numbers, func!(|x: u32| 1 / x)).is_err());
        dev.reduce(&numbers, 0, Max).map(|_| dev.memory_use())
    };
    let (_, second, third) = (round()?, round()?, round()?);
    assert_eq!(second, third);
    assert!(third.pooled > 0);
    dev.trim(0);
    assert_eq!(dev.memory_use().pooled, 0);
    Ok(())
}

fn a_new_length_or_capture_compiles_nothing() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let last = |len: usize, secret: u32| {
        dev.transform(Counting::new(0, len), func!(|x: u32| x ^ secret))?.get(len - 1)
    };
    assert_eq!([last(1, 987_654)?, last(70_000, 1)?], [987_654, 69_998]);
    let [shader] = &dev.shaders()[..] else { panic!("there is more than one shader") };
    assert!(!shader.contains("987654") && !shader.contains("secret"));
    Ok(())
}

fn a_lost_device_is_an_error() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let numbers = dev.upload(&[1u32, 2])?;
    dev.device().destroy();
    assert!(dev.reduce(&numbers, 0, Add).is_err());
    assert!(numbers.to_vec().is_err());
    Ok(())
}
