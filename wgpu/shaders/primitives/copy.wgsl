// Copies a source to a sink. A thread loads a whole tile's share before it stores any, so that its
// loads are in flight together.

fn copy() {
    const TILE = THREADS * RUNS;
    let len = input_len();
    for (var tile = workgroup_index; Index(tile) < divide_up(len, TILE); tile += workgroup_count) {
        let first = Index(tile) * Index(TILE) + Index(thread);
        var items: array<Input, RUNS>;
        for (var k = 0u; k < RUNS; k++) {
            if first + Index(k * THREADS) < len {
                items[k] = input(first + Index(k * THREADS));
            }
        }
        for (var k = 0u; k < RUNS; k++) {
            if first + Index(k * THREADS) < len {
                output(first + Index(k * THREADS), items[k]);
            }
        }
    }
}

// With a narrow sink or wide items, `visit_each` takes the place of `copy`.
fn visit(i: Index) { output(i, input(i)); }
