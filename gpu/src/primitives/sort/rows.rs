//! The host's side of sort/rows.cuh and sort/cycles.cuh: how wide elements get to their places.

use upsweep_spec::plan::Column;
use upsweep_spec::{Address, Result};

use super::Table;
use super::table::piece_bytes;
use crate::call::Call;
use crate::launch::Launch;
use crate::print::Token;

/// `Cycles::GROUP`.
const GROUP: usize = 16;

/// `Way` in the kernels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Sorted,
    Gathered,
    Walked,
}

struct Vector {
    home: Column,
    aside: Address,
    way: Way,
}

/// The vectors of one sort, and the position that each of their rows comes from.
pub(super) struct Rows {
    vectors: Vec<Vector>,
    positions: Column,
    len: usize,
    /// The starts and the seed of `Cycles`.
    starts: Address,
    seed: u64,
}

impl Rows {
    pub(super) fn new(call: &Call<'_>, positions: Column, len: usize) -> Self {
        Self { vectors: Vec::new(), positions, len, starts: 0, seed: call.gpu.next_seed() }
    }

    /// Adds vectors that are sorted with the labels, and returns the copy to sort.
    pub(super) fn sorted(&mut self, call: &mut Call<'_>, table: &Table) -> Result<Table> {
        let copy = table.spare(call, self.len)?;
        for (home, aside) in table.columns().into_iter().zip(copy.columns()) {
            self.vectors.push(Vector { home, aside: aside.address, way: Way::Sorted });
        }
        Ok(copy)
    }

    /// Adds vectors that follow the positions.
    pub(super) fn permuted(&mut self, call: &mut Call<'_>, table: &Table) -> Result<()> {
        let (tuning, groups) = (&call.tuning().sort, self.len.div_ceil(GROUP));
        for home in table.columns() {
            let bytes = home.ty.size();
            let walked = bytes >= tuning.walked_row && bytes * self.len >= tuning.walked_bytes;
            if walked && !self.has_walks() {
                self.starts = call.scratch(groups * size_of::<u16>())?;
            }
            let (way, rows) =
                if walked { (Way::Walked, groups) } else { (Way::Gathered, self.len) };
            self.vectors.push(Vector { home, aside: call.scratch(bytes * rows)?, way });
        }
        Ok(())
    }

    /// Starts to bind a kernel with `Vectors`, `Cycles`, the positions and the rows in a run. Returns
    /// it with the number of runs.
    pub(super) fn kernel<'c, 'a>(
        &self,
        call: &'c mut Call<'a>,
        name: &'static str,
    ) -> (Launch<'c, 'a>, usize) {
        // A run has a fixed amount of the widest copy, or less where that leaves multiprocessors idle.
        let copied = |vector: &Vector| {
            vector.home.ty.size() / if vector.way == Way::Walked { GROUP } else { 1 }
        };
        let widest = self.vectors.iter().map(copied).fold(1, usize::max);
        let share = self.len.div_ceil(call.limits().multiprocessors as usize);
        let rows = (call.tuning().sort.row_bytes / widest).min(share).max(1);

        let mut launch = self.start(call, name);
        launch.include("sort/rows.cuh").alias("Vectors", |launch| {
            launch.text("Record<").spell_each(&self.vectors, Vector::spell).text(">")
        });
        self.add_cycles(&mut launch).word(rows as u64);
        (launch, self.len.div_ceil(rows))
    }

    /// Puts every vector in order.
    ///
    /// # Safety
    ///
    /// The vectors have been put aside, and the positions are a permutation.
    pub(super) unsafe fn gather(&self, call: &mut Call<'_>) -> Result<()> {
        // SAFETY: both kernels touch only rows below the length, or their groups.
        unsafe {
            if self.has_walks() {
                let blocks = self.len.div_ceil(call.tuning().sort.row_threads as usize);
                self.add_cycles(&mut self.start(call, "sort_starts")).run(blocks)?;
            }
            let (mut launch, runs) = self.kernel(call, "sort_gather");
            launch.run_with(|resident| if self.has_walks() { resident } else { runs })
        }
    }

    fn has_walks(&self) -> bool {
        self.vectors.iter().any(|vector| vector.way == Way::Walked)
    }

    fn start<'c, 'a>(&self, call: &'c mut Call<'a>, name: &'static str) -> Launch<'c, 'a> {
        let tuning = &call.tuning().sort;
        let mut launch = call.kernel(name);
        launch.constant("THREADS", tuning.row_threads).constant("WALK_BYTES", tuning.walk_bytes);
        launch.ty("Position", self.positions.ty);
        launch
    }

    fn add_cycles<'l, 'c, 'a>(&self, launch: &'l mut Launch<'c, 'a>) -> &'l mut Launch<'c, 'a> {
        launch.word(self.starts).word(self.len as u64).word(self.seed).word(self.positions.address)
    }
}

impl Vector {
    fn spell<'l, 'c, 'a>(launch: &'l mut Launch<'c, 'a>, vector: &Self) -> &'l mut Launch<'c, 'a> {
        launch.text("Rows<").push(Token::Number(vector.home.ty.size() as u32));
        launch.text(", ").push(Token::Number(piece_bytes(&vector.home)));
        launch.word(vector.home.address).word(vector.aside).text(match vector.way {
            Way::Sorted => ", SORTED>",
            Way::Gathered => ", GATHERED>",
            Way::Walked => ", WALKED>",
        })
    }
}
