//! Fits a tile to the items and to shared memory.

use upsweep_spec::driver::Limits;
use upsweep_spec::{Scalar, Type};

use super::{Job, Table};
use crate::launch::Launch;
use crate::tuning::SortTuning;

/// The constants of sort/tile.cuh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    threads: u32,
    items: u32,
    pub(super) blocks: u32,
    pub(super) bins: u32,
    pub(super) offset: Scalar,
}

impl Shape {
    /// The largest tile that fits. A block loses threads rather than give each only a few items.
    pub(super) fn of(job: &Job<'_>, tuning: &SortTuning, limits: &Limits) -> Self {
        // The system keeps a kilobyte of a multiprocessor's shared memory for each block.
        let shared = limits.shared_per_multiprocessor.min(tuning.shared_bytes);
        let share = shared / tuning.blocks as usize - 1024;
        let budget = share.min(limits.shared_per_block);
        let needs = SharedMemory::of(job, limits.warp);
        let offset = if job.len <= tuning.narrow_len { Scalar::U32 } else { Scalar::U64 };
        let mut threads = tuning.threads;
        loop {
            // With the most bins that are any use, or else with those whose counters take no room.
            let with_items = |items: u32| {
                let (tile, blocks) = ((threads * items) as usize, tuning.blocks);
                let by_rows = match job.order.bytes() {
                    1 | 2 => 256,
                    _ => tile * needs.item / tuning.bytes_per_bin,
                };
                let most = by_rows.min(tuning.bins.min(threads) as usize);
                let bins = [most, most.min(tile / needs.stride(threads))];
                bins.map(|bins| Self { threads, items, blocks, bins: bins.max(16) as u32, offset })
            };
            // An odd count spreads a thread's neighbouring words over the banks.
            let odd_counts = (1..=tuning.items).rev().filter(|items| items % 2 == 1);
            let fitting =
                odd_counts.flat_map(with_items).find(|shape| needs.bytes(shape) <= budget);
            let shape = fitting.unwrap_or(with_items(1)[1]);
            let has_enough_items = fitting.is_some() && shape.items >= tuning.items / 2;
            if has_enough_items || threads < 4 * limits.warp {
                return shape;
            }
            threads = (threads / 2).next_multiple_of(limits.warp);
        }
    }

    /// A smaller tile, if one holds `len` items: more warps then share them. There are few sizes,
    /// since each is a kernel to compile.
    pub(super) fn for_len(self, len: usize) -> Self {
        self.with_most(len.div_ceil(self.threads as usize).next_power_of_two() as u32 | 1)
    }

    pub(super) fn with_most(self, items: u32) -> Self {
        Self { items: items.min(self.items), ..self }
    }

    pub(super) fn tile(&self) -> usize {
        (self.threads * self.items) as usize
    }

    /// `ONE_LEVEL` in sort/choose.cuh.
    pub(super) fn takes_one_level(&self, job: &Job<'_>) -> bool {
        job.order.bytes() == 1 && self.bins >= 256
    }

    /// Defines the preamble of sort/tile.cuh, and adds the pairs and the order as arguments.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>, job: &Job<'_>) {
        launch
            .constant("THREADS", self.threads)
            .constant("ITEMS", self.items)
            .constant("BLOCKS", self.blocks)
            .constant("BINS", self.bins)
            .ty("Offset", Type::Scalar(self.offset))
            .include("sort/table.cuh");
        bind_pairs(launch, "Pairs", &job.keys, &job.values);
        job.order.bind(launch);
    }
}

pub(super) fn bind_pairs(
    launch: &mut Launch<'_, '_>,
    name: &'static str,
    keys: &Table,
    values: &Table,
) {
    launch.alias(name, |launch| {
        let launch = Table::spell(launch.text("Tables<"), keys).text(", ");
        Table::spell(launch, values).text(">")
    });
}

/// At least the size of a `Splitter`: a rank if that is exact, and otherwise a key with padding.
pub(super) fn splitter_bytes(job: &Job<'_>) -> usize {
    match job.order.bytes() {
        1..=4 => 4,
        5..=8 => 8,
        _ if job.order.labels.is_some() => 16,
        _ => job.order.key.size().max(1),
    }
}

/// An upper bound on the kernels' `Shared`. The driver refuses a kernel that it falls short for.
struct SharedMemory {
    item: usize,
    vectors: usize,
    splitter: usize,
    warp: usize,
}

impl SharedMemory {
    fn of(job: &Job<'_>, warp: u32) -> Self {
        Self {
            item: job.keys.bytes() + job.values.bytes(),
            vectors: job.keys.columns().len() + job.values.columns().len(),
            splitter: splitter_bytes(job),
            warp: warp as usize,
        }
    }

    /// `STRIDE` in sort/tile.cuh.
    fn stride(&self, threads: u32) -> usize {
        (threads as usize / self.warp + 1) | 1
    }

    fn bytes(&self, shape: &Shape) -> usize {
        let (tile, bins) = (shape.tile(), shape.bins as usize);
        let warps = shape.threads as usize / self.warp;
        let pairs = tile * self.item + 16 * self.vectors;
        let words = (shape.offset.size() * tile).max(4 * bins * self.stride(shape.threads));
        let splitters = (self.splitter + 2) * bins.next_power_of_two();
        pairs + words + splitters + tile / 8 + 60 * warps + 640
    }
}
