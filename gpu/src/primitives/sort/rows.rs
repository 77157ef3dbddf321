//! The host's side of sort/wide/rows.cuh and sort/wide/cycle_leader.cuh, which move wide elements
//! to their sorted places. A row is one element of a vector.

use upsweep_spec::port::plan::{Column, SourcePlan};
use upsweep_spec::port::{Address, Result, Type};

use super::table::{Table, item_alignment};
use crate::call::Call;
use crate::constants::CYCLE_GROUP_ROWS;
use crate::launch::Launch;
use crate::print::Token;

/// The widest row that several vectors are joined into. A thread holds one in its registers.
const MAX_JOINED_BYTES: usize = 256;
/// The widest element that is joined with others. A wider one fills a sector by itself.
const MAX_JOINED_FIELD_BYTES: usize = 16;

/// The kernels' enum of this name, which explains each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Movement {
    Sorted,
    Gathered,
    InPlace,
}

/// `Rows` or `JoinedRows` in the kernels.
enum Vector {
    Alone { column: Column, scratch: Address, movement: Movement },
    Joined { source: SourcePlan, scratch: Address, row_bytes: usize },
}

/// The vectors of one sort, and the row indices that say where each of their rows belongs.
pub(super) struct Rows {
    vectors: Vec<Vector>,
    indices: Option<Column>,
    len: usize,
    /// Null unless some vector is permuted in place.
    walk_starts: Address,
    seed: u64,
}

impl Rows {
    pub(super) fn new(call: &Call<'_>, indices: Option<Column>, len: usize) -> Self {
        Self { vectors: Vec::new(), indices, len, walk_starts: 0, seed: call.gpu.next_seed() }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// There are none if no vector is to be permuted.
    pub(super) fn indices(&self) -> Option<Column> {
        self.indices
    }

    pub(super) fn can_join(item: Type) -> bool {
        item.size() <= MAX_JOINED_BYTES
    }

    /// Adds a source whose items are saved whole, and returns where they will be.
    pub(super) fn add_joined(
        &mut self,
        call: &mut Call<'_>,
        source: &SourcePlan,
        row_bytes: usize,
    ) -> Result<Address> {
        let scratch = call.scratch(row_bytes * self.len)?;
        self.vectors.push(Vector::Joined { source: source.clone(), scratch, row_bytes });
        Ok(scratch)
    }

    /// Adds narrow vectors, and returns the copy of them that is to be sorted with the indices.
    pub(super) fn add_sorted(&mut self, call: &mut Call<'_>, table: &Table) -> Result<Table> {
        let copy = table.scratch_like(call, self.len)?;
        for (column, copy) in table.columns().into_iter().zip(copy.columns()) {
            let (scratch, movement) = (copy.address, Movement::Sorted);
            self.vectors.push(Vector::Alone { column, scratch, movement });
        }
        Ok(copy)
    }

    /// Adds vectors that are permuted by the sorted indices. If it joins them, it returns where
    /// their rows will be.
    pub(super) fn add_permuted(
        &mut self,
        call: &mut Call<'_>,
        table: &Table,
    ) -> Result<Option<Address>> {
        let (columns, row_bytes) = (table.columns(), table.joined_bytes());
        let are_narrow = columns.iter().all(|column| column.ty.size() <= MAX_JOINED_FIELD_BYTES);
        if columns.len() > 1 && are_narrow && row_bytes <= MAX_JOINED_BYTES {
            return self.add_joined(call, &table.source(), row_bytes).map(Some);
        }

        let tuning = &call.tuning().sort;
        let groups = self.len.div_ceil(CYCLE_GROUP_ROWS);
        for column in columns {
            let bytes = column.ty.size();
            let in_place = bytes >= tuning.walked_row && bytes * self.len >= tuning.walked_bytes;
            if in_place && !self.any_in_place() {
                self.walk_starts = call.scratch(groups * size_of::<u16>())?;
            }
            let (movement, saved_rows) =
                if in_place { (Movement::InPlace, groups) } else { (Movement::Gathered, self.len) };
            let scratch = call.scratch(bytes * saved_rows)?;
            self.vectors.push(Vector::Alone { column, scratch, movement });
        }
        Ok(None)
    }

    /// Starts to bind a kernel that moves the vectors, with its fields `vectors`, `cycles` and
    /// `tile_rows`. Returns it with the number of tiles.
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
        launch.number("tile_rows", tile_rows).include("sort/wide/rows.cuh");
        launch.argument("vectors", |launch| {
            if self.vectors.is_empty() {
                return launch.empty("VectorList<>");
            }
            launch.text("VectorList<").spell_each(&self.vectors, Vector::spell).text(">")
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
        let indices = self.indices.expect("rows that are permuted have indices");
        let bind_indices = |launch: &mut Launch<'_, '_>| {
            launch.ty("RowIndex", indices.ty).pointer("indices", indices.address);
        };
        if self.any_in_place() {
            let blocks = self.len.div_ceil(tuning.row_threads as usize);
            let mut launch = self.kernel(call, "sort_walk_starts");
            bind_indices(&mut launch);
            // SAFETY: the kernel reads indices below the length, and writes a mask for each group.
            unsafe { launch.run(blocks)? };
        }
        let (mut launch, tiles) = self.moving_kernel(call, "sort_gather");
        bind_indices(&mut launch);
        launch.constant("WALK_BYTES", tuning.walk_bytes);
        // Walks differ in length, and even out only if each thread takes many.
        // SAFETY: the kernel touches only rows below the length, and the saved rows of their
        // groups.
        unsafe { launch.run_with(|resident| if self.any_in_place() { resident } else { tiles }) }
    }

    fn any_in_place(&self) -> bool {
        self.vectors
            .iter()
            .any(|it| matches!(it, Vector::Alone { movement: Movement::InPlace, .. }))
    }

    /// Starts to bind a kernel with the field `cycles`.
    fn kernel<'c, 'a>(&self, call: &'c mut Call<'a>, name: &'static str) -> Launch<'c, 'a> {
        let threads = call.tuning().sort.row_threads;
        let mut launch = call.kernel(name);
        launch
            .constant("THREADS", threads)
            .pointer("cycles.walk_starts", self.walk_starts)
            .number("cycles.len", self.len)
            .number("cycles.seed", self.seed);
        launch
    }
}

impl Vector {
    /// The mean, over all rows, of the bytes that go to scratch.
    fn copied_bytes_per_row(&self) -> usize {
        match *self {
            Self::Alone { column, movement: Movement::InPlace, .. } => {
                column.ty.size() / CYCLE_GROUP_ROWS
            }
            Self::Alone { column, .. } => column.ty.size(),
            Self::Joined { row_bytes, .. } => row_bytes,
        }
    }

    fn spell<'l, 'c, 'a>(launch: &'l mut Launch<'c, 'a>, vector: &Self) -> &'l mut Launch<'c, 'a> {
        match vector {
            Self::Alone { column, scratch, movement } => {
                launch.text("Rows<").push(Token::Number(column.ty.size() as u32));
                launch.text(", ").push(Token::Number(item_alignment(column)));
                launch.word(column.address).word(*scratch).text(match movement {
                    Movement::Sorted => ", Movement::Sorted>",
                    Movement::Gathered => ", Movement::Gathered>",
                    Movement::InPlace => ", Movement::InPlace>",
                })
            }
            Self::Joined { source, scratch, .. } => {
                launch.text("JoinedRows<").spell_source(source).word(*scratch).text(">")
            }
        }
    }
}
