// The head of a run writes its own key, and the total of the run before it.

fn emit(i: Index, before: Total, through: Total) {
    if through.heads != before.heads {
        if before.heads < capacity() {
            key_output(before.heads, keys(i));
        }
        end_run(before);
    }
}

fn end_run(total: Total) {
    if total.heads > Index(0) && total.heads <= capacity() {
        output(total.heads - Index(1), total.value);
    }
}

fn finish_scan(total: Total) {
    end_run(total);
    store_count(total.heads);
}
