// Where the items of a bin are. Each tile of a segment is dealt by bin and written back whole, with
// a row that says where its bins start. A bin is thus one run from each tile, to be gathered.
// Short reads cost far less than short writes, and nothing has to be counted beforehand.
#pragma once
#include "sort/tile.cuh"

struct Run {
    u32 first, end;
};  // Within its tile.

// The rows of this many tiles are interleaved, so that one load gives a bin's entry in them all.
constexpr u32 GROUP = 4;

struct Runs {
    const u16* entries;  // The bin's, in the first tile's row.
    Offset start;        // The segment's.
    u32 row, tile;       // Their lengths.
    u32 count;           // If none, the items are side by side already.

    // Where the row of tile `i` starts, among rows of this length.
    static DEVICE u64 entry(u32 i, u32 row) { return u64(i - i % GROUP) * row + i % GROUP; }
    DEVICE Run operator[](u32 i) const {
        return {entries[entry(i, row)], entries[entry(i, row) + GROUP]};
    }

    // Calls `visit(i, run)` for runs `first..end`, which start with a group. BATCH groups load at
    // once.
    template <u32 BATCH, class Visit>
    DEVICE void walk(u32 first, u32 end, Visit visit) const {
        NO_UNROLL
        for (; first < end; first += BATCH * GROUP) {
            u64 groups[BATCH][2];
            UNROLL
            for (u32 k = 0; k < 2 * BATCH; k++) {
                move_aligned<8>(
                    &groups[k / 2][k % 2],
                    entries + entry(min(first + k / 2 * GROUP, (end - 1) / GROUP * GROUP), row) +
                        k % 2 * GROUP);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                NO_UNROLL
                for (u32 i = first + k * GROUP; i < min(first + (k + 1) * GROUP, end); i++) {
                    visit(i, Run{u16(groups[k][0] >> i % GROUP * 16),
                                 u16(groups[k][1] >> i % GROUP * 16)});
                }
            }
        }
    }
    DEVICE Offset origin(u32 i, const Run& run) const {
        return start + Offset(i) * tile + run.first;
    }
};

// The runs that fill one tile: those in `first..end`, less `skip` items of the first.
struct Cut {
    u32 first, end, skip;
};

// Leads from a slot to its item. The tile's `origins` get what to add to the slots of each run.
struct RunMap {
    struct alignas(16) Heads {
        LaneMask rows[ITEMS];
    };
    Heads heads[WARPS];  // The slots where a run starts, but for a warp's first.
    u32 first_runs[WARPS];

    // Maps up to `most` items, and returns how many the runs have, or else some number over `most`.
    // Every thread tells `seen(run)` of as many runs, some of which are empty.
    template <class Seen>
    DEVICE u32 build(const Runs& runs, Cut cut, u32 most, TileMemory& memory, Seen seen) {
        // One sum counts items, and in its low bits the runs that have any.
        constexpr u32 ITEM = 512, BATCH = min(THREADS, ITEM - 1);
        if (lane_index() < ITEMS) heads[warp_index()].rows[lane_index()] = 0;
        u32 items = 0, listed = 0;
        NO_UNROLL
        for (u32 first = cut.first; first < cut.end && items <= most; first += BATCH) {
            u32 i = first + thread_index();
            Run run = thread_index() < BATCH && i < cut.end ? runs[i] : Run{};
            seen(run);
            if (i == cut.first) run.first += cut.skip;
            u32 len = run.end - run.first;
            Scanned<u32> sums = memory.scan.sum(len * ITEM + (len > 0));

            u32 slot = items + sums.before / ITEM, number = listed + sums.before % ITEM;
            if (len > 0 && slot < most) {
                memory.origins[number] = runs.origin(i, run) - slot;
                if (slot % Slots::SHARE != 0) {
                    atomic_or(&heads[slot / Slots::SHARE].rows[slot % Slots::SHARE / WARP],
                              LaneMask(1) << slot % WARP);
                }
                NO_UNROLL
                for (u32 warp = (slot + Slots::SHARE - 1) / Slots::SHARE;
                     warp * Slots::SHARE < min(slot + len, most); warp++) {
                    first_runs[warp] = number;
                }
            }
            items += sums.total / ITEM, listed += sums.total % ITEM;
            sync_block();
        }
        return items;
    }

    DEVICE void locate(const Slots& slots, const TileMemory& memory,
                       Offset (&origins)[ITEMS]) const {
        if (!slots.any()) return;
        const Offset* run = memory.origins + first_runs[warp_index()];
        LaneMask through = lanes_below() << 1 | 1;
        Heads mine = heads[warp_index()];
        slots.each([&](u32 i) {
            origins[i] = run[count_ones(mine.rows[i] & through)] + slots.real(i);
            run += count_ones(mine.rows[i]);
        });
    }
};
