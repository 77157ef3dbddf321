// An inclusive scan, or an exclusive one from `start`.

alias Total = Input;

fn total_of(i: Index) -> Total { return input(i); }
fn join(a: Total, b: Total) -> Total { return combine(a, b); }

fn emit(i: Index, before: Total, through: Total) {
    var result = through;
    if IS_EXCLUSIVE != 0u {
        result = start(Index(0));
        if i > Index(0) {
            result = combine(result, before);
        }
    }
    output(i, result);
}
