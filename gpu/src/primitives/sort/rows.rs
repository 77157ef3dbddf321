//! The host's side of sort/rows.cuh and sort/cycle_leader.cuh, which move wide elements to their
//! sorted places. A row is one element of a vector.

use upsweep_spec::port::plan::Column;
use upsweep_spec::port::{Address, Result};

use super::table::{Table, item_alignment};
use crate::call::Call;
use crate::constants::CYCLE_GROUP_ROWS;
use crate::launch::Launch;
use crate::print::Token;

/// The kernels' enum of this name, which explains each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Movement {
    Sorted,
    Gathered,
    InPlace,
}

struct Vector {
    column: Column,
    scratch: Address,
    movement: Movement,
}

/// The vectors of one sort, and the row indices that say where each of their rows belongs.
pub(super) struct Rows {
    vectors: Vec<Vector>,
    indices: Column,
    len: usize,
    /// Null unless some vector is permuted in place.
    walk_starts: Address,
    seed: u64,
}

impl Rows {
    pub(super) fn new(call: &Call<'_>, indices: Column, len: usize) -> Self {
        Self { vectors: Vec::new(), indices, len, walk_starts: 0, seed: call.gpu.next_seed() }
    }

    /// Adds narrow vectors, and returns the copy of them that is to be sorted with the indices.
    pub(super) fn add_sorted(&mut self, call: &mut Call<'_>, table: &Table) -> Result<Table> {
        let copy = table.scratch_like(call, self.len)?;
        for (column, copy) in table.columns().into_iter().zip(copy.columns()) {
            self.vectors.push(Vector { column, scratch: copy.address, movement: Movement::Sorted });
        }
        Ok(copy)
    }

    /// Adds vectors that are permuted by the sorted indices.
    pub(super) fn add_permuted(&mut self, call: &mut Call<'_>, table: &Table) -> Result<()> {
        let tuning = &call.tuning().sort;
        let groups = self.len.div_ceil(CYCLE_GROUP_ROWS);
        for column in table.columns() {
            let bytes = column.ty.size();
            let in_place = bytes >= tuning.walked_row && bytes * self.len >= tuning.walked_bytes;
            if in_place && !self.any_in_place() {
                self.walk_starts = call.scratch(groups * size_of::<u16>())?;
            }
            let (movement, saved_rows) =
                if in_place { (Movement::InPlace, groups) } else { (Movement::Gathered, self.len) };
            let scratch = call.scratch(bytes * saved_rows)?;
            self.vectors.push(Vector { column, scratch, movement });
        }
        Ok(())
    }

    /// Starts to bind a kernel that moves the vectors, with its fields `vectors`, `cycles`,
    /// `indices` and `tile_rows`. Returns it with the number of tiles.
    pub(super) fn moving_kernel<'c, 'a>(
        &self,
        call: &'c mut Call<'a>,
        name: &'static str,
    ) -> (Launch<'c, 'a>, usize) {
        // A tile copies a fixed number of bytes of the widest vector, or fewer if that would leave
        // multiprocessors idle.
        let widest = self.vectors.iter().map(Vector::copied_bytes_per_row).fold(1, usize::max);
        let even_share = self.len.div_ceil(call.limits().multiprocessors as usize);
        let tile_rows = (call.tuning().sort.row_bytes / widest).min(even_share).max(1);

        let mut launch = self.kernel(call, name);
        launch.number("tile_rows", tile_rows).include("sort/rows.cuh");
        launch.argument("vectors", |launch| {
            launch.text("Record<").spell_each(&self.vectors, Vector::spell).text(">")
        });
        (launch, self.len.div_ceil(tile_rows))
    }

    /// Puts every vector in the order of the indices.
    ///
    /// # Safety
    ///
    /// device/sort_prefixes.cuh has saved the vectors, and the indices are a permutation.
    pub(super) unsafe fn permute(&self, call: &mut Call<'_>) -> Result<()> {
        let tuning = &call.tuning().sort;
        if self.any_in_place() {
            let blocks = self.len.div_ceil(tuning.row_threads as usize);
            // SAFETY: the kernel reads indices below the length, and writes a mask for each group.
            unsafe { self.kernel(call, "sort_walk_starts").run(blocks)? };
        }
        let (mut launch, tiles) = self.moving_kernel(call, "sort_gather");
        launch.constant("WALK_BYTES", tuning.walk_bytes);
        // Walks differ in length, and even out only if each thread takes many.
        // SAFETY: the kernel touches only rows below the length, and the saved rows of their
        // groups.
        unsafe { launch.run_with(|resident| if self.any_in_place() { resident } else { tiles }) }
    }

    fn any_in_place(&self) -> bool {
        self.vectors.iter().any(|vector| vector.movement == Movement::InPlace)
    }

    /// Starts to bind a kernel with the fields `cycles` and `indices`.
    fn kernel<'c, 'a>(&self, call: &'c mut Call<'a>, name: &'static str) -> Launch<'c, 'a> {
        let threads = call.tuning().sort.row_threads;
        let mut launch = call.kernel(name);
        launch
            .constant("THREADS", threads)
            .ty("RowIndex", self.indices.ty)
            .pointer("indices", self.indices.address)
            .pointer("cycles.walk_starts", self.walk_starts)
            .number("cycles.len", self.len)
            .number("cycles.seed", self.seed);
        launch
    }
}

impl Vector {
    /// The mean, over all rows, of the bytes that go to scratch.
    fn copied_bytes_per_row(&self) -> usize {
        match self.movement {
            Movement::Sorted | Movement::Gathered => self.column.ty.size(),
            Movement::InPlace => self.column.ty.size() / CYCLE_GROUP_ROWS,
        }
    }

    fn spell<'l, 'c, 'a>(launch: &'l mut Launch<'c, 'a>, vector: &Self) -> &'l mut Launch<'c, 'a> {
        launch.text("Rows<").push(Token::Number(vector.column.ty.size() as u32));
        launch.text(", ").push(Token::Number(item_alignment(&vector.column)));
        launch.word(vector.column.address).word(vector.scratch).text(match vector.movement {
            Movement::Sorted => ", Movement::Sorted>",
            Movement::Gathered => ", Movement::Gathered>",
            Movement::InPlace => ", Movement::InPlace>",
        })
    }
}
