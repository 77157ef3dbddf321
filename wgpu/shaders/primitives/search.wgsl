// Finds the lower or the upper bound of each key, with binary_search.wgsl.

fn is_before(i: Index, key: Sought) -> bool {
    let item = sorted(i);
    if is_upper() != 0u {
        return key_is_less(key, item) == 0u;
    }
    return item_is_less(item, key) != 0u;
}

fn visit(i: Index) { output(i, Position(count_before(input(i), sorted_len()))); }
