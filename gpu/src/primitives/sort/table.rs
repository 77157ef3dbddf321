//! The vectors that a sort moves, which the kernels see as a `Column` or a `Zip` of source.cuh.

use upsweep_spec::port::plan::{Column, SourcePlan};
use upsweep_spec::port::{Address, Result, Type};

use crate::call::Call;
use crate::constants::WIDEST_ACCESS_BYTES;
use crate::launch::Launch;
use crate::print::Token;

/// Items of one type, in one vector or with their fields spread over several.
#[derive(Clone, Debug)]
pub(super) enum Table {
    Column(Column),
    Zip(Vec<Table>),
}

impl Table {
    /// The table of `()`, which has no vector.
    pub(super) const EMPTY: Self = Self::Zip(Vec::new());

    /// The table that a target's reader reads.
    pub(super) fn of(plan: &SourcePlan) -> Self {
        match plan {
            SourcePlan::Column(column) => Self::Column(*column),
            SourcePlan::Zip(parts) => Self::Zip(parts.iter().map(Self::of).collect()),
            SourcePlan::Constant(_) => Self::EMPTY,
            _ => unreachable!("a target is vectors and tuples of them"),
        }
    }

    /// The table that a source reads, if it is one whose C++ type is that of `model`.
    pub(super) fn like(source: &SourcePlan, model: &Self) -> Option<Self> {
        match (source, model) {
            (SourcePlan::Column(column), Self::Column(model)) => {
                (item_alignment(column) >= item_alignment(model)).then_some(Self::Column(*column))
            }
            (SourcePlan::Zip(parts), Self::Zip(models)) => {
                let parts = parts.iter().zip(models).map(|(part, model)| Self::like(part, model));
                parts.collect::<Option<_>>().map(Self::Zip)
            }
            (SourcePlan::Constant(_), Self::Zip(models)) if models.is_empty() => Some(Self::EMPTY),
            _ => None,
        }
    }

    pub(super) fn of_columns(columns: &[Column]) -> Self {
        Self::Zip(columns.iter().copied().map(Self::Column).collect())
    }

    pub(super) fn source(&self) -> SourcePlan {
        match self {
            Self::Column(column) => SourcePlan::Column(*column),
            Self::Zip(parts) => SourcePlan::Zip(parts.iter().map(Self::source).collect()),
        }
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Zip(parts) => parts.iter().flat_map(Self::columns).collect(),
        }
    }

    pub(super) fn column_count(&self) -> usize {
        match self {
            Self::Column(_) => 1,
            Self::Zip(parts) => parts.iter().map(Self::column_count).sum(),
        }
    }

    /// The bytes of one item, over all its columns.
    pub(super) fn item_bytes(&self) -> usize {
        match self {
            Self::Column(column) => column.ty.size(),
            Self::Zip(parts) => parts.iter().map(Self::item_bytes).sum(),
        }
    }

    /// The bytes of one item as a single record, with its padding.
    pub(super) fn joined_bytes(&self) -> usize {
        self.joined_layout().0
    }

    /// The size and the alignment of an item, which are those of `Type`.
    fn joined_layout(&self) -> (usize, usize) {
        match self {
            Self::Column(column) => (column.ty.size(), column.ty.alignment()),
            Self::Zip(parts) => {
                let append = |(end, most): (usize, usize), (size, alignment): (usize, usize)| {
                    (end.next_multiple_of(alignment) + size.max(1), most.max(alignment))
                };
                let (end, alignment) = parts.iter().map(Self::joined_layout).fold((0, 1), append);
                (end.next_multiple_of(alignment), alignment)
            }
        }
    }

    /// An uninitialised table of the same types in scratch, for `len` items.
    pub(super) fn scratch_like(&self, call: &mut Call<'_>, len: usize) -> Result<Self> {
        Ok(match self {
            Self::Column(column) => Self::Column(scratch_column(call, column.ty, len)?),
            Self::Zip(parts) => Self::Zip(
                parts.iter().map(|part| part.scratch_like(call, len)).collect::<Result<_>>()?,
            ),
        })
    }
}

/// A table of keys and a table of values, which together are `Pairs` in the kernels.
pub(super) type Pairs<'a> = [&'a Table; 2];

/// Binds `pairs` to the field `name`, with the C++ type of `model`. The two differ for the
/// alternate buffer, which may be better aligned than the primary one but must have the same type.
pub(super) fn bind_pairs(
    launch: &mut Launch<'_, '_>,
    name: &'static str,
    pairs: Pairs<'_>,
    model: Pairs<'_>,
) {
    launch.argument(name, |launch| {
        spell(launch.text("Zip<"), pairs[0], model[0]);
        spell(launch.text(", "), pairs[1], model[1]).text(">")
    });
}

/// Unlike a source's column, this one claims only the alignment that all of its items have. A slice
/// of a vector thus gets the same kernel as the whole.
fn spell<'l, 'c, 'a>(
    launch: &'l mut Launch<'c, 'a>,
    table: &Table,
    model: &Table,
) -> &'l mut Launch<'c, 'a> {
    match (table, model) {
        (Table::Column(column), Table::Column(model)) => {
            launch.text("Column<").push(Token::Type(column.ty)).text(", ");
            launch.push(Token::Number(item_alignment(model))).word(column.address);
        }
        (Table::Zip(parts), _) if parts.is_empty() => {
            launch.empty("Zip<");
        }
        (Table::Zip(parts), Table::Zip(models)) => {
            for (index, (part, model)) in parts.iter().zip(models).enumerate() {
                spell(launch.text(if index == 0 { "Zip<" } else { ", " }), part, model);
            }
        }
        _ => unreachable!("a table has the form of its model"),
    }
    launch.text(">")
}

pub(super) fn scratch_column(call: &mut Call<'_>, ty: Type, len: usize) -> Result<Column> {
    Ok(Column { ty, address: call.scratch(ty.size() * len)? })
}

/// The widest access that every item of the column is aligned for.
pub(super) fn item_alignment(column: &Column) -> u32 {
    let sizes = (column.ty.size() | WIDEST_ACCESS_BYTES) as Address;
    1 << (column.address | sizes).trailing_zeros()
}
