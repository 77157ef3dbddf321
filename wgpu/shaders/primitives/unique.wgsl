// Selects the first item of each run.

fn is_kept(i: Index) -> bool {
    let item = input(i);
    return i == Index(0) || is_same(input(i - Index(1)), item) == 0u;
}
