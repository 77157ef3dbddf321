//! Argsorts of variable-length strings, alone and among other columns.

use std::cmp::Ordering;

use fastrand::Rng;
use upsweep_spec::func::less_of;
use upsweep_spec::primitives::{Keys, OrderOf};
use upsweep_spec::{Index, Slice};

use super::orders::{DIRECTIONS, argsort_by, in_direction};
use super::prelude::*;
use crate::fixture::Guarded;

/// What the strings are like after the prefix that they share. [`strings`] gives the meanings.
const SHAPES: &[Distribution] = &[
    Distribution::Uniform,
    Distribution::Special,
    Distribution::Nested,
    Distribution::Zipf,
    Distribution::Few,
    Distribution::Equal,
    Distribution::Outliers,
];

/// The shapes in which some strings lack the shared prefix.
const ODD: &[Distribution] = &[Distribution::OddFirstRow, Distribution::OddRows];

/// The shapes with enough equal strings that a later column must break their ties.
const TIED: &[Distribution] = &[Distribution::Zipf, Distribution::Few];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("argsort/key=string", Clause::ArgsortStrings, alone)
        .ordinary(lens(&[0, 1, 2, 33]).numbers("prefix", &[0]))
        .ordinary(lens(&[101, 1501]).data(SHAPES).numbers("prefix", &[0]))
        .ordinary(lens(&[101]).data(&[Distribution::Special]).numbers("prefix", &[6, 7, 8, 15]))
        .ordinary(lens(&[601]).data(ODD).numbers("prefix", &[21]))
        .ordinary(lens(&[101]).data(&[Distribution::Zipf]).numbers("prefix", &[300]))
        .ordinary(lens(&[301]).numbers("prefix", &[0]).offsets(&[1, 3]))
        .medium(lens(&[40_009]).numbers("prefix", &[0]))
        .medium(lens(&[20_011, 300_007]).data(SHAPES).numbers("prefix", &[0, 13, 300]))
        .medium(lens(&[20_011, 300_007]).data(ODD).numbers("prefix", &[13, 300]))
        .medium(lens(&[3_000_017]).data(SHAPES).numbers("prefix", &[0]).offsets(&[1]));
    let mut family = |name, body, small: &[usize]| {
        registry
            .family(name, Clause::ArgsortStrings, body)
            .ordinary(lens(small).data(TIED).numbers("prefix", &[9]))
            .medium(lens(&[33, 3001, 300_007]).data(SHAPES).numbers("prefix", &[0, 70]))
            .medium(lens(&[3001]).data(TIED).numbers("prefix", &[0]).offsets(&[1]));
    };
    family("argsort/key=string_then_nullable", string_then_nullable, &[]);
    family("argsort/key=number_then_string", number_then_string, &[]);
    family("argsort/key=two_strings", two_strings, &[301]);
    registry
        .family("argsort/key=string/offsets=u8", Clause::ArgsortStrings, byte_offsets)
        .medium(once());
    registry
        .family("argsort/key=string/order_as_function", Clause::ArgsortStrings, order_as_function)
        .ordinary(lens(&[301]).data(SHAPES).numbers("prefix", &[0]));
    registry.family("argsort/key=string/no_bytes", Clause::Empty, no_bytes).ordinary(once());
    registry.family("argsort/key=string/bad_offsets", Clause::Errors, bad_offsets).ordinary(once());
}

/// A string for each row, which starts with as many shared bytes as the case's number says. Rows
/// repeat as the case's distribution makes them, and some distributions also shape the strings.
fn strings(cx: &Context) -> Vec<Vec<u8>> {
    const LONG: usize = 5000;
    // A few letters make many strings begin alike. These would show a signed comparison.
    let letters = |rng: &mut Rng, len| {
        Vec::from_iter((0..len).map(|_| [0, 1, b'a', 0x7f, 0x80, 0xff][rng.usize(..6)]))
    };
    let shared = &mut Rng::with_seed(cx.tag.into());
    let (prefix, stem) = (letters(shared, cx.number as usize), letters(shared, LONG));
    let string = |(row, draw)| {
        let rng = &mut Rng::with_seed(draw);
        let len = rng.usize(..=34);
        let tail = match cx.distribution {
            // Strings of one extreme byte, which differ only in their lengths or in one place.
            Distribution::Special => {
                let mut tail = vec![[0, 0xff][rng.usize(..2)]; len];
                tail.iter_mut().skip(rng.usize(..70)).take(1).for_each(|byte| *byte ^= 1);
                tail
            }
            // Each string begins every longer one.
            Distribution::Nested => stem[..rng.usize(..100)].to_vec(),
            // Two very long strings that differ only in their last bytes, among equal ones.
            Distribution::Outliers if [cx.len / 3, cx.len / 2].contains(&row) => {
                [&stem[..], &[u8::from(row < cx.len / 2)]].concat()
            }
            Distribution::OddFirstRow if row == 0 => return Vec::new(),
            Distribution::OddRows if rng.usize(..100) == 0 => return letters(rng, len),
            _ => letters(rng, len),
        };
        [&prefix[..], &tail].concat()
    };
    cx.draws().into_iter().enumerate().map(string).collect()
}

