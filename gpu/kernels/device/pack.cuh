// Packs symbols and zeroes the padding after them. Eight symbols make whole bytes, which meet in
// shared memory and leave it 16 at a time.
// Preamble: Source, Sink (a Packed), BITS, THREADS, ROWS (groups of eight for a thread).
#include "thread/vector_access.cuh"

constexpr u32 GROUP = 8, TILE = THREADS * ROWS * GROUP, TILE_BYTES = TILE / GROUP * BITS;

struct Args {
    Faults faults;
    Source source;
    Sink packed;
    u64 len;
    u64 padded_bytes;
};
struct Shared {
    Items<u8, TILE_BYTES> bytes;
};

// Writes the BITS bytes of a group, and returns its greatest symbol.
DEVICE u32 pack_group(u8* to, const u32* symbols) {
    Items<u32, BITS / 4 + 2> words = {};
    u32 top = 0;
    UNROLL
    for (u32 i = 0; i < GROUP; i++) {
        u64 pair = u64(symbols[i]) << (64 - BITS - i * BITS % 32);
        words[i * BITS / 32] |= u32(pair >> 32);
        words[i * BITS / 32 + 1] |= u32(pair);
        top = max(top, symbols[i]);
    }
    UNROLL
    for (u32 i = 0; i <= BITS / 4; i++) words[i] = swap_bytes(words[i]);
    move_wide<BITS>(to, &words);
    return top;
}

KERNEL(pack, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * TILE;
    u32 count = u32(min<u64>(TILE, args.len - min(args.len, first))), top = 0;

    StripedAccesses<THREADS, ROWS, GROUP> deal(count);
    auto bytes_of = [&](u32 row) { return &shared.bytes[deal.offset(row) / GROUP * BITS]; };
    if (deal.has(0)) {
        auto symbols = load(faults, args.source, deal.strips(first));
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            top = max(top, pack_group(bytes_of(row), &symbols[row * GROUP]));
        }
    }
    NO_UNROLL
    for (u32 row = 0; count < TILE && row < ROWS; row++) {
        if (deal.has(row)) continue;
        u32 offset = deal.offset(row);
        auto rest = make_items<GROUP>([&](u32 i) {
            return offset + i < count ? args.source.at(faults, first + offset + i) : 0u;
        });
        top = max(top, pack_group(bytes_of(row), rest.at));
    }
    args.packed.admits(faults, top);
    sync_block();

    u64 start = u64(block_index()) * TILE_BYTES;
    u32 bytes = u32(min<u64>(TILE_BYTES, args.padded_bytes - start));
    UNROLL
    for (u32 row = 0; row < TILE_BYTES; row += THREADS * 16) {
        u32 i = row + thread_index() * 16;
        if (i < bytes) {
            move_aligned<16>(reinterpret_cast<u8*>(args.packed.words) + start + i,
                             &shared.bytes[i]);
        }
    }
}
