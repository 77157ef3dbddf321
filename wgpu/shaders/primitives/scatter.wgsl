// Writes each item that `keep` accepts to the place that `indices` names.

fn visit(i: Index) {
    if keep(i) != 0u {
        let place = u64(indices(i));
        let item = input(i);
        if in_range(place, u64(places())) && owns(i, place) {
            output(Index(place), item);
        }
    }
}

fn owns(i: Index, place: u64) -> bool { return true; }
