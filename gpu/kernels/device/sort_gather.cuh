// After a sort of wide elements: copies every vector back, in the order of the sorted labels.
// Preamble: Vectors, a record of Rows; Position; THREADS.

struct Args {
    Faults faults;
    Vectors vectors;
    const Position* positions;
    u64 len, rows;
};
struct Shared {};

KERNEL(sort_gather, Args, Shared, THREADS, 1) {
    u64 first = block_index() * args.rows;
    copy_rows<THREADS>(args.vectors, first, lesser(args.rows, args.len - first), [&](u64 row) { return args.positions[row]; });
}
