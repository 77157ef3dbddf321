//! Keys that are cut into segments.

use super::Keys;
use super::draw::Draw;

#[derive(Clone)]
pub(crate) struct Segments {
    /// The keys, whose name is that of the whole input.
    pub(crate) keys: Keys<u32>,
    /// A segment's length, from a draw that has the segment's index and the number of keys.
    length: fn(&mut Draw) -> u64,
}

impl Segments {
    /// The offsets of the segments of `len` keys. The last segment is cut short to fit.
    pub(crate) fn offsets(&self, len: usize) -> Vec<u32> {
        let (len, mut end, mut offsets) = (len as u64, 0, vec![0]);
        // This random sequence is not that of any key, so lengths and keys are independent.
        let mut draw = Draw::of(0);
        draw.len = len;
        while end < len {
            draw.index = offsets.len() as u64 - 1;
            end = len.min(end + (self.length)(&mut draw));
            offsets.push(end as u32);
        }
        offsets
    }
}

pub(crate) fn all() -> Vec<Segments> {
    let uniform = |name| Keys::new(name, |draw| draw.word() as u32);
    let columns = |name| Keys::new(name, |draw| draw.below(1 << 20) as u32).within_bits(20);
    let short = |draw: &mut Draw| draw.below(32);
    // A Pareto distribution with an exponent of 1.2, like the degrees of a web graph.
    let power_law = |draw: &mut Draw| (draw.unit().powf(-1.0 / 1.2) * 3.0).min(1e6) as u64 - 2;
    vec![
        Segments { keys: uniform("short"), length: short },
        // The rows of a sparse matrix in CSR form, with 2^20 columns.
        Segments { keys: columns("csr"), length: short },
        Segments {
            keys: uniform("short-and-one-long"),
            length: |draw| if draw.index == 100 { 10_000 } else { draw.below(32) },
        },
        Segments { keys: uniform("power-law"), length: power_law },
        Segments { keys: columns("power-law-csr"), length: power_law },
        // Nine in ten segments are empty.
        Segments {
            keys: uniform("mostly-empty"),
            length: |draw| if draw.one_in(10) { draw.below(200) } else { 0 },
        },
        // Documents of up to 2047 tokens, from a vocabulary of 2^17 with Zipf frequencies.
        Segments {
            keys: Keys::new("tokens", |draw| draw.zipf(1 << 17) as u32).within_bits(17),
            length: |draw| draw.below(2048),
        },
        Segments { keys: uniform("64-equal"), length: |draw| draw.len / 64 },
    ]
}