/// A column of strings on the device and on the host.
struct Stored<I> {
    host: Vec<Vec<u8>>,
    offsets: Guarded<I>,
    bytes: Guarded<u8>,
}

impl<I: Index + TryFrom<usize>> Stored<I> {
    /// If the case has an offset, there are unused bytes before the first string and after the
    /// last. Otherwise the allocation is exact, so that a memory checker sees any read beyond it.
    fn new(cx: &Context, host: Vec<Vec<u8>>) -> Result<Self> {
        let unused = vec![b'?'; 5 * cx.offset];
        let (mut ends, mut bytes) = (vec![unused.len()], unused.clone());
        for string in &host {
            bytes.extend(string);
            ends.push(bytes.len());
        }
        bytes.extend(unused);
        let offset = |end| I::try_from(end).ok().expect("the case's offsets fit their type");
        let offsets = cx.guarded(&Vec::from_iter(ends.into_iter().map(offset)))?;
        Ok(Self { host, offsets, bytes: cx.guarded(&bytes)? })
    }

    fn column(&self) -> Strings<Slice<'_, I>, Slice<'_, u8>> {
        Strings::new(self.offsets.slice(), self.bytes.slice())
    }

    fn compare(&self, a: usize, b: usize, direction: Direction) -> Ordering {
        in_direction(self.host[a].cmp(&self.host[b]), direction)
    }
}

fn alone<B: Backend>(dev: &B, cx: &Context) -> Check {
    let stored = Stored::<u32>::new(cx, strings(cx))?;
    let (column, before) = (stored.column(), stored.bytes.read("the bytes")?);
    let expected = |direction| argsort_by(cx.len, &|a, b| stored.compare(a, b, direction));
    let (up, down) = (expected(Direction::Ascending), expected(Direction::Descending));
    cx.fills(&up, &|output| dev.argsort_into(&column, Ascending, output))?;
    cx.fills(&down, &|output| dev.argsort_into(&column, Descending, output))?;
    stored.bytes.holds("the bytes", &before)
}

type Argsort<'a> = &'a dyn Fn((Direction, Direction), &mut DeviceVec<u32>) -> Result<usize>;

/// Checks a sort of two columns in each combination of directions.
fn two_columns(
    cx: &Context,
    first: &dyn Fn(usize, usize, Direction) -> Ordering,
    second: &dyn Fn(usize, usize, Direction) -> Ordering,
    argsort: Argsort,
) -> Check {
    for major in DIRECTIONS {
        for minor in DIRECTIONS {
            let compare = |a, b| first(a, b, major).then_with(|| second(a, b, minor));
            cx.fills(&argsort_by(cx.len, &compare), &|output| argsort((major, minor), output))?;
        }
    }
    Ok(())
}

/// The second column is a validity flag and a number.
fn string_then_nullable<B: Backend>(dev: &B, cx: &Context) -> Check {
    let names = Stored::<u32>::new(cx, strings(cx))?;
    let score = |draw: u32| (draw > 0).then(|| draw.cast_signed() - 5);
    let scores = Vec::from_iter(cx.below(10).into_iter().map(score));
    let is_valid = cx.guarded(&Vec::from_iter(scores.iter().map(Option::is_some)))?;
    let values = cx.guarded(&Vec::from_iter(scores.iter().map(|score| score.unwrap_or(0))))?;
    let keys = (&names.column(), (is_valid.slice(), values.slice()));
    two_columns(
        cx,
        &|a, b, direction| names.compare(a, b, direction),
        &|a, b, direction| in_direction(scores[a].cmp(&scores[b]), direction),
        &|order, output| dev.argsort_into(keys, order, output),
    )
}

