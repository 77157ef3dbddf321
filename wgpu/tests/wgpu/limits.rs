//! What a device cannot do is refused by name, and nothing is lost.

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};
use upsweep_wgpu::Wgpu;
use upsweep_wgpu::wgpu::{Features, Limits};

use crate::{adopted, tests};

tests![
    a_vector_may_fill_a_binding_and_no_more,
    a_sort_whose_scratch_is_over_the_limit_changes_nothing,
    segments_are_sorted_though_their_rows_fit_no_one_vector,
    too_many_columns_are_refused,
    an_effect_on_64_bits_needs_their_atomics,
    a_device_needs_64_bit_integers,
    a_missing_adapter_is_named,
];

fn limit_in(error: Error) -> (&'static str, u64, u64) {
    let Error::OverDeviceLimit { what, needed, limit, .. } = error else { panic!("{error}") };
    (what, needed, limit)
}

fn with_vectors_of(bytes: u64) -> Result<Wgpu> {
    adopted(|device| device.required_limits.max_storage_buffer_binding_size = bytes)
}

fn a_vector_may_fill_a_binding_and_no_more() -> Result<()> {
    let dev = with_vectors_of(100_000)?;
    assert_eq!(dev.limits().vector_bytes, 100_000);
    assert_eq!(dev.collect(Counting::new(1u32, 25_000))?.get(24_999)?, 25_000);
    let error = dev.zeros::<u8>(100_001).unwrap_err();
    assert!(
        error.to_string().ends_with("at most 100000 bytes in a vector, but the call needs 100001")
    );
    Ok(())
}

fn a_sort_whose_scratch_is_over_the_limit_changes_nothing() -> Result<()> {
    let dev = with_vectors_of(100_000)?;
    let bytes = Vec::from_iter((0..90_000).map(|i| (i * 7) as u8));
    let mut keys = dev.upload(&bytes)?;
    let error = dev.sort(&mut keys, Ascending).unwrap_err();
    assert_eq!(limit_in(error), ("bytes in a vector", 360_000, 100_000));
    assert_eq!(keys.to_vec()?, bytes);
    Ok(())
}

fn segments_are_sorted_though_their_rows_fit_no_one_vector() -> Result<()> {
    // With this many rows, the composed form takes the radix sort, which keeps columns apart.
    const LEN: u32 = 1 << 18;
    let dev = with_vectors_of(4 * u64::from(LEN) + 64)?;
    let mut keys = dev.collect(Counting::new(0u32, LEN as usize))?;
    let mut values = dev.collect(&keys)?;
    dev.segmented_sort_pairs(&mut keys, &mut values, &dev.upload(&[0, 3, LEN])?, Descending)?;
    assert_eq!(values.to_vec()?, Vec::from_iter((0..3).rev().chain((3..LEN).rev())));
    Ok(())
}

fn too_many_columns_are_refused() -> Result<()> {
    let dev = adopted(|device| device.required_limits = Limits::default())?;
    assert_eq!(dev.limits().vectors_per_kernel, 8);
    let [a, b, c, d] = [1u32, 2, 3, 4].map(|number| dev.upload(&[number]).unwrap());
    // Each column has an output, and without immediates the arguments take a buffer too.
    let error = dev.collect((&a, &b, &c, &d)).unwrap_err();
    assert_eq!(limit_in(error), ("vectors in a kernel", 9, 8));
    assert_eq!(dev.collect((&a, &b, &c))?.2.to_vec()?, [3]);
    Ok(())
}

fn an_effect_on_64_bits_needs_their_atomics() -> Result<()> {
    let dev = Wgpu::without_features(0, Features::SHADER_INT64_ATOMIC_ALL_OPS)?;
    assert!(!dev.limits().has_64_bit_atomics);
    let mut total = dev.upload(&[u64::from(u32::MAX)])?;
    let error =
        dev.for_each(Counting::new(0, 9), effect!(|i: u64| total.fetch_add(0, i))).unwrap_err();
    assert!(error.to_string().contains("64-bit atomics"), "{error}");
    // A sum needs no such atomics, and carries between the words of its total.
    dev.scatter_reduce(Counting::new(0u64, 9), Constant::new(0u32, 9), Add, &mut total)?;
    assert_eq!(total.to_vec()?, [u64::from(u32::MAX) + 36]);
    Ok(())
}

fn a_device_needs_64_bit_integers() -> Result<()> {
    let error = adopted(|device| device.required_features = Features::empty()).unwrap_err();
    assert!(error.to_string().contains("SHADER_INT64"), "{error}");
    Ok(())
}

fn a_missing_adapter_is_named() -> Result<()> {
    let error = Wgpu::new(99).unwrap_err().to_string();
    assert!(error.starts_with("no usable wgpu adapter: there is no adapter 99"), "{error}");
    Ok(())
}
