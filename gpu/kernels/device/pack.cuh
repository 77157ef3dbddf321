// Packs symbols into bits, and zeroes the padding after them. A thread packs groups of symbols that
// make whole bytes. The bytes meet in shared memory, and are stored from there with vector
// accesses.
//
// Preamble: the types of the arguments (Sink is a Packed), BITS (of a symbol), THREADS and ROWS
// (the groups per thread).
#include "thread/vector_access.cuh"

constexpr u32 TILE = THREADS * ROWS * PACKED_GROUP;
constexpr u32 TILE_BYTES = TILE / PACKED_GROUP * BITS;

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    u64 len;
    u64 padded_bytes;
};
struct Shared {
    Items<u8, TILE_BYTES> bytes;
};

// Writes the BITS bytes of a group, and returns its greatest symbol.
DEVICE u32 pack_group(u8* to, const u32* symbols) {
    Items<u32, BITS / 4 + 2> words = {};
    u32 highest = 0;
    UNROLL
    for (u32 i = 0; i < PACKED_GROUP; i++) {
        u64 pair = u64(symbols[i]) << (64 - BITS - i * BITS % 32);
        words[i * BITS / 32] |= u32(pair >> 32);
        words[i * BITS / 32 + 1] |= u32(pair);
        highest = max(highest, symbols[i]);
    }
    UNROLL
    for (u32 i = 0; i <= BITS / 4; i++) words[i] = swap_bytes(words[i]);
    move_vectorized<BITS>(to, &words);
    return highest;
}

KERNEL(pack, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * TILE;
    u32 count = u32(min<u64>(TILE, args.len - min(args.len, first)));
    u32 highest = 0;

    // Load and pack the whole groups.
    StripedAccesses<THREADS, ROWS, PACKED_GROUP> striped(count);
    auto bytes_of = [&](u32 row) {
        return &shared.bytes[striped.offset(row) / PACKED_GROUP * BITS];
    };
    if (striped.has(0)) {
        auto symbols = load(faults, args.source, striped.accesses(first));
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            highest = max(highest, pack_group(bytes_of(row), &symbols[row * PACKED_GROUP]));
        }
    }

    // In the last tile, fill up the other groups with zeros.
    NO_UNROLL
    for (u32 row = 0; count < TILE && row < ROWS; row++) {
        if (striped.has(row)) continue;
        u32 offset = striped.offset(row);
        auto rest = make_items<PACKED_GROUP>([&](u32 i) {
            return offset + i < count ? args.source.at(faults, first + offset + i) : 0u;
        });
        highest = max(highest, pack_group(bytes_of(row), rest.at));
    }

    // One check of the greatest symbol raises a fault if any is outside the alphabet.
    args.sink.admits(faults, highest);
    sync_block();

    // Store.
    u64 start = u64(block_index()) * TILE_BYTES;
    u32 bytes = u32(min<u64>(TILE_BYTES, args.padded_bytes - start));
    UNROLL
    for (u32 row = 0; row < TILE_BYTES; row += THREADS * WIDEST_ACCESS_BYTES) {
        u32 i = row + thread_index() * WIDEST_ACCESS_BYTES;
        if (i < bytes) {
            move_aligned<WIDEST_ACCESS_BYTES>(reinterpret_cast<u8*>(args.sink.words) + start + i,
                                              &shared.bytes[i]);
        }
    }
}
