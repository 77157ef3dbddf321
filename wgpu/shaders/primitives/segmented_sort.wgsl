// A stable merge sort of each segment, in place, made of merge_path.wgsl. It merges the same pairs
// of runs as a sort of all the entries would. Of each pair, only the segment that crosses the middle
// has to move, as in the segmented sort of Baxter's moderngpu.

fn run_entry(at: u32) -> Input { return input(Index(at)); }

// The start and the end of the segment that holds a position.
fn segment_around(at: u32) -> vec2<u32> {
    let segment = count_before(at, segment_count() - Index(1));
    return vec2(u32(offsets(segment)), u32(offsets(segment + Index(1))));
}

// For binary_search.wgsl, a segment goes before a position if it ends no later.
alias Sought = u32;
fn is_before(segment: Index, at: u32) -> bool { return u32(offsets(segment + Index(1))) <= at; }

// The part of a pair that moves, given the segment at its middle. It may be empty.
fn moving_part(pair: Pair, segment: vec2<u32>) -> Pair {
    let start = clamp(segment.x, pair.start, pair.middle);
    let end = clamp(segment.y, pair.middle, pair.end);
    if start == pair.middle || end == pair.middle {
        return Pair(pair.middle, pair.middle, pair.middle);
    }
    return Pair(start, pair.middle, end);
}

// ---- Sorting tiles

// The segment of each thread's first entry, with its start in the low half and its end in the high.
var<workgroup> thread_segments: array<u32, THREADS>;

// Where a tile starts. If tiles are closer together than their length, then every segment fits in
// the difference, and each tile starts with a segment.
fn tile_start(tile: u32, len: u32) -> u32 {
    let at = min(tile * tile_stride(), len);
    if tile_stride() == TILE || at == len {
        return at;
    }
    return segment_around(at).x;
}

// As `segment_around`, with positions that count from the tile's first, and lie in the tile.
fn segment_in_tile(first: u32, at: u32) -> vec2<u32> {
    return clamp(segment_around(first + at), vec2(first), vec2(first + TILE)) - first;
}

fn sort_tiles() {
    let len = u32(input_len());
    if workgroup_index == 0u && thread < COUNTERS {
        atomicStore(&splits[thread], 0u);
    }
    for (var tile = workgroup_index; tile * tile_stride() < len; tile += workgroup_count) {
        let first = tile_start(tile, len);
        let count = min(tile_start(tile + 1u, len) - first, TILE);
        load_tile(first, count);

        let own = thread * ITEMS;
        var segment = segment_in_tile(first, own);
        thread_segments[thread] = segment.x | (segment.y << 16u);
        for (var next = own + 1u; next < min(own + ITEMS, count); next++) {
            if next == segment.y {
                segment = segment_in_tile(first, next);
            }
            insert(max(own, segment.x), next);
        }
        workgroupBarrier();
        for (var run_len = ITEMS; run_len < count; run_len *= 2u) {
            let pair = pair_around(own, run_len, 2u * run_len, count);
            let halves = thread_segments[pair.middle / ITEMS % THREADS];
            merge_in_tile(moving_part(pair, vec2(halves & 0xffffu, halves >> 16u)));
        }
        for (var at = thread; at < count; at += THREADS) {
            output(Index(first + at), tile_entries[at]);
        }
        workgroupBarrier();
    }
}

// ---- Merging runs. A pass lists its pieces, merges them into `merged`, and copies them back. It
// counts them in the word of `splits` that has its number, which starts at one.

fn split_tiles() {
    let len = u32(input_len());
    let run_len = TILE << (pass_number() - 1u);
    for (var group = workgroup_index; group * SPLIT_TILES * TILE < len; group += workgroup_count) {
        let tile = group * SPLIT_TILES + thread;
        let pair = pair_around(tile * TILE, run_len, 2u * run_len, len);
        let piece = piece_of(tile, moving_part(pair, segment_around(pair.middle)));
        if piece.count > 0u {
            store_piece(atomicAdd(&splits[pass_number()], 1u), piece);
        }
    }
}

fn merge_pieces() {
    let count = atomicLoad(&splits[pass_number()]);
    for (var number = workgroup_index; number < count; number += workgroup_count) {
        let piece = load_piece(number);
        merge_piece(piece);
        for (var at = thread; at < piece.count; at += THREADS) {
            merged[piece.first + at] = tile_entries[at];
        }
        workgroupBarrier();
    }
}

fn copy_back() {
    let count = atomicLoad(&splits[pass_number()]);
    for (var number = workgroup_index; number < count; number += workgroup_count) {
        let piece = load_piece(number);
        for (var at = piece.first + thread; at < piece.first + piece.count; at += THREADS) {
            output(Index(at), merged[at]);
        }
    }
}
