// Where the items of a bin are, and how a tile is gathered from them.
//
// A level sorts each tile of a segment by bin and writes it back whole, with its bin offsets: where
// each bin starts within the tile, and then the tile's length. A bin is thus one fragment of every
// tile, and so is a run of neighbouring bins. The next level gathers those. The usual radix sort
// scatters instead, but short reads cost far less than short writes, and this way needs no
// histogram beforehand.
#pragma once
#include "sort/levels/level_tile.cuh"

// The items of some neighbouring bins in one tile, as positions within the tile.
struct Fragment {
    u32 first, end;

    DEVICE u32 len() const { return end - first; }
};

// The fragments of some neighbouring bins. Fragment i is in tile i of the segment that they were
// split from.
//
// The bin offsets are stored in groups of INTERLEAVED_TILES tiles, as
// `offsets[group][bin][tile in group]`, so that one 8-byte load gives a bin's offset in all tiles
// of a group.
struct Fragments {
    static_assert(INTERLEAVED_TILES * sizeof(u16) == sizeof(u64));

    const u16* offsets;  // The first bin's offset in the first tile.
    Offset segment_start;
    u32 count;  // Zero means that the items are contiguous already, and have no fragments.
    u16 bins;
    u16 offsets_per_tile;
    u32 tile_len;

    // How far a bin's offset in tile `i` is stored from its offset in the first tile.
    static DEVICE u64 offset_index(u32 i, u32 offsets_per_tile) {
        return u64(i - i % INTERLEAVED_TILES) * offsets_per_tile + i % INTERLEAVED_TILES;
    }

    // A fragment ends where the next bin starts.
    DEVICE Fragment operator[](u32 i) const {
        u64 index = offset_index(i, offsets_per_tile);
        return {offsets[index], offsets[index + bins * INTERLEAVED_TILES]};
    }

    // The position in the buffer of the first item of fragment `i`.
    DEVICE Offset origin(u32 i, const Fragment& fragment) const {
        return segment_start + Offset(i) * tile_len + fragment.first;
    }

    // Calls `visit(i, fragment)` for each fragment in `first..end`, where `first` starts a group.
    // The loads of BATCH groups are in flight at once.
    template <u32 BATCH, class Visit>
    DEVICE void for_each(u32 first, u32 end, Visit visit) const {
        NO_UNROLL
        for (; first < end; first += BATCH * INTERLEAVED_TILES) {
            u64 starts[BATCH], ends[BATCH];
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                u32 last_group = (end - 1) / INTERLEAVED_TILES * INTERLEAVED_TILES;
                const u16* group =
                    offsets +
                    offset_index(min(first + k * INTERLEAVED_TILES, last_group), offsets_per_tile);
                move_aligned<8>(&starts[k], group);
                move_aligned<8>(&ends[k], group + bins * INTERLEAVED_TILES);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                NO_UNROLL
                for (u32 i = first + k * INTERLEAVED_TILES;
                     i < min(first + (k + 1) * INTERLEAVED_TILES, end); i++) {
                    u32 shift = i % INTERLEAVED_TILES * 16;
                    visit(i, Fragment{u16(starts[k] >> shift), u16(ends[k] >> shift)});
                }
            }
        }
    }
};

// The fragments that fill one tile: those in `first..end`, less `skip` items at the start of the
// first.
struct FragmentRange {
    u32 first, end;
    u32 skip;
};

// Maps a slot of the tile to the position of the item that is gathered into it.
//
// The fragments that have items are numbered in order, and `tile.origins[n]` is what to add to a
// slot of fragment n to get its item's position. A head flag marks the slot where each fragment
// starts, so a slot finds its fragment by counting the flags up to itself.
struct GatherMap {
    // Bit l of `masks[i]` is the head flag of lane l's item i. A warp's first slot is never
    // flagged.
    struct alignas(16) HeadFlags {
        LaneMask masks[ITEMS];
    };
    HeadFlags heads[Tile::WARPS];
    // The number of the fragment that holds each warp's first slot.
    u32 first_fragments[Tile::WARPS];

    // Maps the first `tile_len` items of the fragments. It ends with a barrier.
    DEVICE void build(Tile& tile, const Fragments& fragments, FragmentRange range, u32 tile_len) {
        constexpr u32 WARP_ITEMS = Slots::WARP_ITEMS;
        // One scan makes two sums. An item counts as ONE_ITEM, and a fragment that has any counts
        // as 1, so a batch must have fewer fragments than ONE_ITEM.
        constexpr u32 ONE_ITEM = 512;
        constexpr u32 BATCH = min(THREADS, ONE_ITEM - 1);

        if (lane_index() < ITEMS) heads[warp_index()].masks[lane_index()] = 0;
        u32 items = 0;
        u32 numbered = 0;
        NO_UNROLL
        for (u32 first = range.first; first < range.end && items < tile_len; first += BATCH) {
            // Each thread reads one fragment, and the scan gives it a first slot and a number.
            u32 i = first + thread_index();
            Fragment fragment = thread_index() < BATCH && i < range.end ? fragments[i] : Fragment{};
            if (i == range.first) fragment.first += range.skip;
            u32 len = fragment.len();
            Scanned<u32> sums = tile.scan.sum(len * ONE_ITEM + (len > 0));
            u32 slot = items + sums.before / ONE_ITEM;
            u32 number = numbered + sums.before % ONE_ITEM;

            // Record its origin, its head flag, and the warps whose first slots it holds.
            if (len > 0 && slot < tile_len) {
                tile.origins[number] = fragments.origin(i, fragment) - slot;
                if (slot % WARP_ITEMS != 0) {
                    atomic_or(&heads[slot / WARP_ITEMS].masks[slot % WARP_ITEMS / WARP],
                              LaneMask(1) << slot % WARP);
                }
                NO_UNROLL
                for (u32 warp = (slot + WARP_ITEMS - 1) / WARP_ITEMS;
                     warp * WARP_ITEMS < min(slot + len, tile_len); warp++) {
                    first_fragments[warp] = number;
                }
            }
            items += sums.total / ONE_ITEM;
            numbered += sums.total % ONE_ITEM;
            sync_block();
        }
    }

    // Finds the position of the item for each of this thread's slots.
    DEVICE void find_origins(const Tile& tile, const Slots& slots, Offset (&origins)[ITEMS]) const {
        if (!slots.warp_has_items()) return;
        const Offset* fragment_origin = tile.origins + first_fragments[warp_index()];
        LaneMask up_to_this_lane = lanes_below() << 1 | 1;
        HeadFlags flags = heads[warp_index()];
        slots.for_each([&](u32 i) {
            origins[i] =
                fragment_origin[count_ones(flags.masks[i] & up_to_this_lane)] + slots.clamped(i);
            fragment_origin += count_ones(flags.masks[i]);
        });
    }
};
