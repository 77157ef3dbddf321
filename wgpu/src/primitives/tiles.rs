//! The levels of a reduction or a scan, as `shaders/primitives/tiles.wgsl` describes them.

use upsweep_spec::port::Result;

use super::odd_at_most;
use crate::call::Call;
use crate::device::{LEAST_WORKGROUP_BYTES, MOST_THREADS};
use crate::launch::{Bound, Launch};
use crate::program::{Form, Word};

/// The kernels of a primitive, and the levels of totals above its items.
pub(super) struct Levels {
    kernels: Bound,
    tile: usize,
    /// The length of each level, and where it starts in the scratch. The items come first.
    levels: Vec<(usize, usize)>,
    level: Word,
    start: Word,
    next_start: Word,
    is_top: Word,
}

impl Levels {
    /// Finishes a launch for at most `len` items, whose totals take the room of this form.
    pub(super) fn new(
        call: &mut Call<'_>,
        mut launch: Launch,
        total: &Form,
        len: usize,
    ) -> Result<Self> {
        // Workgroup memory holds a tile, and one more total for each thread.
        let room = LEAST_WORKGROUP_BYTES / total.size();
        let threads = MOST_THREADS.min(1 << (room / 2).ilog2());
        let items = odd_at_most((room / threads - 1).min(call.context.limits.items_per_thread));
        let tile = threads * items;

        let (mut levels, mut totals) = (vec![(len, 0)], 0);
        while let Some(&(below, _)) = levels.last().filter(|(below, _)| *below > tile) {
            levels.push((below.div_ceil(tile), totals));
            totals += below.div_ceil(tile);
        }
        launch.constant("THREADS", threads).constant("ITEMS", items);
        launch.constant("EMITS_NEIGHBOURS", launch.binder.shares_words());
        launch.scratch("totals", "Total", call.scratch(totals.max(1) * total.size())?);
        let [level, start, next_start, is_top] =
            ["level", "level_start", "next_level_start", "is_top"].map(|name| launch.word(name, 0));
        Ok(Self { kernels: launch.bind(call)?, tile, levels, level, start, next_start, is_top })
    }

    pub(super) fn reduce(mut self, call: &mut Call<'_>) -> Result<()> {
        (0..self.levels.len())
            .try_for_each(|level| self.run(call, level, ["reduce_items", "reduce_totals"]))
    }

    pub(super) fn scan(mut self, call: &mut Call<'_>) -> Result<()> {
        let top = self.levels.len() - 1;
        (0..top).try_for_each(|level| self.run(call, level, ["reduce_items", "reduce_totals"]))?;
        (0..=top).rev().try_for_each(|level| self.run(call, level, ["scan_items", "scan_totals"]))
    }

    fn run(
        &mut self,
        call: &mut Call<'_>,
        level: usize,
        [on_items, on_totals]: [&'static str; 2],
    ) -> Result<()> {
        let ((len, start), next) = (self.levels[level], self.levels.get(level + 1));
        self.kernels
            .set(self.level, level)
            .set(self.start, start)
            .set(self.next_start, next.map_or(0, |&(_, start)| start))
            .set(self.is_top, next.is_none().into())
            .run(call, if level == 0 { on_items } else { on_totals }, len.div_ceil(self.tile))
    }
}
