//! Packed symbols, and their byte form.

use arbitrary::{Result, Unstructured};
use upsweep_conformance::Check;
use upsweep_spec::prelude::*;

use crate::UnderTest;
use crate::cases::{self, Area};
use crate::device::on_device;
use crate::input::reading;

/// The suite's checks of packing, or else any bytes as the payload of a packed vector.
pub fn packed(data: &[u8]) {
    reading(data, |bytes| match bytes.arbitrary()? {
        true => cases::run(Area::Packed, bytes),
        false => payload(bytes),
    });
}

fn payload(bytes: &mut Unstructured) -> Result<()> {
    let (schedule, bits) = (bytes.arbitrary::<u8>()?, bytes.int_in_range(0..=33)?);
    let alphabet = (1u64 << bits).saturating_sub(bytes.arbitrary::<u8>()?.into());
    let extra = bytes.arbitrary::<i8>()? / 16;
    let payload = bytes.bytes(bytes.len())?;
    let len = (8 * payload.len() / width(alphabet)).wrapping_add_signed(extra.into());
    on_device(schedule.into(), &|gpu| round_trip(gpu, payload, len, alphabet))
        .unwrap_or_else(|why| panic!("{len} symbols below {alphabet} in {payload:?}: {why}"));
    Ok(())
}

fn round_trip(gpu: &UnderTest, payload: &[u8], len: usize, alphabet: u64) -> Check {
    let loaded = gpu.upload_packed(payload, len, alphabet);
    let Some(symbols) = decoded(payload, len, alphabet) else {
        assert!(loaded.is_err(), "a bad payload was accepted");
        return Ok(());
    };
    let packed = loaded?;
    assert_eq!(packed.to_vec()?, symbols, "on the host");
    assert_eq!(gpu.collect(&packed)?.to_vec()?, symbols, "on the device");
    assert_eq!(gpu.pack(&packed, alphabet)?.to_bytes()?, payload, "packed again");
    Ok(())
}

fn width(alphabet: u64) -> usize {
    alphabet.max(2).next_power_of_two().ilog2() as usize
}

/// The symbols, a bit at a time, if `payload` is exactly the byte form of `len` of them.
fn decoded(payload: &[u8], len: usize, alphabet: u64) -> Option<Vec<u32>> {
    let bits = payload.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1));
    let bits = Vec::from_iter(bits);
    let (used, padding) = bits.split_at_checked(len.checked_mul(width(alphabet))?)?;
    if !(1..=1 << 32).contains(&alphabet) || padding.len() >= 8 || padding.contains(&1) {
        return None;
    }
    let number = |bits: &[u8]| bits.iter().fold(0, |number, &bit| number << 1 | u32::from(bit));
    let symbols = used.chunks(width(alphabet)).map(number);
    symbols.map(|symbol| (u64::from(symbol) < alphabet).then_some(symbol)).collect()
}
