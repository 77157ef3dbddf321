// An item of several stores could tear where a place is named twice. So the scatter runs twice. The
// first time, the items only claim their places. The second time, those whose claims have lasted
// are written.

fn owns(i: Index, place: u64) -> bool {
    if is_claiming() != 0u {
        atomicStore(&owners[u32(place)], u32(i));
        return false;
    }
    return atomicLoad(&owners[u32(place)]) == u32(i);
}
