// An inclusive scan of each run, or an exclusive one from `start`.

fn emit(i: Index, before: Total, through: Total) {
    var result = through.value;
    if IS_EXCLUSIVE != 0u {
        result = start(Index(0));
        if through.heads == before.heads {
            result = combine(result, before.value);
        }
    }
    output(i, result);
}
