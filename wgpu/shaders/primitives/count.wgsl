// Stores how many results there are. The host checks the count itself, but in a scope it is a
// fault if the sink has no room for them all.

fn store_count(needed: Index) {
    if IS_COUNT_CHECKED != 0u {
        count_output(Index(0), u64(held_to(FAULT_SINK_TOO_SMALL, u64(needed), capacity())));
    } else {
        count_output(Index(0), u64(needed));
    }
}

fn finish_empty() { store_count(Index(0)); }
