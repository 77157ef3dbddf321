// A selection or a partition. The scan of the flags gives each item its place.

alias Total = Index;

const IS_COMMUTATIVE = 1u;

fn total_of(i: Index) -> Total { return Index(is_kept(i)); }
fn join(a: Total, b: Total) -> Total { return a + b; }

fn is_kept(i: Index) -> bool { return keep(input(i)) != 0u; }

fn emit(i: Index, before: Total, through: Total) {
    if through == before {
        reject(i, i - before);
    } else if before < capacity() {
        output(before, input(i));
    }
}

fn reject(i: Index, place: Index) {}

fn finish_scan(total: Total) { store_count(total); }
