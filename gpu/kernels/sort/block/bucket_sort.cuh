// Block bucket sort, for a tile whose radix keys are spread evenly over their range (Knuth, "The
// Art of Computer Programming", volume 3: address calculation sorting). Its time does not depend on
// the width of a key.
//
// Linear binning cuts each radix key down to a coarse key that fits in a tag:
//
//     | bin | FINE_BITS that order the tags within a bin | INDEX_BITS |
//
// Each segment has as many bins as slots, so most bins hold very few tags. One counting sort puts
// the tags in their bins, and odd-even transposition sorts all bins at once, in registers. The few
// tags whose coarse keys tie are then put right by comparing their keys.
#pragma once
#include "sort/block/rank.cuh"
#include "sort/block/segments.cuh"

// COUNT consecutive tags in each thread's registers: a blocked arrangement.
//
// A warp's first and last lanes are a halo. They hold copies of the neighbouring warps' tags, and
// store nothing. If no bin has over COUNT tags, a warp thus holds the whole of every bin that its
// inner lanes touch, and can sort them without a barrier.
template <u32 COUNT>
struct BlockedTags {
    static constexpr u32 INNER_LANES = WARP - 2;
    static constexpr u32 WARP_TAGS = INNER_LANES * COUNT;
    static_assert(COUNT % 2 == 0 && COUNT <= 32);

    // The rank of this thread's first tag. It is negative in the first warp's first lane.
    i32 first = (warp_index() * INNER_LANES + lane_index() - 1) * COUNT;
    alignas(8) u32 tags[COUNT];

    static DEVICE bool warp_has_tags(u32 len) { return warp_index() * INNER_LANES * COUNT < len; }
    DEVICE bool owns_tags(u32 len) const {
        return lane_index() - 1 < INNER_LANES && first < i32(len);
    }

    // A lane that is off either end of the tile gets tags that no swap moves.
    DEVICE void load(const u32* tile_tags, u32 len) {
        UNROLL
        for (u32 i = 0; i < COUNT; i++) tags[i] = first < 0 ? 0 : MAX_TAG;
        if (u32(first) >= len) return;
        UNROLL
        for (u32 i = 0; i < COUNT; i += 2) move_aligned<8>(tags + i, tile_tags + first + i);
    }

    DEVICE void store(u32* tile_tags) const {
        UNROLL
        for (u32 i = 0; i < COUNT; i += 2) move_aligned<8>(tile_tags + first + i, tags + i);
    }

    // Odd-even transposition across the warp. It sorts every bin of up to `rounds` tags.
    DEVICE void sort(u32 rounds) {
        auto compare_and_swap = [](u32& left, u32& right) {
            u32 low = min(left, right);
            right = max(left, right);
            left = low;
        };
        NO_UNROLL
        for (u32 round = 0; round < rounds; round += 2) {
            // The even round stays within a thread.
            UNROLL
            for (u32 i = 0; i < COUNT; i += 2) compare_and_swap(tags[i], tags[i + 1]);

            // The odd round also pairs a thread's end tags with those of its neighbours.
            u32 before = shuffle_up(tags[COUNT - 1], 1);
            u32 after = from_next_lane(tags[0]);
            UNROLL
            for (u32 i = 1; i + 1 < COUNT; i += 2) compare_and_swap(tags[i], tags[i + 1]);
            if (lane_index() > 0) compare_and_swap(before, tags[0]);
            if (lane_index() < WARP - 1) compare_and_swap(tags[COUNT - 1], after);
        }
    }

    // A flag mask whose bit i says that tag i has the same coarse key as the next tag of the tile.
    DEVICE u32 ties(u32 len) const {
        u32 ties = 0;
        u32 after = from_next_lane(tags[0]);
        UNROLL
        for (u32 i = 0; i < COUNT; i++) {
            u32 next = i + 1 < COUNT ? tags[(i + 1) % COUNT] : after;
            if ((tags[i] ^ next) <= INDEX_MASK) ties |= 1u << i;
        }
        // The tile's last tag, and whatever follows it, ties with nothing.
        return u32(first) >= len ? 0 : ties & u32((1ull << min(len - 1 - first, COUNT)) - 1);
    }

    static DEVICE u32 from_next_lane(u32 value) {
        return shuffle(value, (lane_index() + 1) % WARP);
    }
};

// Insertion-sorts runs of tags whose coarse keys tie, by their real keys. Bit i of `heads` says
// that a run starts at rank `first + i`, and bit i of `ties` that the tag there ties with the next.
template <class Tile>
DEVICE void sort_tied_runs(Tile& tile, const typename Tile::Comparator& comparator, u32 first,
                           u32 heads, u64 ties) {
    auto comparand = [&](u32 tag) { return comparator.comparand(tile.key(tag & INDEX_MASK)); };
    NO_UNROLL
    for (; heads != 0; heads &= heads - 1) {
        u32 head = trailing_zeros(heads);
        u32 last = trailing_zeros(~(ties >> head));
        u32* run = tile.tags + first + head;
        NO_UNROLL
        for (u32 next = 1; next <= last; next++) {
            u32 tag = run[next];
            u32 place = next;
            auto key = comparand(tag);
            NO_UNROLL
            for (; place > 0 && comparator.less(key, comparand(run[place - 1])); place--) {
                run[place] = run[place - 1];
            }
            run[place] = tag;
        }
    }
}

