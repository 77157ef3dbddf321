// The count phase: finds how many items each span has for each bin. The block that counts a
// segment's last chunk turns the counts into places, and lists the bins for the next level.
#pragma once
#include "sort/level.cuh"

// Turns a bin's count in each chunk into its count in earlier chunks, and returns its length.
DEVICE Offset sum_chunks(Offset* counts, u32 chunks, u32 bins) {
    constexpr u32 BATCH = 96 / sizeof(Offset);
    Offset total = 0;
    NO_UNROLL for (u32 first = 0; first < chunks; first += BATCH, counts += BATCH * bins) {
        Offset batch[BATCH];
        UNROLL for (u32 k = 0; k < BATCH; k++) batch[k] = first + k < chunks ? counts[k * bins] : 0;
        UNROLL for (u32 k = 0; k < BATCH; k++) {
            if (first + k < chunks) counts[k * bins] = total;
            total += batch[k];
        }
    }
    return total;
}

struct Counter {
    const Level& level;
    Plan plan;

    DEVICE void prepare(const Task& task, u32 at) {
        if (at == 0) plan = level.args.segments[task.segment].plan, level.load_splitters(plan);
        if (at % level.args.span != 0) return;
        u32* row = level.args.span_rows + level.span_row(plan, task.start + at);
        for (u32 bin = thread_index(); bin < plan.split.bins; bin += THREADS) {
            if (at == 0) level.shared.tile.counts[bin] = 0;
            row[bin] = level.shared.tile.counts[bin];
        }
    }

    DEVICE void work(const Task&, const Keys& keys, u32 len) {
        if (!warp_has_items(len)) return;
        u32 bins[ITEMS];
        classify(level.judge(), plan.split, level.shared.split.splitters, keys, len, bins);
        UNROLL for (u32 i = 0; i < ITEMS; i++)
            if (slot(i) < len) atomic_add(&level.shared.tile.counts[bins[i]], 1u);
    }

    DEVICE void close(const Task& task) {
        Offset* row = level.args.chunk_rows + level.chunk_row(plan, task.start);
        for (u32 bin = thread_index(); bin < plan.split.bins; bin += THREADS) row[bin] = level.shared.tile.counts[bin];
        sync_block();
        u32 chunks = pieces_of(plan.len, level.chunk());
        u32* counted = &level.args.segments[task.segment].chunks_counted;
        if (sync_block_any(thread_index() == 0 && atomic_add_acq_rel(counted, 1) + 1 == chunks)) place_bins(chunks);
    }

    DEVICE void place_bins(u32 chunks) {
        Offset start = plan.start;
        NO_UNROLL for (u32 first = 0; first < plan.split.bins; first += THREADS) {
            u32 bin = first + thread_index();
            Offset len = bin < plan.split.bins ? sum_chunks(level.args.chunk_rows + plan.chunk_rows + bin, chunks, plan.split.bins) : 0;
            Scanned<Offset> lens = level.shared.scan.sum(len);
            if (bin < plan.split.bins) level.args.bin_starts[plan.first_bin + bin] = start + lens.before;
            if (len > 0) list_bin(start + lens.before, len, settled(bin));
            start += lens.total;
            sync_block();
        }
    }

    // Under a true order a random split shrinks a segment several times over, so the chance of
    // using up the levels is below 2^-100. Under a false one, any arrangement will do.
    DEVICE bool settled(u32 bin) const {
        if (level.depth + 3 >= LEVELS) return true;
        if (plan.split.method == Method::FineRuler) return bin > 0 && bin + 1 < plan.split.bins;
        return plan.split.method == Method::Twins && bin > 0 && level.shared.split.splitters.has_twin[bin - 1];
    }

    DEVICE void list_bin(Offset start, Offset len, bool settled) const {
        bool lands_in_input = level.reads_spare();
        if (lands_in_input && (settled || len == 1)) return;
        Progress& next = level.args.progress[level.depth + 1];
        if (len <= TILE) level.args.buckets[next.finish.add_tasks(1)] = {start, u32(len), settled};
        else level.args.extents[next.plan.add_tasks(1)] = {start, len, settled};
    }
};
