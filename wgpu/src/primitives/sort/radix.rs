//! The host side of `shaders/primitives/radix_sort.wgsl`.

use upsweep_spec::port::plan::{Column, SourcePlan, Value};
use upsweep_spec::port::{Input, Result, Scalar};

use super::key::Key;
use super::{POSITION, widened};
use crate::call::Call;
use crate::device::MOST_THREADS;
use crate::device::limits::Limits;
use crate::launch::Launch;
use crate::primitives::WORD_BYTES;
use crate::primitives::bytes::unit_of;
use crate::primitives::each::Visits;
use crate::program::{Access, Part, wgsl};

const DIGIT_BITS: usize = 8;
const DIGITS: usize = 1 << DIGIT_BITS;

/// The workgroup memory of the kernel that scatters.
const WORKGROUP_BYTES: usize = 19 << 10;

/// The rows are divided into at most this many shares, one for each workgroup.
const MOST_SHARES: usize = 8192;

/// This many workgroups fill a large GPU. Past it, each takes at least two tiles, which halves the
/// counts.
const FILLING_SHARES: usize = 1024;

/// With wider rows than this, it is quicker to sort positions and gather.
const MOST_ROW_WORDS: usize = 6;

const MOST_KEY_WORDS: usize = 4;

/// What a word of a key holds. The shader has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer = 0,
    WholeF32 = 1,
    LowOfF64 = 2,
    HighOfF64 = 3,
}

/// One word of a key, as the kernels take it.
#[derive(Clone, Copy)]
struct KeyWord {
    /// Its place among the words of a row.
    place: usize,
    kind: Kind,
    /// The bits to flip, after which it sorts as an unsigned number.
    flip: u32,
}

/// Whether a device can sort this many columns. Each has a copy in scratch, and the kernels have up
/// to four more buffers.
pub(super) fn fits(limits: &Limits, columns: usize) -> bool {
    limits.workgroup_bytes >= WORKGROUP_BYTES && 2 * columns + 4 <= limits.vectors_per_kernel
}

/// Returns `None`, having done nothing, unless each column is a few whole words or one narrow
/// scalar, and each number of the key is an integer, an `f32` or an `f64` with words of its own.
pub(super) fn sort_rows(
    call: &mut Call<'_>,
    keys: &Input,
    columns: &[Column],
    key: &Key<'_>,
) -> Result<Option<()>> {
    let is_in_words = |column: &Column| {
        column.ty.size() > 0
            && unit_of(&[column.address, column.ty.size() as u64]).size() == WORD_BYTES
    };
    let Some(key_words) = words_in_row(key) else { return Ok(None) };
    if key_words.len() != row_words(&keys.plan.columns())
        || !columns.iter().all(|column| is_in_words(column) || widened::is_narrow(column))
        || row_words(columns) > MOST_ROW_WORDS
        || !fits(&call.context.limits, columns.len())
    {
        return Ok(None);
    }
    widened::change(call, keys, columns, &|call, columns| {
        run(call, keys, columns, &key_words, key.bits())
    })
    .map(Some)
}

fn row_words(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.ty.size().div_ceil(WORD_BYTES)).sum()
}

/// The words of a key whose numbers lie end to end in a row, with each narrow one in a word.
fn words_in_row(key: &Key<'_>) -> Option<Vec<KeyWord>> {
    let mut key_words = Vec::new();
    for &(scalar, is_reversed) in &key.numbers {
        let kinds = match scalar {
            Scalar::F16 | Scalar::Bf16 => return None,
            Scalar::F32 => vec![Kind::WholeF32],
            Scalar::F64 => vec![Kind::LowOfF64, Kind::HighOfF64],
            _ => vec![Kind::Integer; scalar.size().div_ceil(WORD_BYTES)],
        };
        let (start, flip) = (key_words.len(), if is_reversed { u32::MAX } else { 0 });
        let word = |(word, kind)| KeyWord { place: start + word, kind, flip };
        key_words.extend(kinds.into_iter().enumerate().rev().map(word));
        let sign_bit = 8 * scalar.size().min(WORD_BYTES) - 1;
        key_words[start].flip ^= u32::from(scalar.is_signed_integer()) << sign_bit;
    }
    (!key.is_computed && key_words.len() <= MOST_KEY_WORDS).then_some(key_words)
}

