// Before a sort of wide elements: copies every vector aside, and gives each row a narrow label.
// Preamble: Vectors, a record of Rows; Position; THREADS; Order, a ByLabel; WIDE_KEYS, whether
// labels need a window of their key; and Prefix, the type that holds the start of one.

struct Args {
    Faults faults;
    Vectors vectors;
    Order order;
    Prefix* prefixes;
    Position* positions;
    u64 len, rows;
};
struct Shared {};

KERNEL(sort_label, Args, Shared, THREADS, 1) {
    u64 first = block_index() * args.rows;
    u32 rows = lesser(args.rows, args.len - first);
    copy_rows<THREADS>(args.vectors, first, rows, [](u64 row) { return row; });
    for (u64 row = first + thread_index(); row < first + rows; row += THREADS) {
        args.positions[row] = row;
        if constexpr (WIDE_KEYS) args.prefixes[row] = args.order.window_of(args.faults, row) >> (64 - 8 * sizeof(Prefix));
    }
}
