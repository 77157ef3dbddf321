//! Integer keys.

use upsweep_spec::Element;

use super::Keys;
use super::draw::{Draw, hash};

/// The start of 2024, in seconds since 1970.
const EPOCH: u64 = 1_704_067_200;
const DAY: u64 = 86_400;
const NANOS: u64 = 1_000_000_000;

pub(crate) fn keys32() -> Vec<Keys<u32>> {
    let mut keys = any_width(32, |word| word as u32);
    keys.extend([
        Keys::new("zipf-ids", |draw| draw.zipf(1 << 20) as u32).within_bits(20),
        Keys::new("morton", |draw| clustered_morton(draw, 10) as u32).within_bits(30),
        Keys::new("permutation", |draw| draw.shuffled_index() as u32).below_length(),
        // The order in which an FFT reads its input.
        Keys::new("bit-reversed", |draw| {
            (draw.index as u32).reverse_bits() >> (32 - draw.len.ilog2())
        })
        .below_length(),
        timestamps(EPOCH, 365 * DAY, |seconds| seconds as u32),
        // Addresses in 4096 networks of Zipf popularity, each with a 20-bit prefix.
        Keys::new("ipv4", |draw| (hash(draw.zipf(4096)) << 12 | draw.below(4096)) as u32),
    ]);
    keys
}

pub(crate) fn keys64() -> Vec<Keys<u64>> {
    let mut keys = any_width(64, |word| word);
    keys.extend([
        Keys::new("zipf-ids", |draw| draw.zipf(1 << 40)).within_bits(40),
        Keys::new("morton", |draw| clustered_morton(draw, 21)).within_bits(63),
        Keys::new("rmat", rmat_edge).within_bits(32 + RMAT_SCALE),
        // Databases reverse the bits of sequential ids to spread their writes.
        Keys::new("bit-reversed", |draw| (EPOCH * NANOS + draw.index).reverse_bits()),
        timestamps(EPOCH * NANOS, DAY * NANOS, |nanos| nanos),
        // Snowflake ids from one hour: a millisecond, one of 32 machines, and a small counter.
        Keys::new("snowflake", |draw| {
            (EPOCH * 1000 + draw.below(3_600_000)) << 22 | draw.below(32) << 12 | draw.zipf(64)
        })
        .within_bits(22 + differing_bits(EPOCH * 1000, 3_600_000)),
        // A renderer's key: a screen tile, and then the bits of a depth.
        Keys::new("tile-depth", |draw| {
            draw.zipf(8192) << 32 | u64::from((0.2 + 100.0 * draw.unit() as f32).to_bits())
        })
        .within_bits(45),
        // 16-byte-aligned addresses in eight heaps of 1 GiB.
        Keys::new("pointers", |draw| (hash(draw.below(8)) >> 47) << 30 | draw.below(1 << 26) << 4)
            .within_bits(47),
    ]);
    keys
}

/// Uniform keys with few significant bits.
pub(crate) fn narrow() -> Vec<Keys<u32>> {
    let keys = |(name, bits): (_, u32)| {
        Keys::new(name, move |draw| draw.below(1 << bits) as u32).within_bits(bits)
    };
    [("bits8", 8), ("bits16", 16), ("bits20", 20), ("bits24", 24)].map(keys).into()
}

/// The kinds that exist at any width. `truncate` keeps the low `bits` of a word.
fn any_width<K: Element>(
    bits: u32,
    truncate: impl Fn(u64) -> K + Copy + Send + Sync + 'static,
) -> Vec<Keys<K>> {
    // The key at `index` of an ascending input that spans the whole type.
    let ascending = move |draw: &mut Draw, index: u64| {
        let step_bits = bits - draw.len.ilog2();
        index << step_bits | draw.below(1 << step_bits)
    };
    macro_rules! kind {
        ($name:literal, |$draw:ident| $word:expr) => {
            Keys::new($name, move |$draw| truncate($word))
        };
    }
    vec![
        kind!("uniform", |draw| draw.word()),
        kind!("each-4-times", |draw| hash(draw.shuffled_index() / 4)),
        kind!("each-1000-times", |draw| hash(draw.shuffled_index() / 1000)),
        kind!("16-distinct", |draw| hash(draw.below(16))),
        kind!("1000-distinct", |draw| hash(draw.below(1000))),
        kind!("zipf-hashed", |draw| hash(draw.zipf(1 << 20))),
        // Half of the keys are the largest value, which stands for null.
        kind!("half-null", |draw| if draw.one_in(2) { u64::MAX } else { draw.word() }),
        kind!("and-of-3", |draw| draw.word() & draw.word() & draw.word()),
        kind!("and-of-5", |draw| (0..5).fold(u64::MAX, |all, _| all & draw.word())),
        // Every magnitude is as likely as any other, as with the sizes of files.
        kind!("log-uniform", |draw| draw.word() >> (64 - bits) >> draw.below(bits.into())),
        // Keys below 2^16, but for one in 10,000 that can be anything.
        kind!("outliers", |draw| draw.word() >> if draw.one_in(10_000) { 0 } else { 48 }),
        // Ascending, but for one in 100 that can be anything.
        kind!("nearly-sorted", |draw| {
            if draw.one_in(100) { draw.word() } else { ascending(draw, draw.index) }
        }),
        // Sixteen ascending runs, one after another.
        kind!("sorted-runs", |draw| {
            let index = draw.index * 16 % draw.len + draw.below(16);
            ascending(draw, index)
        }),
        kind!("descending", |draw| ascending(draw, draw.len - 1 - draw.index)),
    ]
}

/// Unordered times in a known period.
fn timestamps<K: Element>(start: u64, period: u64, truncate: fn(u64) -> K) -> Keys<K> {
    Keys::new("timestamps", move |draw| truncate(start + draw.below(period)))
        .within_bits(differing_bits(start, period))
}

/// The number of low bits in which `count` consecutive numbers from `start` differ.
fn differing_bits(start: u64, count: u64) -> u32 {
    (start ^ (start + count - 1)).ilog2() + 1
}

/// The Morton code of a point in one of 64 bell-shaped clusters in a cube, with `bits` an axis.
fn clustered_morton(draw: &mut Draw, bits: u32) -> u64 {
    let mut cluster = Draw::of(draw.below(64));
    let radius = 0.002 + 0.03 * cluster.unit();
    (0..3).fold(0, |code, axis| {
        let offset = draw.unit() + draw.unit() + draw.unit() - 1.5;
        let position = 0.05 + 0.9 * cluster.unit() + radius * offset;
        code | spread_by_three((position * f64::from(1 << bits)) as u64) << axis
    })
}

/// Moves bit `i` of a 21-bit number to bit `3 * i`.
pub(super) fn spread_by_three(value: u64) -> u64 {
    let steps = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    steps.into_iter().fold(value, |value, (shift, mask)| (value | value << shift) & mask)
}

const RMAT_SCALE: u32 = 21;

/// An edge of an R-MAT graph as `row << 32 | column`. At each level it falls in one of the four
/// quadrants with Graph500's probabilities: 57%, 19%, 19% and 5%.
fn rmat_edge(draw: &mut Draw) -> u64 {
    let mut edge = 0;
    for _ in 0..RMAT_SCALE / 7 {
        // One random byte chooses each level's quadrant.
        for byte in &draw.word().to_le_bytes()[..7] {
            let quadrant: u64 = [146, 195, 243].map(|end| u64::from(*byte >= end)).iter().sum();
            edge = edge << 1 | (quadrant >> 1) << 32 | quadrant & 1;
        }
    }
    edge
}
