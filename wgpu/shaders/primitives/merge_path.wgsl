// Stable merges of entries whose first field is the key, for merge_sort.wgsl and
// segmented_sort.wgsl. Every merge is divided along its merge path (Odeh, Green, Mwassi, Shmueli and
// Birk, "Merge Path: Parallel Merging Made Simple"). Those files declare `run_entry`, which reads
// the runs that are longer than a tile.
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
    return run_entry(at);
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

// ---- Within a tile

fn load_tile(first: u32, count: u32) {
    for (var at = thread; at < count; at += THREADS) {
        tile_entries[at] = input(Index(first + at));
    }
    atomicStore(&is_tile_invalid, 0u);
    workgroupBarrier();
}

// Moves the entry at `next` to its place among the sorted ones from `start` on.
fn insert(start: u32, next: u32) {
    let entry = tile_entries[next];
    var at = next;
    for (; at > start && goes_before(entry, tile_entries[at - 1u]); at--) {
        tile_entries[at] = tile_entries[at - 1u];
    }
    tile_entries[at] = entry;
}

// Every thread calls this, and fills those of its own ITEMS places that lie in `pair`.
fn merge_in_tile(pair: Pair) {
    let first = clamp(thread * ITEMS, pair.start, pair.end);
    let count = clamp((thread + 1u) * ITEMS, pair.start, pair.end) - first;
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

// ---- Across tiles

// What one workgroup makes of a merge: the `count` places from `first` on. They take `left_count`
// entries from `left` on, and the rest from `right` on.
struct Piece {
    first: u32,
    count: u32,
    left: u32,
    left_count: u32,
    right: u32,
}

// `splits` holds COUNTERS words and then the pieces, since a kernel may have only eight buffers. The
// first word is a flag that some pass was invalid.
const IS_INVALID = 0u;

fn store_piece(number: u32, piece: Piece) {
    let at = COUNTERS + number * PIECE_WORDS;
    atomicStore(&splits[at], piece.first);
    atomicStore(&splits[at + 1u], piece.count);
    atomicStore(&splits[at + 2u], piece.left);
    atomicStore(&splits[at + 3u], piece.left_count);
    atomicStore(&splits[at + 4u], piece.right);
}

fn load_piece(number: u32) -> Piece {
    let at = COUNTERS + number * PIECE_WORDS;
    return Piece(
        atomicLoad(&splits[at]),
        atomicLoad(&splits[at + 1u]),
        atomicLoad(&splits[at + 2u]),
        atomicLoad(&splits[at + 3u]),
        atomicLoad(&splits[at + 4u]),
    );
}

// A thread finds the piece of one tile. It needs the split of the next, so the workgroups overlap
// by a tile, and the last thread's piece is empty.
const SPLIT_TILES = THREADS - 1u;

// Every thread calls this, for neighbouring tiles. The piece is the part of the tile in `pair`.
fn piece_of(tile: u32, pair: Pair) -> Piece {
    let first = clamp(tile * TILE, pair.start, pair.end);
    let end = clamp((tile + 1u) * TILE, pair.start, pair.end);
    let left = split_at(false, pair, first);
    thread_splits[thread] = left;
    workgroupBarrier();
    let left_count = end_in_left(pair, end, thread_splits[(thread + 1u) % THREADS]) - left;
    workgroupBarrier();
    if thread == SPLIT_TILES {
        return Piece();
    }
    if left_count > end - first {
        atomicStore(&splits[IS_INVALID], 1u);
    }
    return Piece(first, end - first, left, left_count, pair.middle + (first - left));
}

// Leaves the merged entries of a piece, which is not empty, at the start of the tile.
fn merge_piece(found: Piece) {
    var piece = found;
    if atomicLoad(&splits[IS_INVALID]) != 0u {
        piece.left = piece.first;
        piece.left_count = piece.count;
    }
    var loaded: array<Input, ITEMS>;
    for (var k = 0u; k < ITEMS; k++) {
        let at = min(k * THREADS + thread, piece.count - 1u);
        let start = select(piece.right - piece.left_count, piece.left, at < piece.left_count);
        loaded[k] = run_entry(start + at);
    }
    for (var k = 0u; k < ITEMS; k++) {
        tile_entries[k * THREADS + thread] = loaded[k];
    }
    atomicStore(&is_tile_invalid, 0u);
    workgroupBarrier();
    merge_in_tile(Pair(0u, piece.left_count, piece.count));
}
