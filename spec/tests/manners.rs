//! The types convert, print and refuse as a Rust programmer expects.

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Integer, MAX_LEN, Reference, Result};

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "that is the case under test")]
fn a_range_counts_what_it_iterates() -> Result<()> {
    fn items<T: Integer>(range: std::ops::Range<T>) -> Result<Vec<T>> {
        Reference::new().collect(Counting::from(range))?.to_vec()
    }
    assert_eq!(items(-128..127i8)?, Vec::from_iter(-128..127));
    assert_eq!(items(u64::MAX - 2..u64::MAX)?, [u64::MAX - 2, u64::MAX - 1]);
    assert_eq!(items(5..-5)?, []);
    assert_eq!(items(i64::MIN..i64::MAX), Err(Error::TooLong { len: usize::MAX, limit: MAX_LEN }));
    Ok(())
}

#[test]
fn a_mirrored_vector_is_made_as_a_vec_is() -> Result<()> {
    let made: [HostDeviceVec<u8>; 4] =
        [vec![1, 2].into(), [1, 2].into(), (&[1, 2][..]).into(), (1..3).collect()];
    for vector in made {
        assert_eq!(vector.host()?, [1, 2]);
    }
    assert_eq!(HostDeviceVec::<u8>::default().host()?, []);
    Ok(())
}

#[test]
fn vectors_print_their_shape_and_place() -> Result<()> {
    let dev = Reference::new();
    let (numbers, packed) = (dev.zeros::<u16>(3)?, dev.packed_zeros(4, 21)?);
    assert_eq!(format!("{:?}", numbers.slice(1..)), "[u16; 2] on reference");
    assert_eq!(format!("{packed:?}"), "[u5; 4] on reference");
    assert_eq!(format!("{:?}", packed.rev()), "Rev([u5; 4] on reference)");
    Ok(())
}

/// These checks come before any backend's code, so one backend stands for all.
#[test]
fn every_call_refuses_a_length_that_could_wrap() -> Result<()> {
    macro_rules! refused {
        ($len:ident: $($call:expr;)*) => {$(
            let expected = Err(Error::TooLong { len: $len, limit: MAX_LEN });
            assert_eq!($call.map(drop), expected, "{}", stringify!($call));
        )*};
    }
    let (dev, odd) = (Reference::new(), func!(|x: u32| x & 1 == 1));
    let (mut few, offsets) = (dev.zeros::<u32>(2)?, dev.upload(&[0u32, 2])?);
    let mut mirrored = HostDeviceVec::from_slice_on(&dev, &[7u32])?;
    for len in [usize::MAX / 4 + 1, isize::MAX as usize + 1, usize::MAX - 1, usize::MAX] {
        let long = Counting::new(0u32, len);
        refused! { len:
            dev.zeros::<u32>(len);
            dev.packed_zeros(len, 2);
            dev.upload_packed(&[], len, 1 << 32);
            mirrored.resize(len, 1);
            dev.copy(long.rev().slice(..1), Discard::new());
            dev.gather(long, &few);
            dev.transform(&few, func!(|i: u32| long[i as usize]));
            dev.pack(long, 2);
            dev.scatter(long, long, &mut few);
            dev.scatter_reduce(long, long, Add, &mut few);
            dev.for_each(long, effect!(|x: u32| few.store(0, x)));
            dev.histogram(long, 2);
            dev.histogram(&few, len);
            dev.reduce(long, 0, Add);
            dev.min_index(long);
            dev.exclusive_scan_into(long, 0, Add, Discard::new());
            dev.inclusive_scan_by_key(long, long, Add);
            dev.reduce_by_key(long, long, Add);
            dev.run_lengths(long);
            dev.unique(long);
            dev.select(long, odd);
            dev.partition(long, odd);
            dev.sorted(long, Ascending);
            dev.argsort(long, Ascending);
            dev.top_k(long, len, Ascending);
            dev.merge(&few, long, Ascending);
            dev.lower_bound(long, &few, Ascending);
            dev.upper_bound(&few, long, Ascending);
            dev.segmented_reduce(long, &offsets, 0, Add);
            dev.segmented_inclusive_scan(&few, long, Add);
            dev.segmented_top_k(long, &offsets, 1, Ascending);
            dev.segmented_top_k(&few, &offsets, len, Ascending);
            dev.segmented_max_index(long, &offsets);
            dev.find(long, odd);
            dev.is_sorted(long, Ascending);
            dev.collect(long.shuffled(1));
            dev.collect(Random::<f32>::new(1, len).enumerate());
            dev.expand(long);
            dev.equal_range(long, &few, Ascending);
            dev.inner_join(long, &few, Ascending);
            dev.set_union(&few, long, Ascending);
        }
        let many_segments = dev.segmented_sort(&mut few, long, Ascending);
        assert_eq!(many_segments, Err(Error::TooLong { len: len - 1, limit: u32::MAX as usize }));
    }
    assert_eq!(mirrored.host()?, [7]);
    Ok(())
}

/// Code that is generic over a source and its order need not name `Keys` or `OrderOf`.
#[test]
fn any_source_and_order_fit_an_argsort() -> Result<()> {
    fn alone<S: Source>(dev: &Reference, keys: S, order: impl Order<S::Item>) -> Result<Vec<u8>> {
        let mut positions = dev.zeros(0)?;
        dev.argsort_into::<S, u8>(keys, order, &mut positions)?;
        positions.to_vec()
    }
    fn between_strings<S: Source>(dev: &Reference, keys: S) -> Result<Vec<usize>> {
        let (first, last) = (dev.upload_strings(["a"; 3])?, dev.upload_strings(["x", "y", "z"])?);
        dev.argsort((&first, (keys, &last)), Descending)?.to_vec()
    }
    let dev = Reference::new();
    let keys = dev.upload(&[7u32, 2, 7])?;
    assert_eq!(alone(&dev, (&keys, keys.rev()), (Descending, Ascending))?, [0, 2, 1]);
    assert_eq!(between_strings(&dev, &keys)?, [2, 0, 1]);
    Ok(())
}

#[test]
fn strings_on_another_device_or_in_a_bad_range_are_refused() -> Result<()> {
    let (dev, other) = (Reference::new(), Reference::new());
    let (here, there) = (dev.upload_strings(["a", "b"])?, other.upload_strings(["a", "b"])?);
    let argsort = |offsets, bytes| dev.argsort(&Strings::new(offsets, bytes), Ascending).map(drop);
    assert!(matches!(argsort(there.offsets(), here.bytes()), Err(Error::WrongDevice { .. })));
    assert!(matches!(argsort(here.offsets(), there.bytes()), Err(Error::WrongDevice { .. })));
    let bad_range = |len| Err(Error::BadRange { start: 0, end: 9, len });
    assert_eq!(argsort(here.offsets().slice(..9), here.bytes()), bad_range(3));
    assert_eq!(argsort(here.offsets(), here.bytes().slice(..9)), bad_range(2));
    Ok(())
}
