// A stable merge sort, made of merge_path.wgsl. Workgroups sort tiles, and each later pass merges
// pairs of runs from `runs` into `merged`.

fn run_entry(at: u32) -> Input { return runs[at]; }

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
        load_tile(first, count);

        let own = thread * ITEMS;
        for (var next = own + 1u; next < min(own + ITEMS, count); next++) {
            insert(own, next);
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

fn split_tiles() {
    let len = u32(input_len());
    for (var group = workgroup_index; group * SPLIT_TILES * TILE < len; group += workgroup_count) {
        let tile = group * SPLIT_TILES + thread;
        let piece = piece_of(tile, pair_around(tile * TILE, left_len(), pair_len(), len));
        if piece.count > 0u {
            store_piece(tile, piece);
        }
    }
}

fn merge_tiles() {
    let len = u32(input_len());
    for (var tile = workgroup_index; tile * TILE < len; tile += workgroup_count) {
        let piece = load_piece(tile);
        merge_piece(piece);
        store_tile(piece.first, piece.count);
    }
}
