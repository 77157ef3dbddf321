// A reduction from `start`.

alias Total = Input;

fn total_of(i: Index) -> Total { return input(i); }
fn join(a: Total, b: Total) -> Total { return combine(a, b); }

fn finish(total: Total) { deliver(combine(start(Index(0)), total)); }
fn finish_empty() { deliver(start(Index(0))); }

fn deliver(result: Total) { output(Index(0), result); }
