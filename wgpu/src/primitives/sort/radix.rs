//! The host side of `shaders/primitives/radix_sort.wgsl`.

use upsweep_spec::port::plan::{Column, SourcePlan, Value};
use upsweep_spec::port::{Input, Result, Scalar};

use super::POSITION;
use super::key::Key;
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

/// One word of a key, as the kernels take it.
#[derive(Clone, Copy)]
struct KeyWord {
    /// Its place among the words of a row.
    place: usize,
    is_float: bool,
    /// The bits to flip, after which it sorts as an unsigned number.
    flip: u32,
}

/// Whether a device can sort this many columns. Each has a copy in scratch, and the kernels have up
/// to four more buffers.
pub(super) fn fits(limits: &Limits, columns: usize) -> bool {
    limits.workgroup_bytes >= WORKGROUP_BYTES && 2 * columns + 4 <= limits.vectors_per_kernel
}

/// Returns `None`, having done nothing, unless the rows are a few whole words, and each word of the
/// key can be ordered by itself.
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
    let row_words = columns.iter().map(|column| column.ty.size()).sum::<usize>() / WORD_BYTES;
    // Whether an `f64` is a zero or a NaN depends on both its words.
    let splits =
        |&(scalar, _): &(Scalar, bool)| scalar.size() >= WORD_BYTES && scalar != Scalar::F64;
    if key.is_computed
        || !key.numbers.iter().all(splits)
        || !columns.iter().all(is_in_words)
        || row_words > MOST_ROW_WORDS
        || !fits(&call.context.limits, columns.len())
    {
        return Ok(None);
    }
    // An element has no padding, so the numbers lie end to end.
    let mut key_words = Vec::new();
    for &(scalar, is_reversed) in &key.numbers {
        let (start, words) = (key_words.len(), scalar.size() / WORD_BYTES);
        let flip = if is_reversed { u32::MAX } else { 0 };
        let word = |place| KeyWord { place, is_float: scalar.is_float(), flip };
        key_words.extend((start..start + words).rev().map(word));
        key_words[start].flip ^= u32::from(scalar.is_signed_integer()) << 31;
    }
    run(call, keys, columns, &key_words, key.bits()).map(Some)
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
        |place| KeyWord { place, is_float: false, flip: (key.flips() >> (32 * place)) as u32 };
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

    let mut table = [[0; 2]; 4];
    for (entry, word) in table.iter_mut().zip(key_words) {
        *entry = [2 * word.place as u32 + u32::from(word.is_float), word.flip];
    }
    let row_words = columns.iter().map(|column| column.ty.size()).sum::<usize>() / WORD_BYTES;
    let mut direction = |from, to| {
        let mut launch = Launch::new(&[wgsl!("primitives/radix_sort")]);
        let pass_number = launch.word("pass_number", 0);
        launch
            .constant("ITEMS", items)
            .constant("ROW_WORDS", row_words)
            .constant("KEY_WORDS", key_words.len());
        launch.constant("HAS_FLOATS", key_words.iter().any(|word| word.is_float));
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
