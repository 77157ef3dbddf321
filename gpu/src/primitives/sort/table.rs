//! The host's side of sort/table.cuh.

use upsweep_spec::plan::{Column, SourcePlan};
use upsweep_spec::{Result, Type};

use crate::call::Call;
use crate::launch::Launch;
use crate::print::Token;

/// The vectors that hold items of one type.
#[derive(Clone, Debug)]
pub(super) enum Table {
    Column(Column),
    Fields(Vec<Table>),
}

impl Table {
    /// The table that a target's reader reads.
    pub(super) fn of(plan: &SourcePlan) -> Self {
        match plan {
            SourcePlan::Column(column) => Self::Column(*column),
            SourcePlan::Zip(fields) => Self::Fields(fields.iter().map(Self::of).collect()),
            // The empty tuple has no vector.
            SourcePlan::Constant(_) => Self::Fields(Vec::new()),
            _ => unreachable!("a target is vectors and tuples of them"),
        }
    }

    pub(super) fn source(&self) -> SourcePlan {
        match self {
            Self::Column(column) => SourcePlan::Column(*column),
            Self::Fields(fields) => SourcePlan::Zip(fields.iter().map(Self::source).collect()),
        }
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Fields(fields) => fields.iter().flat_map(Self::columns).collect(),
        }
    }

    /// The bytes of one item, over all its vectors.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Column(column) => column.ty.size(),
            Self::Fields(fields) => fields.iter().map(Self::bytes).sum(),
        }
    }

    /// A table of the same types in scratch, for `len` items.
    pub(super) fn spare(&self, call: &mut Call<'_>, len: usize) -> Result<Self> {
        Ok(match self {
            Self::Column(column) => Self::Column(scratch_column(call, column.ty, len)?),
            Self::Fields(fields) => {
                Self::Fields(fields.iter().map(|f| f.spare(call, len)).collect::<Result<_>>()?)
            }
        })
    }

    /// Spells the table's type, and adds it as an argument.
    pub(super) fn spell<'l, 'c, 'a>(
        launch: &'l mut Launch<'c, 'a>,
        table: &Self,
    ) -> &'l mut Launch<'c, 'a> {
        match table {
            Self::Column(column) => launch
                .text("Table<")
                .push(Token::Type(column.ty))
                .text(", ")
                .push(Token::Number(piece_bytes(column)))
                .word(column.address),
            Self::Fields(fields) if fields.is_empty() => launch.empty("Tables<"),
            Self::Fields(fields) => launch.text("Tables<").spell_each(fields, Self::spell),
        }
        .text(">")
    }
}

pub(super) fn scratch_column(call: &mut Call<'_>, ty: Type, len: usize) -> Result<Column> {
    Ok(Column { ty, address: call.scratch(ty.size() * len)? })
}

/// The widest access, up to 16 bytes, that every element of the column is aligned for.
pub(super) fn piece_bytes(column: &Column) -> u32 {
    1 << (column.ty.size() as u64 | column.address | 16).trailing_zeros()
}
