//! Hashes that are the same in every release, since the data of each case comes from them.

/// A bijective mixing function, whose outputs look random.
pub(crate) fn scramble(bits: u64) -> u64 {
    let round = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let bits = round(round(bits.wrapping_add(0x9e37_79b9_7f4a_7c15)));
    bits ^ bits >> 32
}

pub(crate) fn hash(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| scramble(hash ^ u64::from(byte)))
}
