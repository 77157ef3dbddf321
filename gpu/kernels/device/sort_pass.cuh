// One of the two passes that sort keys of two bytes: moves each pair to its place among those with
// its digit. The first goes to the spare copy by the low byte, and the second comes back.
// Preamble: see sort/tile.cuh.
#include "sort/deal.cuh"

constexpr u32 DIGITS = 256, COUNT_BITS = 29;

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs spare;
    const u64* counts;  // From sort_count.cuh.
    u32* zeroed;        // A tile counter for each pass, and then the posts.
    u64 len, pass;
};
struct Shared {
    TileMemory tile;
    u32 shifts[DIGITS];  // From a digit's places in the dealt tile to those in the output.
    u32 number;
};

// What tiles tell later ones of one digit: first their own count, and then where their pairs end.
// A post is a number under its state, and the states of the second pass follow those of the first.
struct Posts {
    u32* words;
    u32 counted;

    DEVICE void post_count(u32 tile, u32 count) const {
        store_relaxed(words + tile * DIGITS, counted << COUNT_BITS | count);
    }
    DEVICE void post_end(u32 tile, u32 end) const {
        store_relaxed(words + tile * DIGITS, (counted + 1) << COUNT_BITS | end);
    }

    // Where the pairs of a tile after the first start.
    DEVICE u32 look_back(u32 tile) const {
        constexpr u32 BATCH = 4;
        for (u32 start = 0;; backoff()) {
            u32 posts[BATCH];
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                posts[k] = load_relaxed(words + (tile - min(tile, k + 1)) * DIGITS);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (posts[k] >> COUNT_BITS < counted) break;
                start += posts[k] % (1 << COUNT_BITS), tile--;
                if (posts[k] >> COUNT_BITS > counted) return start;
            }
        }
    }
};

KERNEL(sort_pass, Args, Shared, THREADS, BLOCKS) {
    TileMemory& memory = shared.tile;
    u32 pass = args.pass, digit = thread_index();
    Pairs from = pass == 0 ? Pairs(args.pairs) : Pairs(args.spare),
          to = pass == 0 ? Pairs(args.spare) : Pairs(args.pairs);
    Posts posts = {args.zeroed + 2 + digit, 2 * pass + 1};

    // Load.
    if (thread_index() == 0) shared.number = atomic_add(args.zeroed + pass, 1u);
    memory.clear_counts(DIGITS * STRIDE);
    sync_block();
    u32 tile = shared.number, start = 0;
    Slots slots(min(TILE, u32(args.len) - tile * TILE));
    fetch_in_order(memory.pairs(), from.from(tile * TILE), slots);
    if (tile == 0) {
        // The barrier that must pass before the next scan is the first one in `count_bins`.
        start = memory.scan.sum(digit < DIGITS ? args.counts[pass * DIGITS + digit] : 0).before;
    }
    wait_for_copies();

    // Deal. Only the last tile counts padding, and none looks at its posts.
    Words words = {};
    Judge judge = {args.faults, args.order};
    slots.each([&](u32 i) {
        words[i] = word_in_bin(slots, i, judge.rank(memory.keys().get(slots[i])) >> 8 * pass & 255,
                               DIGITS, slots[i]);
    });
    Tally tally = count_bins(words, slots, DIGITS, memory);
    if (digit < DIGITS && tile > 0) posts.post_count(tile, tally.count);
    deal_in_order(words, slots, memory);

    if (digit < DIGITS) {
        if (tile > 0) start = posts.look_back(tile);
        if (tile + 1 < block_count()) posts.post_end(tile, start + tally.count);
        shared.shifts[digit] = start - tally.start;
    }
    sync_block();

    // Store.
    Pairs pairs = memory.pairs();
    store_stably(slots.len, memory, [&](auto index) {
        UNROLL
        for (u32 row = 0; row < TILE; row += THREADS) {
            i32 i = row + thread_index();
            if (i < i32(slots.len)) {
                to.set(shared.shifts[(memory.words[i] >> INDEX_BITS) / STRIDE] + i,
                       pairs.get(index(i)));
            }
        }
    });
}