fn number_then_string<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (groups, names) = (cx.below(5), Stored::<u64>::new(cx, strings(cx))?);
    let on_device = cx.guarded(&groups)?;
    let keys = (on_device.slice(), &names.column());
    two_columns(
        cx,
        &|a, b, direction| in_direction(groups[a].cmp(&groups[b]), direction),
        &|a, b, direction| names.compare(a, b, direction),
        &|order, output| dev.argsort_into(keys, order, output),
    )
}

fn two_strings<B: Backend>(dev: &B, cx: &Context) -> Check {
    let first = Stored::<u32>::new(cx, strings(cx))?;
    let second = Stored::<u64>::new(cx, strings(cx))?;
    let keys = (&first.column(), &second.column());
    two_columns(
        cx,
        &|a, b, direction| first.compare(a, b, direction),
        &|a, b, direction| second.compare(a, b, direction),
        &|order, output| match order {
            // One direction stands for the same in each column.
            (major, minor) if major == minor => dev.argsort_into(keys, major, output),
            _ => dev.argsort_into(keys, order, output),
        },
    )
}

/// A port may sort with the function that `less_of` makes of its order. Here that function compares
/// each string with its counterpart from the other end.
fn order_as_function<B: Backend>(dev: &B, cx: &Context) -> Check {
    let stored = Stored::<u32>::new(cx, strings(cx))?;
    let column = &stored.column();
    DIRECTIONS.into_iter().try_for_each(|direction| {
        // SAFETY: the function compares only this column's keys, and its offsets are right.
        let less = less_of(unsafe { direction.key_order(column) });
        let pairs = column.key_reader().zip(column.key_reader().rev());
        let found = dev.transform(pairs, func!(|(a, b): ((u32, u32), (u32, u32))| less(a, b)))?;
        let expected = (0..cx.len).map(|a| stored.compare(a, cx.len - 1 - a, direction).is_lt());
        same("the comparisons", &found.to_vec()?, &Vec::from_iter(expected))
    })
}

/// The last offset is the greatest that its type can hold.
fn byte_offsets<B: Backend>(dev: &B, cx: &Context) -> Check {
    let stored = Stored::<u8>::new(cx, vec![vec![7; 130], Vec::new(), vec![7; 125]])?;
    cx.fills(&[1, 2, 0], &|output| dev.argsort_into(&stored.column(), Ascending, output))
}

fn no_bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    for (offsets, expected) in [(0, &[][..]), (1, &[]), (4, &[0, 1, 2])] {
        let column = Strings::new(dev.zeros::<u32>(offsets)?, dev.zeros::<u8>(0)?);
        cx.fills(expected, &|output| dev.argsort_into(&column, Descending, output))?;
    }
    Ok(())
}

fn bad_offsets<B: Backend>(dev: &B, cx: &Context) -> Check {
    let bytes = cx.guarded(b"edcba")?;
    let bad = |index, offset, least| Error::BadStringOffset { index, offset, least, len: 5 };
    let cases: [(&[u64], _); 7] = [
        (&[6], bad(0, 6, 0)),
        (&[6, 6], bad(0, 6, 0)),
        (&[2, 1], bad(1, 1, 2)),
        (&[0, 3, 2, 1, 5], bad(2, 2, 3)),
        (&[1, 2, 3, 6], bad(3, 6, 3)),
        (&[0, 1 << 32, 5], bad(1, 1 << 32, 0)),
        (&[0, 1, u64::MAX], bad(2, u64::MAX, 1)),
    ];
    for (offsets, error) in cases {
        let column = Strings::new(dev.upload(offsets)?, bytes.slice());
        // These strings all differ, so no tie reaches the column after them.
        let rising = Vec::from_iter(0..offsets.len() as u32);
        let distinct = Strings::new(dev.upload(&rising)?, bytes.slice());
        let mut output = cx.guarded(&[9u32; 4])?;
        let outcome = dev.argsort_into(&column, Ascending, output.slice_mut());
        refused("an argsort of strings", outcome, error.clone())?;
        let outcome = dev.argsort_into((&distinct, &column), Ascending, output.slice_mut());
        refused("an argsort that has no ties", outcome, error)?;
        output.read("the output")?;
    }
    let two = dev.upload_strings(["a", "b"])?;
    let outcome = dev.argsort((&two, &dev.upload_strings(["c"])?), Ascending);
    refused("columns of two lengths", outcome, Error::LengthMismatch { left: 2, right: 1 })
}
