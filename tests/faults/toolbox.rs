//! The primitives beyond the core: those with kernels of their own, and the composed forms.

use upsweep::prelude::*;

use crate::data::Data;
use crate::{LEN, survives};

/// The offsets of a short segment, an empty one and the rest.
fn segments(len: usize) -> impl Source<Item = usize> {
    Counting::new(0usize, 4).map(func!(|i: usize| [0, 40, 40, len][i % 4]))
}

#[test]
fn partition() {
    survives(LEN, |dev, Data { input, output, second_output, host_result, .. }| {
        *host_result =
            dev.partition_into(&*input, func!(|x: u32| x & 1 == 1), output, second_output)?;
        Ok(())
    });
}

#[test]
fn argsort_and_top_k() {
    survives(101, |dev, Data { input, output, second_output, .. }| {
        dev.argsort_into(&*input, Ascending, &mut *output)?;
        dev.top_k_into(&*input, 5, Ascending, output, second_output).map(drop)
    });
}

#[test]
fn argsort_of_strings() {
    survives(101, |dev, Data { output, .. }| {
        let names = dev.upload_strings((0..101).map(|row| (row * 7 % 31).to_string()))?;
        dev.argsort_into(&names, Descending, output).map(drop)
    });
}

#[test]
fn search_and_merge() {
    survives(LEN, |dev, data| {
        let rising = Counting::new(0u32, LEN);
        data.host_result = dev.min_index(&data.input)?.unwrap_or(LEN);
        dev.lower_bound_into(rising, &data.indices, Ascending, &mut data.second_output)?;
        dev.merge_into(rising, rising, Ascending, &mut data.output).map(drop)
    });
}

#[test]
fn find_and_set_operations() {
    survives(LEN, |dev, data| {
        let rising = Counting::new(0u32, LEN);
        data.host_result = dev.find(&data.input, func!(|x: u32| x & 1 == 1))?.unwrap_or(LEN);
        dev.set_intersection_into(rising, rising, Ascending, &mut data.output).map(drop)
    });
}

#[test]
fn inner_join() {
    survives(101, |dev, Data { indices, output, second_output, .. }| {
        let rising = Counting::new(0u32, 101);
        dev.inner_join_into(&*indices, rising, Ascending, output, second_output).map(drop)
    });
}

#[test]
fn segmented_top_k() {
    survives(LEN, |dev, Data { input, output, second_output, .. }| {
        dev.segmented_top_k_into(&*input, segments(LEN), 5, Ascending, output, second_output)
            .map(drop)
    });
}

#[test]
fn scatter_reduce() {
    survives(101, |dev, data| {
        dev.scatter_reduce(&data.input, &data.indices, Add, &mut data.target)?;
        dev.scatter_reduce(&data.input, &data.indices, BitXor, &mut data.target)
    });
}

#[test]
fn for_each() {
    survives(101, |dev, Data { input, indices, target, .. }| {
        let add = effect!(|(x, at): (u32, u32)| target.fetch_add(at as usize, x));
        dev.for_each((&*input, &*indices), add)
    });
}

#[test]
fn segmented_reduce_and_scan() {
    survives(LEN, |dev, data| {
        dev.segmented_reduce_into(&data.input, segments(LEN), 0, Add, &mut data.output)?;
        dev.segmented_inclusive_scan_into(&data.input, segments(LEN), Add, &mut data.second_output)
            .map(drop)
    });
}

#[test]
fn segmented_sort() {
    for len in [101, LEN] {
        survives(len, |dev, Data { keys, values, .. }| {
            let offsets = segments(keys.len());
            dev.segmented_sort_pairs(keys, values, offsets, Ascending)
        });
    }
}
