//! Packing and unpacking with AVX2. Eight symbols are handled at a time, because eight symbols of
//! any width fill a whole number of bytes.

use std::arch::x86_64::*;

use bytemuck::{bytes_of, cast, cast_slice_mut};

use super::batch::{BATCH, Batch};

pub(super) fn is_present() -> bool {
    is_x86_feature_detected!("avx2")
}

/// Builds a register from the value of each of its eight lanes.
#[inline(always)]
fn lanes(lane: impl Fn(u32) -> u32) -> __m256i {
    cast([lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)])
}

#[inline(always)]
fn load(batch: &Batch, eight: usize) -> __m256i {
    cast(batch.as_chunks::<8>().0[eight])
}

/// Packs a batch into its own first bytes.
#[target_feature(enable = "avx2")]
pub(super) fn pack(batch: &mut Batch, mut bits: u32) {
    // Concatenate neighbouring symbols until they are at least 16 bits wide. Each 32-bit word of
    // the result then takes bits from at most three of them.
    let mut len = BATCH;
    while bits < 16 {
        let shift = _mm256_set1_epi64x(bits.into());
        let joined = |pairs| {
            let firsts = _mm256_sllv_epi64(pairs, shift);
            _mm256_castsi256_ps(_mm256_or_si256(firsts, _mm256_srli_epi64::<32>(pairs)))
        };
        for eight in 0..len / 16 {
            let (a, b) = (joined(load(batch, 2 * eight)), joined(load(batch, 2 * eight + 1)));
            let lows = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(a, b));
            let in_order = _mm256_permute4x64_epi64::<0b11_01_10_00>(lows);
            batch.as_chunks_mut::<8>().0[eight] = cast(in_order);
        }
        (len, bits) = (len / 2, bits * 2);
    }

    // Word `i` starts in symbol `first(i)`, after `skip(i)` of its bits. A shift by 32 gives zero.
    let reciprocal = (1u32 << 16).div_ceil(bits);
    let first = |i: u32| (32 * i * reciprocal) >> 16;
    let skip = |i: u32| 32 * i - first(i) * bits;
    let sources = [lanes(first), lanes(|i| first(i) + 1), lanes(|i| first(i) + 2)];
    let shifts = [lanes(skip), lanes(|i| bits - skip(i)), lanes(|i| 2 * bits - skip(i))];
    let (to_top, swap_bytes) = (lanes(|_| 32 - bits), lanes(|i| 0x0001_0203 + i % 4 * 0x0404_0404));
    for eight in 0..len / 8 {
        let symbols = _mm256_sllv_epi32(load(batch, eight), to_top);
        let term = |term: usize| _mm256_permutevar8x32_epi32(symbols, sources[term]);
        let later = |later: usize| _mm256_srlv_epi32(term(later), shifts[later]);
        let words = _mm256_sllv_epi32(term(0), shifts[0]);
        let words = _mm256_or_si256(words, _mm256_or_si256(later(1), later(2)));
        // The store ends no later than these eight symbols do. All but its first `bits` bytes are
        // garbage, which the next store overwrites.
        let to = &mut cast_slice_mut::<u32, u8>(batch)[eight * bits as usize..][..32];
        to.copy_from_slice(bytes_of(&_mm256_shuffle_epi8(words, swap_bytes)));
    }
}

/// How many bytes [`unpack`] may read beyond its symbols.
pub(super) const OVERREAD: usize = 16;

/// Fills `symbols`, whose length is a multiple of eight.
///
/// # Safety
///
/// `bytes` points to that many packed symbols, followed by [`OVERREAD`] more readable bytes.
#[target_feature(enable = "avx2")]
pub(super) unsafe fn unpack(bytes: *const u8, bits: u32, symbols: &mut [u32]) {
    // Each half of a register loads the 16 bytes in which its four symbols lie.
    let upper = bits / 2;
    let first_bit = |i: u32| i * bits - i / 4 * upper * 8;
    // A symbol spans at most five bytes, so one shuffle fetches four and another the fifth. A
    // shuffle index can wrap around, but only when its byte is not needed.
    let four = lanes(|i| 0x0001_0203 + first_bit(i) / 8 * 0x0101_0101);
    let fifth = lanes(|i| 0x8080_8004 + first_bit(i) / 8);
    let (skip, spill) = (lanes(|i| first_bit(i) % 8), lanes(|i| 8 - first_bit(i) % 8));
    let to_bottom = lanes(|_| 32 - bits);
    for (eight, symbols) in symbols.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        // SAFETY: both loads start within these symbols, and may overread.
        let halves = unsafe {
            let start = bytes.add(eight * bits as usize);
            _mm256_loadu2_m128i(start.add(upper as usize).cast(), start.cast())
        };
        let top = _mm256_or_si256(
            _mm256_sllv_epi32(_mm256_shuffle_epi8(halves, four), skip),
            _mm256_srlv_epi32(_mm256_shuffle_epi8(halves, fifth), spill),
        );
        *symbols = cast(_mm256_srlv_epi32(top, to_bottom));
    }
}
