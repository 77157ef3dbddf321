// Ends a reduction that finds the first position to fail a check. All ones mean that none does.

fn deliver(position: u64) {
    output(Index(0), position);
    if position != ~0lu {
        let numbers = describe(position);
        raise(FAULT_CHECK, numbers.f0, numbers.f1, numbers.f2);
    }
}
