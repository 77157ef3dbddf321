// The state of a sort that takes several levels. A level splits each segment into bins, which go
// to the other side: from the input to its spare copy, or back. A bin that fits a tile is a
// bucket, and is finished. A longer one is a segment of the next level.
//
// A segment is counted in chunks and moved in spans. A chunk is whole spans, and a span whole tiles.
//
// Preamble: LEVELS, and the sizes that the host assumes: PROGRESS_BYTES, EXTENT_BYTES, SEGMENT_BYTES.
#pragma once
#include "sort/by_rank.cuh"
#include "sort/phase.cuh"
#include "sort/split.cuh"

// A segment that is yet to be planned.
struct Extent {
    Offset start, len;
    bool settled;
};

// A segment's split, and where its entries start in the tables of Args.
struct Plan {
    Offset start, len;
    Split split;
    Offset first_bin, span_rows, chunk_rows;
};

struct Segment {
    Plan plan;
    u32 chunks_counted;
};

// One level's counters. The last three are how much of each table it has handed out.
struct Progress {
    Phase plan, finish, count, move;
    Offset bins, span_rows, chunk_rows;
};

static_assert(sizeof(Progress) <= PROGRESS_BYTES && sizeof(Segment) <= SEGMENT_BYTES);
static_assert(sizeof(Task) == 8 + sizeof(Offset) && sizeof(Extent) <= EXTENT_BYTES);

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs spare;
    u64 len, seed;
    u32 bucket, tile, span, first_chunk, chunk;  // Lengths. The first level has its own chunks.
    Progress* progress;
    Extent* extents;
    Segment* segments;
    Task *buckets, *chunks, *spans;
    Splitter* splitters;
    bool* has_twin;
    Offset* bin_starts;
    Offset* chunk_rows;  // For each chunk and bin, the bin's items in earlier chunks.
    u32* span_rows;      // For each span and bin, the bin's items earlier in the chunk.
};

struct Shared {
    TileMemory tile;
    union {
        Repairs repairs;
        struct {
            Splitters splitters;
            Offset shifts[BINS];  // From a sorted word's place to its item's, by bin.
        } split;
    };
    BlockScan<Offset, THREADS> scan;
    Task drawn[2];
    Offset claims[3];  // A segment's first bin, span and chunk, while it is planned.
};

struct Level {
    const Args& args;
    Shared& shared;
    u32 depth;

    DEVICE Judge judge() const { return {args.faults, args.order}; }
    DEVICE Progress& progress() const { return args.progress[depth]; }
    DEVICE bool reads_spare() const { return depth % 2 == 1; }
    DEVICE const Pairs& from() const { return reads_spare() ? args.spare : args.pairs; }
    DEVICE const Pairs& to() const { return reads_spare() ? args.pairs : args.spare; }
    DEVICE u32 chunk() const { return depth == 0 ? args.first_chunk : args.chunk; }

    // Where the rows of the span and of the chunk that hold `position` start.
    DEVICE Offset span_row(const Plan& plan, Offset position) const {
        return plan.span_rows + (position - plan.start) / args.span * plan.split.bins;
    }
    DEVICE Offset chunk_row(const Plan& plan, Offset position) const {
        return plan.chunk_rows + (position - plan.start) / chunk() * plan.split.bins;
    }

    // Copies a plan's splitters, if it has any, to shared memory.
    DEVICE void load_splitters(const Plan& plan) const {
        if (plan.split.method < Method::Splitters) return;
        for (u32 bin = thread_index(); bin < plan.split.bins; bin += THREADS) {
            shared.split.splitters.tree[bin] = args.splitters[plan.first_bin + bin];
            shared.split.splitters.has_twin[bin] = args.has_twin[plan.first_bin + bin];
        }
    }
};

DEVICE u32 pieces_of(Offset len, u32 piece) { return (len - 1) / piece + 1; }
