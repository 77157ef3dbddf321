// Reduce-then-scan (Merrill and Grimshaw, "Parallel Scan for Stream Architectures"). Each level
// holds the totals of the tiles of the level below, and the items are level 0. Kernels reduce the
// levels upwards and then scan them downwards, so no workgroup waits for another, and the grouping
// of a total depends on its index alone.
//
// A primitive supplies the type `Total`, `total_of(i)` for one item, an associative `join`, and
// either `emit` or `finish`. It says whether `join` IS_COMMUTATIVE. Nothing needs an identity.

const TILE = THREADS * ITEMS;

var<workgroup> tile_totals: array<Total, TILE>;
var<workgroup> thread_totals: array<Total, THREADS>;

// The host says where this level and the next start in `totals`.
fn level_len() -> Index {
    var len = input_len();
    for (var below = 0u; below < level(); below++) {
        len = divide_up(len, TILE);
    }
    return len;
}

fn level_item(is_items: bool, i: Index) -> Total {
    if is_items {
        return total_of(i);
    }
    return totals[level_start() + u32(i)];
}

// Loads a tile of `count` items, and returns the total of this thread's share. That is ITEMS
// neighbours in `tile_totals`, unless any grouping will do.
fn load_tile(is_items: bool, first: Index, count: u32, is_any_grouping: bool) -> Total {
    // A thread past the end repeats the last item, so that no load waits for a branch.
    var loaded: array<Total, ITEMS>;
    for (var k = 0u; k < ITEMS; k++) {
        loaded[k] = level_item(is_items, first + Index(min(k * THREADS + thread, count - 1u)));
    }
    if is_any_grouping {
        for (var k = 1u; k < ITEMS; k++) {
            loaded[0] = join(loaded[0], loaded[k]);
        }
        return loaded[0];
    }
    for (var k = 0u; k < ITEMS; k++) {
        tile_totals[k * THREADS + thread] = loaded[k];
    }
    workgroupBarrier();

    let own = thread * ITEMS;
    var total = tile_totals[own];
    for (var k = 1u; k < ITEMS; k++) {
        if own + k < count {
            total = join(total, tile_totals[own + k]);
        }
    }
    return total;
}

// Leaves in `thread_totals` the total of each thread's share and all before it (Hillis and Steele,
// "Data Parallel Algorithms"). Joining four totals in each step halves the number of barriers.
fn scan_threads(share: Total, count: u32) {
    var total = share;
    thread_totals[thread] = total;
    workgroupBarrier();
    for (var reach = 1u; reach < THREADS; reach *= 4u) {
        for (var back = 1u; back < 4u; back++) {
            if thread >= back * reach && thread * ITEMS < count {
                total = join(thread_totals[thread - back * reach], total);
            }
        }
        workgroupBarrier();
        thread_totals[thread] = total;
        workgroupBarrier();
    }
}

fn reduce_level(is_items: bool) {
    let len = level_len();
    if len == Index(0) && is_top() != 0u && thread == 0u {
        finish_empty();
    }
    for (var tile = workgroup_index; Index(tile) < divide_up(len, TILE); tile += workgroup_count) {
        let first = Index(tile) * Index(TILE);
        let count = u32(min(len - first, Index(TILE)));
        let is_any_grouping = IS_COMMUTATIVE != 0u && count == TILE;
        scan_threads(load_tile(is_items, first, count, is_any_grouping), count);
        if thread == (count - 1u) / ITEMS {
            if is_top() != 0u {
                finish(thread_totals[thread]);
            } else {
                totals[next_level_start() + tile] = thread_totals[thread];
            }
        }
    }
}

fn reduce_items() { reduce_level(true); }
fn reduce_totals() { reduce_level(false); }

// Leaves in `tile_totals` the total of each item and all before it. The level above is scanned.
fn scan_tile(is_items: bool, tile: u32, count: u32) -> Total {
    var carry = Total();
    if tile > 0u {
        carry = totals[next_level_start() + tile - 1u];
    }
    scan_threads(load_tile(is_items, Index(tile) * Index(TILE), count, false), count);
    let own = thread * ITEMS;
    if own < count {
        var total = carry;
        if thread > 0u {
            total = thread_totals[thread - 1u];
            if tile > 0u {
                total = join(carry, total);
            }
        }
        for (var k = 0u; k < ITEMS; k++) {
            if k == 0u && thread == 0u && tile == 0u {
                total = tile_totals[0];
            } else if own + k < count {
                total = join(total, tile_totals[own + k]);
                tile_totals[own + k] = total;
            }
        }
    }
    workgroupBarrier();
    return carry;
}

fn scan_totals() {
    let len = u32(level_len());
    for (var tile = workgroup_index; tile * TILE < len; tile += workgroup_count) {
        let count = min(len - tile * TILE, TILE);
        _ = scan_tile(false, tile, count);
        for (var at = thread; at < count; at += THREADS) {
            totals[level_start() + tile * TILE + at] = tile_totals[at];
        }
    }
}

// Calls `emit` for each item, with the total before it and the total through it. Before the first
// item, the total is all zeros.
fn scan_items() {
    let len = input_len();
    if len == Index(0) && workgroup_index == 0u && thread == 0u {
        finish_empty();
    }
    // The last tiles go first, since the cache still holds them from the reduction.
    let tiles = u32(divide_up(len, TILE));
    for (var turn = workgroup_index; turn < tiles; turn += workgroup_count) {
        let tile = tiles - 1u - turn;
        let first = Index(tile) * Index(TILE);
        let count = u32(min(len - first, Index(TILE)));
        let carry = scan_tile(true, tile, count);
        for (var k = 0u; k < ITEMS; k++) {
            // A striped arrangement coalesces. A narrow output takes a blocked one, so that a thread
            // fills whole words and seldom needs an atomic.
            let at = select(k * THREADS + thread, thread * ITEMS + k, EMITS_NEIGHBOURS != 0u);
            if at < count {
                var before = carry;
                if at > 0u {
                    before = tile_totals[at - 1u];
                }
                emit(first + Index(at), before, tile_totals[at]);
            }
        }
        if thread == 0u && first + Index(count) == len {
            finish_scan(tile_totals[count - 1u]);
        }
        workgroupBarrier();
    }
}

// A primitive replaces those of these that it needs.
fn finish(total: Total) {}
fn finish_scan(total: Total) {}
fn finish_empty() {}
