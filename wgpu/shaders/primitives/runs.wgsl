// The totals of a primitive on runs of keys: how many runs start, and the total of the last one.

struct Total {
    heads: Index,
    value: Input,
}

const IS_COMMUTATIVE = 0u;

fn total_of(i: Index) -> Total {
    let key = keys(i);
    let is_head = i == Index(0) || is_same(keys(i - Index(1)), key) == 0u;
    return Total(Index(is_head), input(i));
}

fn join(a: Total, b: Total) -> Total {
    var value = b.value;
    if b.heads == Index(0) {
        value = combine(a.value, b.value);
    }
    return Total(a.heads + b.heads, value);
}
