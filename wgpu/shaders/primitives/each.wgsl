// The frame of a kernel whose threads do not cooperate. It calls `visit` for each position below
// `visited_len()`. A thread takes RUN neighbours at a time, so that its narrow stores fill words.

fn visit_each() {
    const TILE = THREADS * RUNS * RUN;
    let len = visited_len();
    let tiles = divide_up(len, TILE);
    for (var tile = Index(workgroup_index); tile < tiles; tile += Index(workgroup_count)) {
        let first = tile * Index(TILE) + Index(thread * RUN);
        for (var k = 0u; k < RUNS * RUN; k++) {
            let i = first + Index(k / RUN * THREADS * RUN + k % RUN);
            if i < len {
                visit(i);
            }
        }
    }
}

fn visited_len() -> Index { return input_len(); }
