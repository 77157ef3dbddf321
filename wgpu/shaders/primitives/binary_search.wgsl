// A binary search. The file that uses it declares the type `Sought`, and `is_before(i, sought)`,
// which holds for every `i` below some bound and for no other.

// That bound, which is at most `len`. It is one of the `choices` numbers from `low` on, so every
// thread takes the same number of steps.
fn count_before(sought: Sought, len: Index) -> Index {
    var low = Index(0);
    var choices = len + Index(1);
    while choices > Index(1) {
        let half = choices / Index(2);
        low += select(Index(0), half, is_before(low + half - Index(1), sought));
        choices -= half;
    }
    return low;
}
