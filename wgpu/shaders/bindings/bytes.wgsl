// Loads and stores at a byte offset in the bound buffer `_B`. WGSL has no storage narrower than a
// word, so each is made of the binding's own `load_word` and `store_word`.

fn load_8_B(at: u32) -> u32 { return (load_word_B(at / 4u) >> (at % 4u * 8u)) & 0xffu; }
fn load_16_B(at: u32) -> u32 { return (load_word_B(at / 4u) >> (at % 4u * 8u)) & 0xffffu; }
fn load_32_B(at: u32) -> u32 { return load_word_B(at / 4u); }
fn load_64_B(at: u32) -> u64 {
    return u64(load_word_B(at / 4u)) | (u64(load_word_B(at / 4u + 1u)) << 32u);
}
fn load_128_B(at: u32) -> vec2<u64> { return vec2(load_64_B(at), load_64_B(at + 8u)); }

// These load a part of an item that stays in memory, which is zero if that is NO_ITEM.
fn load_part_8_B(at: u32) -> u32 { return select(load_8_B(at), 0u, at >= NO_ITEM); }
fn load_part_16_B(at: u32) -> u32 { return select(load_16_B(at), 0u, at >= NO_ITEM); }
fn load_part_32_B(at: u32) -> u32 { return select(load_32_B(at), 0u, at >= NO_ITEM); }
fn load_part_64_B(at: u32) -> u64 { return select(load_64_B(at), 0lu, at >= NO_ITEM); }
fn load_part_128_B(at: u32) -> vec2<u64> {
    return vec2(load_part_64_B(at), load_part_64_B(at + 8u));
}

fn store_8_B(at: u32, bits: u32) {
    store_masked_B(at / 4u, bits << (at % 4u * 8u), 0xffu << (at % 4u * 8u));
}
fn store_16_B(at: u32, bits: u32) {
    store_masked_B(at / 4u, bits << (at % 4u * 8u), 0xffffu << (at % 4u * 8u));
}
fn store_32_B(at: u32, bits: u32) { store_word_B(at / 4u, bits); }
fn store_64_B(at: u32, bits: u64) {
    store_word_B(at / 4u, u32(bits));
    store_word_B(at / 4u + 1u, u32(bits >> 32u));
}
fn store_128_B(at: u32, bits: vec2<u64>) {
    store_64_B(at, bits.x);
    store_64_B(at + 8u, bits.y);
}

// ---- Packed symbols, which start their buffer. Their bytes are in big-endian order.

fn load_symbol_B(index: Index, bits: u32) -> u32 {
    let first = u64(index) * u64(bits);
    let word = u32(first / 32lu);
    let high = swap_bytes_u32(load_word_B(word));
    let window = (u64(high) << 32u) | u64(swap_bytes_u32(load_word_B(word + 1u)));
    return u32((window << (u32(first) % 32u)) >> (64u - bits));
}

fn store_symbol_B(index: Index, bits: u32, last_symbol: u32, symbol: u32) {
    var stored = symbol;
    if symbol > last_symbol {
        raise(FAULT_SYMBOL, u64(symbol), u64(last_symbol) + 1lu, 0lu);
        stored = 0u;
    }
    let first = u64(index) * u64(bits);
    let word = u32(first / 32lu);
    let shift = 64u - bits - u32(first) % 32u;
    let window = u64(stored) << shift;
    let mask = ((1lu << bits) - 1lu) << shift;
    store_masked_B(word, swap_bytes_u32(u32(window >> 32u)), swap_bytes_u32(u32(mask >> 32u)));
    if shift < 32u {
        store_masked_B(word + 1u, swap_bytes_u32(u32(window)), swap_bytes_u32(u32(mask)));
    }
}
