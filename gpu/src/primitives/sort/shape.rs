//! Fits a tile to the items and to shared memory.

use upsweep_spec::driver::Limits;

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
}

impl Shape {
    /// The largest tile that fits. A block loses threads rather than give each only a few items.
    pub(super) fn of(job: &Job<'_>, tuning: &SortTuning, limits: &Limits) -> Self {
        // The system keeps a kilobyte of a processor's shared memory for each block.
        let share = limits.shared_per_processor / tuning.blocks as usize - 1024;
        let budget = share.min(limits.shared_per_block);
        let needs = SharedMemory::of(job, limits.warp);
        let mut threads = tuning.threads;
        loop {
            let bins = tuning.bins.min(2 * threads);
            // An odd count spreads a thread's neighbouring words over the banks.
            let mut shapes = (1..=tuning.items)
                .rev()
                .filter(|items| items % 2 == 1)
                .map(|items| Self { threads, items, blocks: tuning.blocks, bins });
            let smallest = Self { threads, items: 1, blocks: tuning.blocks, bins };
            let shape = shapes.find(|shape| needs.bytes(shape) <= budget).unwrap_or(smallest);
            if 2 * shape.items >= tuning.items || threads < 4 * limits.warp {
                return shape;
            }
            threads = (threads / 2).next_multiple_of(limits.warp);
        }
    }

    pub(super) fn tile(&self) -> usize {
        (self.threads * self.items) as usize
    }

    /// Defines the preamble of sort/tile.cuh, and adds the pairs and the order as arguments.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>, job: &Job<'_>) {
        launch
            .constant("THREADS", self.threads)
            .constant("ITEMS", self.items)
            .constant("BLOCKS", self.blocks)
            .constant("BINS", self.bins)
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

    fn bytes(&self, shape: &Shape) -> usize {
        let (tile, bins) = (shape.tile(), shape.bins as usize);
        let warps = shape.threads as usize / self.warp;
        let pairs = tile * self.item + 32 * self.vectors;
        let words = (4 * tile).max(2 * warps * bins).max(4 * bins);
        let splitters_or_repairs = (bins * (self.splitter + 9)).max(tile / 3);
        pairs + words + splitters_or_repairs + 28 * warps + 256
    }
}
