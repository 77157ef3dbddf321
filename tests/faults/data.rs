//! The vectors that calls work on, and what must be left of them after an error.

use upsweep::prelude::*;

/// An alphabet that is larger than any index.
pub(crate) const ALPHABET: u64 = 3000;

type Wide = [u32; 16];

pub(crate) struct Data {
    /// These two are only read. The indices name each place once.
    pub(crate) input: DeviceVec<u32>,
    pub(crate) indices: DeviceVec<u32>,
    /// These are written, and after an error need only be initialised.
    pub(crate) target: DeviceVec<u32>,
    pub(crate) output: DeviceVec<u32>,
    pub(crate) second_output: DeviceVec<u32>,
    pub(crate) packed: PackedVec,
    pub(crate) host_result: usize,
    /// These are sorted: alone, as a pair, and as a triple. One key fills half the pairs.
    pub(crate) lone_keys: DeviceVec<u32>,
    pub(crate) keys: DeviceVec<u32>,
    pub(crate) values: DeviceVec<u32>,
    pub(crate) wide: DeviceVec<Wide>,
    pub(crate) tags: DeviceVec<u32>,
    pub(crate) second_tags: DeviceVec<u32>,
}

/// A copy of all the data on the host.
#[derive(PartialEq)]
pub(crate) struct Contents {
    inputs: [Vec<u32>; 2],
    outputs: [Vec<u32>; 4],
    host_result: usize,
    lone_keys: Vec<u32>,
    pairs: Vec<(u32, u32)>,
    triples: Vec<(Wide, (u32, u32))>,
}

impl Data {
    /// `len` is no multiple of 7.
    pub(crate) fn new(dev: &Device, len: usize) -> Self {
        let numbers = || 0..len as u32;
        let upload = |item: &dyn Fn(u32) -> u32| dev.upload(&Vec::from_iter(numbers().map(item)));
        let mixed = |i: u32| i.wrapping_mul(0x9e37_79b9);
        let wide =
            |i| std::array::from_fn(|word| if word % 7 == 1 { mixed(i) >> word & 3 } else { 9 });
        Self {
            input: upload(&mixed).unwrap(),
            indices: upload(&|i| i * 7 % len as u32).unwrap(),
            target: upload(&|i| i).unwrap(),
            output: dev.upload(&[1, 2, 3]).unwrap(),
            second_output: dev.upload(&[]).unwrap(),
            packed: dev.packed_zeros(3, ALPHABET).unwrap(),
            host_result: 0,
            lone_keys: upload(&mixed).unwrap(),
            keys: upload(&|i| if i % 8 < 4 { 77 } else { mixed(i) }).unwrap(),
            values: upload(&|i| i).unwrap(),
            wide: dev.upload(&Vec::from_iter(numbers().map(wide))).unwrap(),
            tags: upload(&mixed).unwrap(),
            second_tags: upload(&|i| i).unwrap(),
        }
    }

    /// The simulator refuses to download bytes that nothing has written.
    pub(crate) fn contents(&self) -> Contents {
        let read = |vector: &DeviceVec<u32>| vector.to_vec().unwrap();
        let zipped = |a, b| read(a).into_iter().zip(read(b));
        let tags = zipped(&self.tags, &self.second_tags);
        let symbols = self.packed.to_vec().unwrap();
        Contents {
            inputs: [read(&self.input), read(&self.indices)],
            outputs: [read(&self.target), read(&self.output), read(&self.second_output), symbols],
            host_result: self.host_result,
            lone_keys: read(&self.lone_keys),
            pairs: zipped(&self.keys, &self.values).collect(),
            triples: self.wide.to_vec().unwrap().into_iter().zip(tags).collect(),
        }
    }
}

impl Contents {
    pub(crate) fn assert_survived(&self, before: &Self, context: &str) {
        assert!(self.inputs == before.inputs, "an input changed {context}");
        assert!(same_items(&self.lone_keys, &before.lone_keys), "keys were lost {context}");
        assert!(same_items(&self.pairs, &before.pairs), "pairs were lost {context}");
        assert!(same_items(&self.triples, &before.triples), "wide rows were lost {context}");
    }
}

fn same_items<T: Clone + Ord>(left: &[T], right: &[T]) -> bool {
    let [left, right] = [left, right].map(|items| {
        let mut items = items.to_vec();
        items.sort_unstable();
        items
    });
    left == right
}
