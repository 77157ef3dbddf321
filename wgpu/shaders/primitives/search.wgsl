// Finds the lower or the upper bound of each key by a binary search. The bound is one of the
// `choices` numbers from `low` on, so every thread takes the same number of steps.

fn visit(i: Index) {
    let key = input(i);
    var low = Index(0);
    var choices = sorted_len() + Index(1);
    while choices > Index(1) {
        let half = choices / Index(2);
        let item = sorted(low + half - Index(1));
        if is_upper() != 0u {
            low += select(Index(0), half, key_is_less(key, item) == 0u);
        } else {
            low += select(Index(0), half, item_is_less(item, key) != 0u);
        }
        choices -= half;
    }
    output(i, Position(low));
}
