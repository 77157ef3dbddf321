// A stable merge sort of entries whose first field is the key. Workgroups sort tiles, and each
// later pass merges pairs of runs from `runs` into `merged`. Every merge is divided along its merge
// path (Odeh, Green, Mwassi, Shmueli and Birk, "Merge Path: Parallel Merging Made Simple").
//
// If the comparator is not an order, the pieces of a merge may overlap or leave gaps. That is
// checked, and such a merge leaves its entries where they are, so that none is lost.

const TILE = THREADS * ITEMS;

var<workgroup> tile_entries: array<Input, TILE>;
var<workgroup> thread_splits: array<u32, THREADS>;
var<workgroup> is_tile_invalid: atomic<u32>;

fn goes_before(a: Input, b: Input) -> bool { return is_less(a.f0, b.f0) != 0u; }

fn entry_at(is_in_tile: bool, at: u32) -> Input {
    if is_in_tile {
        return tile_entries[at];
    }
    return runs[at];
}

// Two neighbouring runs, of which the second starts at `middle`.
struct Pair {
    start: u32,
    middle: u32,
    end: u32,
}

fn pair_around(at: u32, left_len: u32, pair_len: u32, len: u32) -> Pair {
    let start = min(at - at % pair_len, len);
    return Pair(start, start + min(left_len, len - start), start + min(pair_len, len - start));
}

// How far the merge has come in the left run, once it has filled the places before `at`.
fn split_at(is_in_tile: bool, pair: Pair, at: u32) -> u32 {
    let taken = at - pair.start;
    var low = pair.start + taken - min(taken, pair.end - pair.middle);
    var high = min(at, pair.middle);
    while low < high {
        let left = low + (high - low) / 2u;
        let right = pair.middle + (at - left) - 1u;
        if goes_before(entry_at(is_in_tile, right), entry_at(is_in_tile, left)) {
            high = left;
        } else {
            low = left + 1u;
        }
    }
    return low;
}

// Where a piece of a merge ends in the left run. The next split may be that of another pair.
fn end_in_left(pair: Pair, end: u32, next_split: u32) -> u32 {
    return select(next_split, pair.middle, end == pair.end);
}

// Every thread calls this, with the pair that holds its own ITEMS places.
fn merge_in_tile(pair: Pair) {
    let first = min(thread * ITEMS, pair.end);
    let count = min(ITEMS, pair.end - first);
    var left = split_at(true, pair, first);
    thread_splits[thread] = left;
    workgroupBarrier();
    let left_end = end_in_left(pair, first + count, thread_splits[(thread + 1u) % THREADS]);
    if left_end - left > count {
        atomicStore(&is_tile_invalid, 1u);
    }
    workgroupBarrier();

    let moved = select(count, 0u, atomicLoad(&is_tile_invalid) != 0u);
    var right = pair.middle + (first - left);
    let right_end = pair.middle + (first + count - left_end);
    var entries: array<Input, ITEMS>;
    for (var k = 0u; k < ITEMS; k++) {
        if k < moved {
            var takes_right = left == left_end;
            if left < left_end && right < right_end {
                takes_right = goes_before(tile_entries[right], tile_entries[left]);
            }
            entries[k] = tile_entries[select(left, right, takes_right)];
            left += u32(!takes_right);
            right += u32(takes_right);
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < ITEMS; k++) {
        if k < moved {
            tile_entries[first + k] = entries[k];
        }
    }
    workgroupBarrier();
}

fn store_tile(first: u32, count: u32) {
    for (var at = thread; at < count; at += THREADS) {
        if is_last_pass() != 0u {
            output(Index(first + at), tile_entries[at]);
        } else {
            merged[first + at] = tile_entries[at];
        }
    }
    workgroupBarrier();
}

fn sort_tiles() {
    let len = u32(input_len());
    if workgroup_index == 0u && thread == 0u {
        atomicStore(&splits[IS_INVALID], 0u);
    }
    for (var first = workgroup_index * TILE; first < len; first += workgroup_count * TILE) {
        let count = min(len - first, TILE);
        for (var at = thread; at < count; at += THREADS) {
            tile_entries[at] = input(Index(first + at));
        }
        atomicStore(&is_tile_invalid, 0u);
        workgroupBarrier();

        // Each thread sorts its own entries by insertion.
        let own = thread * ITEMS;
        for (var next = own + 1u; next < min(own + ITEMS, count); next++) {
            let entry = tile_entries[next];
            var at = next;
            for (; at > own && goes_before(entry, tile_entries[at - 1u]); at--) {
                tile_entries[at] = tile_entries[at - 1u];
            }
            tile_entries[at] = entry;
        }
        workgroupBarrier();
        for (var run_len = ITEMS; run_len < count; run_len *= 2u) {
            merge_in_tile(pair_around(own, run_len, 2u * run_len, count));
        }
        store_tile(first, count);
    }
}

// Lays an input that is sorted already in `merged`, from `run_start()` on.
fn store_run() {
    atomicStore(&splits[IS_INVALID], 0u);
    let len = u32(input_len());
    for (var at = workgroup_index * THREADS + thread; at < len; at += workgroup_count * THREADS) {
        merged[run_start() + at] = input(Index(at));
    }
}

// `splits` holds a flag that some pass was invalid, and then the split at the start of each tile.
const IS_INVALID = 0u;

// Neighbouring workgroups overlap by a tile, so that each can check the ends of its own.
fn split_tiles() {
    let len = u32(input_len());
    const TILES = THREADS - 1u;
    for (var tile = workgroup_index * TILES; tile * TILE < len; tile += workgroup_count * TILES) {
        let first = min((tile + thread) * TILE, len);
        let pair = pair_around(first, left_len(), pair_len(), len);
        let left = split_at(false, pair, first);
        thread_splits[thread] = left;
        workgroupBarrier();
        if first < len && thread < TILES {
            let count = min(TILE, len - first);
            let left_end = end_in_left(pair, first + count, thread_splits[thread + 1u]);
            atomicStore(&splits[1u + tile + thread], left);
            if left_end - left > count {
                atomicStore(&splits[IS_INVALID], 1u);
            }
        }
        workgroupBarrier();
    }
}

fn merge_tiles() {
    let len = u32(input_len());
    for (var tile = workgroup_index; tile * TILE < len; tile += workgroup_count) {
        let first = tile * TILE;
        let count = min(len - first, TILE);
        let pair = pair_around(first, left_len(), pair_len(), len);
        var left = first;
        var left_count = count;
        if atomicLoad(&splits[IS_INVALID]) == 0u {
            left = atomicLoad(&splits[1u + tile]);
            left_count = end_in_left(pair, first + count, atomicLoad(&splits[2u + tile])) - left;
        }
        let right = pair.middle + (first - left);
        var loaded: array<Input, ITEMS>;
        for (var k = 0u; k < ITEMS; k++) {
            let at = min(k * THREADS + thread, count - 1u);
            loaded[k] = runs[select(right + at - left_count, left + at, at < left_count)];
        }
        for (var k = 0u; k < ITEMS; k++) {
            tile_entries[k * THREADS + thread] = loaded[k];
        }
        atomicStore(&is_tile_invalid, 0u);
        workgroupBarrier();
        merge_in_tile(Pair(0u, left_count, count));
        store_tile(first, count);
    }
}
