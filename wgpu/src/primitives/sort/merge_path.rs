//! The host side of `shaders/primitives/merge_path.wgsl`, on which both merge sorts are built.

use upsweep_spec::port::plan::{Column, FuncPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Address, Input, Result};

use crate::call::Call;
use crate::device::{LEAST_WORKGROUP_BYTES, MOST_THREADS};
use crate::launch::{Binder, Launch};
use crate::primitives::{WORD_BYTES, odd_at_most};
use crate::program::{File, Form, Part, Source, wgsl};

/// A wider entry is sorted by reference.
pub(super) const MOST_ENTRY_BYTES: usize = 32;

const MOST_ITEMS: usize = 11;

/// The size of the shader's `Piece`.
const PIECE_WORDS: usize = 5;

/// There is a flag, and a counter for each pass of the longest sort.
const COUNTERS: usize = 1 + super::MOST_ROWS.ilog2() as usize;

/// The fields of an entry. The first is the key.
pub(super) type BindFields<'a> = &'a dyn Fn(&mut Binder) -> Vec<Source>;

pub(super) fn form_of(fields: BindFields<'_>) -> Form {
    Source::Zip(fields(&mut Binder::default())).form()
}

/// Whether entries are narrow, and refer to nothing that the output could overwrite.
pub(super) fn is_self_contained(entry: &Form) -> bool {
    entry.size() <= MOST_ENTRY_BYTES && *entry == entry.loaded()
}

/// Keys and the columns of their values, as entries that are sorted in place.
pub(super) struct Rows(Vec<SourcePlan>);

impl Rows {
    pub(super) fn new(keys: &Input, values: &[Column]) -> Self {
        let values = values.iter().copied().map(SourcePlan::Column);
        Self([keys.plan.clone()].into_iter().chain(values).collect())
    }

    pub(super) fn bind(&self, binder: &mut Binder) -> Vec<Source> {
        self.0.iter().map(|plan| binder.source(plan)).collect()
    }

    pub(super) fn sink(&self) -> SinkPlan {
        SinkPlan::Unzip(self.0.iter().map(sink_of).collect())
    }
}

/// The sink that writes the places of a target.
fn sink_of(target: &SourcePlan) -> SinkPlan {
    match target {
        SourcePlan::Column(column) => SinkPlan::Column(*column),
        SourcePlan::Zip(fields) => SinkPlan::Unzip(fields.iter().map(sink_of).collect()),
        _ => SinkPlan::Discard,
    }
}

/// What all the merges of one call share.
pub(super) struct Merges<'a> {
    /// The most entries that there are.
    pub(super) len: usize,
    pub(super) tile: usize,
    less: FuncPlan,
    output: &'a SinkPlan,
    splits: Address,
}

impl<'a> Merges<'a> {
    /// The caller's own kernels keep `thread_words` of workgroup memory for each thread.
    pub(super) fn new(
        call: &mut Call<'_>,
        entry: &Form,
        len: usize,
        less: FuncPlan,
        output: &'a SinkPlan,
        thread_words: usize,
    ) -> Result<Self> {
        // Each thread also has a split, and a word that leaves room for the tile's flag.
        let room = LEAST_WORKGROUP_BYTES / MOST_THREADS - (thread_words + 2) * WORD_BYTES;
        let items = (room / entry.size()).min(MOST_ITEMS).min(call.context.limits.items_per_thread);
        let tile = MOST_THREADS * odd_at_most(items);
        let splits = call.scratch((COUNTERS + len.div_ceil(tile) * PIECE_WORDS) * WORD_BYTES)?;
        Ok(Self { len, tile, less, output, splits })
    }

    pub(super) fn tiles(&self) -> usize {
        self.len.div_ceil(self.tile)
    }

    /// How many workgroups find the pieces of all the tiles.
    pub(super) fn splitting_workgroups(&self) -> usize {
        self.tiles().div_ceil(MOST_THREADS - 1)
    }

    /// A launch of the kernels in `file`, on as many entries as `rows` has items.
    pub(super) fn launch(&self, file: File, rows: &Input, fields: BindFields<'_>) -> Launch {
        let mut launch = Launch::new(&[wgsl!("primitives/merge_path"), file]);
        let fields = fields(&mut launch.binder);
        let (key, entries) = (fields[0].form(), Source::Zip(fields));
        let entry = entries.form();
        launch.part("input", Part::Source(entries)).length("input_len", rows);
        launch.function("is_less", &self.less, &[&key, &key]).sink("output", self.output, &entry);
        launch
            .part("Input", Part::Alias(entry))
            .constant("THREADS", MOST_THREADS)
            .constant("ITEMS", self.tile / MOST_THREADS)
            .constant("COUNTERS", COUNTERS)
            .constant("PIECE_WORDS", PIECE_WORDS);
        launch.scratch("splits", "atomic<u32>", self.splits);
        launch
    }
}