pub(super) fn positions(call: &mut Call<'_>, keys: &Input, key: &Key<'_>) -> Result<Column> {
    let words = key.words();
    let columns =
        (0..=words).map(|_| call.column(POSITION, keys.len)).collect::<Result<Vec<_>>>()?;

    let mut visits = Visits::new(wgsl!("primitives/radix_keys"), 1, 1);
    let launch = &mut visits.launch;
    let (form, bound_key) = (launch.input(keys), key.bind(&mut launch.binder));
    launch.part("radix_key", Part::RadixKey(bound_key, form)).constant("KEY_WORDS", words);
    bind_rows(launch, &columns, Access::Write);
    visits.run(call, keys.len)?;

    let word =
        |place| KeyWord { place, kind: Kind::Integer, flip: (key.flips() >> (32 * place)) as u32 };
    run(call, keys, &columns, &Vec::from_iter((0..words).rev().map(word)), key.bits())?;
    Ok(columns[words])
}

fn bind_rows(launch: &mut Launch, columns: &[Column], access: Access) {
    let columns = columns.iter().map(|&column| launch.binder.column(column, access)).collect();
    match access {
        Access::Read => launch.part("load_row_word", Part::LoadRowWord(columns)),
        _ => launch.part("store_row_word", Part::StoreRowWord(columns)),
    };
}

/// Sorts as many rows of `columns` as `rows` has items, by a key of at most `bits` bits.
fn run(
    call: &mut Call<'_>,
    rows: &Input,
    columns: &[Column],
    key_words: &[KeyWord],
    bits: usize,
) -> Result<()> {
    let alternates = columns
        .iter()
        .map(|column| call.column(column.ty, rows.len))
        .collect::<Result<Vec<_>>>()?;
    let items = call.context.limits.items_per_thread;
    let tiles = rows.len.div_ceil(MOST_THREADS * items);
    let least_tiles = if tiles > FILLING_SHARES { 2 } else { 1 };
    let shares = tiles.div_ceil(tiles.div_ceil(MOST_SHARES).max(least_tiles));
    let passes = bits / DIGIT_BITS;
    let counts = call.scratch(DIGITS * shares * WORD_BYTES)?;
    let schedule = call.scratch((2 + 8 * key_words.len() + DIGITS) * WORD_BYTES)?;

    let mut table = [[0; 2]; MOST_KEY_WORDS];
    for (entry, word) in table.iter_mut().zip(key_words) {
        *entry = [4 * word.place as u32 + word.kind as u32, word.flip];
    }
    let has = |kind| key_words.iter().any(|word| word.kind == kind);
    let mut direction = |from, to| {
        let mut launch = Launch::new(&[wgsl!("primitives/radix_sort")]);
        let pass_number = launch.word("pass_number", 0);
        launch
            .constant("ITEMS", items)
            .constant("ROW_WORDS", row_words(columns))
            .constant("KEY_WORDS", key_words.len());
        launch.constant("HAS_F32", has(Kind::WholeF32)).constant("HAS_F64", has(Kind::LowOfF64));
        launch.length("input_len", rows).word("shares", shares);
        launch.source("key_words", &SourcePlan::Constant(Value::of(&table)));
        launch.scratch("counts", "u32", counts).scratch("schedule", "u32", schedule);
        bind_rows(&mut launch, from, Access::Read);
        bind_rows(&mut launch, to, Access::Write);
        launch.bind(call).map(|kernels| (kernels, pass_number))
    };
    let mut directions = [direction(columns, &alternates)?, direction(&alternates, columns)?];

    directions[0].0.run(call, "find_differences", shares)?;
    directions[0].0.run(call, "choose_digits", 1)?;
    for pass in 0..passes {
        let (kernels, pass_number) = &mut directions[pass % 2];
        kernels.set(*pass_number, pass).run(call, "count_digits", shares)?;
        kernels.run(call, "scan_counts", DIGITS)?;
        kernels.run(call, "scatter_rows", shares)?;
    }
    directions[1].0.run(call, "copy_back", shares)
}
