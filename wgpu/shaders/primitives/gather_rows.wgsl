// Gathers rows of `pieces()` words or bytes each. A thread moves one piece, so that the accesses to
// a wide row are coalesced.

fn visited_len() -> Index { return input_len() * pieces(); }

fn visit(i: Index) {
    let row = i / pieces();
    output(i, input(Index(rows(row)) * pieces() + i - row * pieces()));
}
