//! Text of any length, as offsets and bytes in Arrow's layout.

use std::sync::Arc;

use rayon::prelude::*;
use upsweep::Device;
use upsweep::prelude::*;
use upsweep_spec::{Result, Slice};

use super::Keys;
use super::corpus::Corpus;
use super::draw::Draw;
use super::text::{path, pick, url, word};

/// The folder that holds all of the `paths`.
const ROOT: &[u8] = b"/mnt/storage/warehouse/production/analytics/events/2024/archive";

/// Appends one string to the bytes.
type Append = dyn Fn(&mut Draw, &mut Vec<u8>) + Send + Sync;

/// A kind of string. As with [`Keys`], each depends only on its index and on the input's length.
#[derive(Clone)]
pub(crate) struct Texts {
    pub(crate) name: &'static str,
    append: Arc<Append>,
}

impl Texts {
    fn new(
        name: &'static str,
        append: impl Fn(&mut Draw, &mut Vec<u8>) + Send + Sync + 'static,
    ) -> Self {
        Self { name, append: Arc::new(append) }
    }

    /// The offsets and the bytes of `len` strings.
    pub(crate) fn all(&self, len: usize) -> (Vec<u32>, Vec<u8>) {
        let piece = |(mut ends, mut bytes): (Vec<usize>, Vec<u8>), index: usize| {
            (self.append)(&mut Draw::new(index as u64, len as u64), &mut bytes);
            ends.push(bytes.len());
            (ends, bytes)
        };
        let pieces: Vec<_> = (0..len).into_par_iter().fold(Default::default, piece).collect();
        let mut offsets = vec![0];
        let mut bytes = Vec::with_capacity(pieces.iter().map(|(_, bytes)| bytes.len()).sum());
        for (ends, piece) in pieces {
            let offset = |end| u32::try_from(bytes.len() + end).expect("the text is under 4 GiB");
            offsets.extend(ends.into_iter().map(offset));
            bytes.extend(piece);
        }
        (offsets, bytes)
    }
}

/// The kinds that are sorted alone.
pub(crate) fn all(corpus: &Arc<Corpus>) -> Vec<Texts> {
    let (for_words, for_lines) = (Arc::clone(corpus), Arc::clone(corpus));
    vec![
        // A vocabulary of a million made-up words, with Zipf frequencies.
        Texts::new("words", |draw, bytes| bytes.extend(word(draw.zipf(1 << 20)))),
        phrases(),
        Texts::new("urls", |draw, bytes| bytes.extend(url(draw))),
        Texts::new("paths", |draw, bytes| bytes.extend(path(ROOT, draw))),
        Texts::new("real-words", move |draw, bytes| {
            bytes.extend(&for_words.text[pick(&for_words.words, draw)]);
        }),
        Texts::new("real-lines", move |draw, bytes| {
            bytes.extend(&for_lines.text[pick(&for_lines.lines, draw)]);
        }),
    ]
}

/// One to five words from a vocabulary of 92, with spaces between them.
pub(crate) fn phrases() -> Texts {
    Texts::new("phrases", |draw, bytes| {
        for place in 0..1 + draw.below(5) {
            bytes.extend((place > 0).then_some(b' '));
            bytes.extend(word(draw.below(92)));
        }
    })
}

/// The validity flags and the values of a nullable column. One row in ten is null, and holds zero.
pub(crate) fn nullable_scores() -> (Keys<u8>, Keys<i32>) {
    fn score(row: &Draw) -> Option<i32> {
        // A sequence of its own keeps the score independent of the row's string.
        let mut draw = Draw::of(row.index | 1 << 62);
        (!draw.one_in(10)).then(|| draw.below(2_000_001) as i32 - 1_000_000)
    }
    let is_valid = Keys::new("is-valid", |row| score(row).is_some().into());
    (is_valid, Keys::new("scores", |row| score(row).unwrap_or(0)))
}

/// `ORDER BY name, score DESC NULLS LAST`, with directions that are chosen at run time.
pub(crate) fn argsort_with_scores(
    dev: &Device,
    names: Strings<Slice<u32>, Slice<u8>>,
    scores: (Slice<u8>, Slice<i32>),
    output: impl Sink<u32>,
) -> Result<usize> {
    dev.argsort_into((&names, scores), (Direction::Ascending, Direction::Descending), output)
}