// Sorts the tile's tags, unless its count shows that a bin is too long to sort in registers. It
// returns whether it did. The counters must be zero. It reads only this thread's slots before its
// first barrier, and ends with a barrier either way.
template <class Tile, class Segments>
DEVICE bool block_bucket_sort(Tile& tile, const typename Tile::Slots& slots,
                              const typename Tile::Comparator& comparator,
                              const Segments& segments) {
    constexpr u32 BIN_BITS = floor_log2(Tile::LEN + WARP - 1) + 1;
    constexpr u32 FINE_BITS = 32 - BIN_BITS - INDEX_BITS;
    constexpr u32 BIN_SHIFT = FINE_BITS + INDEX_BITS;
    constexpr u32 MAX_BIN_LEN = Tile::BLOCKED_TAGS;
    using Blocked = BlockedTags<MAX_BIN_LEN>;
    static_assert(Blocked::WARP_TAGS >= Tile::Slots::WARP_ITEMS);
    u32 len = slots.len;

    // With more copies of each key than this, some bin is likely to be too long, so they are not
    // worth counting.
    constexpr u32 MAX_MEAN_COPIES = 4;
    auto range = key_range(tile, slots, comparator);
    if (range.width <= (Segments::IS_ONE ? len / MAX_MEAN_COPIES : 0)) return false;

    // Make the tags. One segment takes all bins. With several, a key's share of the range is scaled
    // to its own segment's bins.
    constexpr u32 SHARE_BITS = 32 - INDEX_BITS;
    auto binning = LinearBinning<typename Tile::RadixKey>::over(
        range, Segments::IS_ONE ? Tile::LEN << FINE_BITS : 1 << SHARE_BITS);
    u32 tags[Tile::ITEMS] = {};
    slots.for_each([&](u32 i) {
        u32 coarse_key = binning.bin(comparator.radix_key(tile.key(slots[i])));
        if constexpr (!Segments::IS_ONE) {
            SlotRange segment = segments.segment_of(slots[i]);
            coarse_key = (segment.start << FINE_BITS) +
                         (coarse_key * segment.len >> (SHARE_BITS - FINE_BITS));
        }
        if (slots.is_padding(i)) coarse_key = (Tile::LEN + lane_index()) << FINE_BITS;
        tags[i] = (coarse_key << INDEX_BITS) + slots[i];
    });

    // Count, and find the longest bin.
    count_items(tile, slots, [&](u32 i) { return tags[i] >> BIN_SHIFT; });
    CounterScan<Tile::ITEMS, Tile> scan(tile, Tile::LEN);
    u32 longest_bin = warp_max(scan.max_count);
    if (lane_index() == 0) tile.warp_max_counts[warp_index()] = longest_bin;
    scan.scan_across_block(tile);
    longest_bin = warp_max(tile.warp_max_counts[min(lane_index(), Tile::WARPS - 1)]);
    // One thread breaks the ties of a bin, which in a short tile soon takes longer than another
    // sort.
    if (longest_bin > (len <= 2 * Tile::THREADS ? MAX_BIN_LEN / 2 + 1 : MAX_BIN_LEN)) return false;
    scan.store_ranks();
    sync_block();

    // Scatter the tags to their bins, in any order within a bin.
    u32 ranks[Tile::ITEMS] = {};
    slots.for_each([&](u32 i) {
        // Otherwise the compiler would keep each counter's address in a register since the count.
        tags[i] = opaque(tags[i]);
        ranks[i] = atomic_add(&tile.counters[opaque(tags[i] >> BIN_SHIFT)], 1u);
    });
    scatter_tags(tile, slots, tags, ranks);

    // Sort the bins.
    Blocked blocked;
    bool is_active = Blocked::warp_has_tags(len);
    blocked.load(tile.tags, len);
    sync_block();
    if (is_active) blocked.sort(longest_bin);
    if (blocked.owns_tags(len)) blocked.store(tile.tags);
    sync_block();
    if (Tile::Comparator::IS_EXACT && Segments::IS_ONE && binning.has_bin_per_key()) return true;

    // Break ties. A run belongs to the thread that has its head, and may reach into the next lane's
    // tags.
    if (is_active) {
        u32 ties = blocked.ties(len);
        u32 ties_with_previous = ties << 1 | shuffle_up(ties, 1) >> (MAX_BIN_LEN - 1);
        u64 ties_of_two_lanes = u64(Blocked::from_next_lane(ties)) << MAX_BIN_LEN | ties;
        if (blocked.owns_tags(len)) {
            sort_tied_runs(tile, comparator, blocked.first, ties & ~ties_with_previous,
                           ties_of_two_lanes);
        }
    }
    sync_block();
    return true;
}
