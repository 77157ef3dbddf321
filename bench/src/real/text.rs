//! Text keys, which are cut or padded with zeros to a fixed width.

use std::ops::Range;
use std::sync::Arc;

use super::Keys;
use super::corpus::Corpus;
use super::draw::Draw;

pub(crate) fn keys32(corpus: &Arc<Corpus>) -> Vec<Keys<[u8; 32]>> {
    vec![
        Keys::new("urls", |draw| padded(url(draw))),
        // The 32 hexadecimal digits of a hash.
        Keys::new("hex", |draw| {
            std::array::from_fn(|_| b"0123456789abcdef"[draw.below(16) as usize])
        }),
        Keys::new("prefix-odd-row", prefix_with_odd_row),
        sampled("real-words", corpus, |corpus, draw| pick(&corpus.words, draw)),
        sampled("real-suffixes", corpus, suffix),
    ]
}

pub(crate) fn keys64(corpus: &Arc<Corpus>) -> Vec<Keys<[u8; 64]>> {
    vec![
        Keys::new("urls", |draw| padded(url(draw))),
        Keys::new("paths", |draw| padded(path(b"/srv/data", draw))),
        Keys::new("prefix-odd-row", prefix_with_odd_row),
        sampled("real-lines", corpus, |corpus, draw| pick(&corpus.lines, draw)),
        sampled("real-suffixes", corpus, suffix),
    ]
}

/// The first `N` of these bytes, padded with zeros.
fn padded<const N: usize>(bytes: impl IntoIterator<Item = u8>) -> [u8; N] {
    let mut key = [0; N];
    key.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
    key
}

/// The 3 to 8 letters of a made-up word.
pub(super) fn word(id: u64) -> impl Iterator<Item = u8> {
    let mut draw = Draw::of(id);
    (0..3 + draw.below(6)).map(move |_| b'a' + draw.below(26) as u8)
}

/// `https://`, one of 1000 Zipf hosts, one of 1000 Zipf words, and six digits.
pub(super) fn url(draw: &mut Draw) -> impl Iterator<Item = u8> {
    let host = b"https://".iter().copied().chain(word(draw.zipf(1000))).chain(*b".com/");
    let page = word(1000 + draw.zipf(1000)).chain(*b"/");
    host.chain(page).chain((0..6).map(|_| b'0' + draw.below(10) as u8))
}

/// A file five folders below `root`, where each folder has 16 children of Zipf popularity.
pub(super) fn path(root: &[u8], draw: &mut Draw) -> impl Iterator<Item = u8> {
    let mut node = 1;
    let names = (0..6).flat_map(move |_| {
        node = 16 * node + draw.zipf(16);
        [b'/'].into_iter().chain(word(node))
    });
    root.iter().copied().chain(names)
}

/// Keys that differ only in their last eight bytes, but for the first, which is all zeros.
fn prefix_with_odd_row<const N: usize>(draw: &mut Draw) -> [u8; N] {
    if draw.index == 0 {
        return [0; N];
    }
    let mut key = [b'x'; N];
    key[N - 8..].copy_from_slice(&draw.word().to_le_bytes());
    key
}

/// Pieces of the corpus, drawn with replacement, so each is as frequent as it is in the text.
fn sampled<const N: usize>(
    name: &'static str,
    corpus: &Arc<Corpus>,
    span: fn(&Corpus, &mut Draw) -> Range<usize>,
) -> Keys<[u8; N]> {
    let corpus = Arc::clone(corpus);
    Keys::new(name, move |draw| padded(corpus.text[span(&corpus, draw)].iter().copied()))
}

pub(super) fn pick(spans: &[Range<usize>], draw: &mut Draw) -> Range<usize> {
    spans[draw.below(spans.len() as u64) as usize].clone()
}

/// The text from any byte onwards, as in the building of a suffix array.
fn suffix(corpus: &Corpus, draw: &mut Draw) -> Range<usize> {
    draw.below(corpus.text.len() as u64) as usize..corpus.text.len()
}
