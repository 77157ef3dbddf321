// Writes the first k keys of each long segment's stable sort, with their positions. The input is
// cut into one chunk for each block. The warps of a block share each piece of a long segment that
// lies in its chunk, and merge their lists. If the segment has several pieces, each block stores
// its list in global memory, and the last to do so merges them all.
//
// Preamble: the types of the arguments; Position, which holds any position and a tile more; Index,
// the type that the sink takes them in; THREADS, a power of two; BLOCKS (per multiprocessor); and
// MOST_K, ITEMS and SAMPLED for a `WarpList`.
#include "draft.cuh"
#include "warp/search.cuh"
#include "warp/top_k.cuh"

using KeyRanking = Ranking<KeyComparator<Order, ItemOf<Keys>>, Position>;
using Top = WarpList<KeyRanking, MOST_K, ITEMS, SAMPLED>;
using List = Top::List;
constexpr u32 WARPS = THREADS / WARP;

// The lists of the two segments that can cross the edges of a chunk.
struct ChunkLists {
    List from_before;  // That of the segment that starts in an earlier chunk.
    List into_next;    // That of the segment that starts in this chunk, and ends in a later one.
};

struct Args {
    Faults faults;
    Keys keys;
    Offsets offsets;
    Order order;
    Sink sink;
    u64 segments;
    u64 most_for_warp;  // A segment of more keys than this is long.
    u64 k, len, chunk_len;
    ChunkLists* lists;
    // For the segment of each `into_next`, how many lists are stored. They are zero between
    // launches.
    u32* arrivals;
};
struct Shared {
    // A warp is done with its queue by the time that it stores its list.
    union {
        Top::Queue queue;
        List list;
    } warps[WARPS];
};

// Merges the lists of all warps into that of warp 0, in a binary tree.
DEVICE void merge_warps(Shared& shared, Top& top) {
    u32 warp = warp_index();
    NO_UNROLL
    for (u32 distance = 1; distance < WARPS; distance *= 2) {
        if (warp % (2 * distance) == distance) top.store(shared.warps[warp].list);
        sync_block();
        if (warp % (2 * distance) == 0) top.merge(shared.warps[warp + distance].list);
    }
}

// Takes the piece `from..to` of the segment `start..end`.
OUTLINED_IN_DRAFT void select_in_piece(const Args& args, Shared& shared, u64 segment, u64 start,
                                       u64 end, u64 from, u64 to) {
    KeyRanking ranking = {{args.faults, args.order}};
    Top top(ranking, u32(args.k));
    u32 warp = warp_index();

    // Make the list of the piece.
    u64 share = (to - from + THREADS - 1) / THREADS * WARP;
    top.select(args.keys, Position(min(from + warp * share, to)),
               Position(min(from + (warp + 1) * share, to)), shared.warps[warp].queue);
    merge_warps(shared, top);

    if (to - from < end - start) {
        // Store the list, and leave unless it is the segment's last.
        u32 first_chunk = u32(start / args.chunk_len), last_chunk = u32((end - 1) / args.chunk_len);
        auto list_of = [&](u32 chunk) {
            return chunk == first_chunk ? args.lists[chunk].into_next
                                        : args.lists[chunk].from_before;
        };
        if (warp == 0) top.store(list_of(block_index()));
        sync_warp();
        u32* arrivals = args.arrivals + first_chunk;
        bool is_last =
            thread_index() == 0 && atomic_add_acq_rel(arrivals, 1u) == last_chunk - first_chunk;
        if (!sync_block_any(is_last)) return;
        if (is_last) *arrivals = 0;

        // Merge the lists of all pieces.
        top.clear();
        for (u32 chunk = first_chunk + warp; chunk <= last_chunk; chunk += WARPS) {
            top.merge(list_of(chunk));
        }
        merge_warps(shared, top);
    }

    // The next piece reuses the shared memory.
    sync_block();
    if (warp == 0) top.write<Index>(args.keys, args.sink, segment);
}

KERNEL(top_k_chunks, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    u64 first = block_index() * args.chunk_len;
    u64 chunk_end = min(first + args.chunk_len, args.len);

    // No long segment fits between two probes, and the last probe is at the end of the chunk.
    u64 probe = first;
    NO_UNROLL
    while (true) {
        u64 segment = segment_of(faults, args.offsets, args.segments, probe);
        u64 start = args.offsets.at(faults, segment);
        u64 end = args.offsets.at(faults, segment + 1);
        if (end - start > args.most_for_warp) {
            select_in_piece(args, shared, segment, start, end, max(start, first),
                            min(end, chunk_end));
        }
        if (end >= chunk_end) return;
        probe = min(max(end, probe + args.most_for_warp), chunk_end - 1);
    }
}
