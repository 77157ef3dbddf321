// Calls an effect for each item, and drops its result.

fn visit(i: Index) { _ = effect(input(i)); }
