// After a sort of labels: puts every vector in their order.
// Preamble: Vectors, a record of Rows, and those of sort/rows.cuh.

struct Args {
    Faults faults;
    Vectors vectors;
    Cycles cycles;
    const Position* positions;
    u64 rows;
};
struct Shared {};

KERNEL(sort_gather, Args, Shared, THREADS, 1) {
    each_run(args.cycles.len, args.rows, [&](u64 first, u32 rows) {
        each_vector(args.vectors,
                    [&](const auto& vector) { vector.bring_home(first, rows, args.positions); });
    });
    each_vector(args.vectors,
                [&](const auto& vector) { vector.walk(args.cycles, args.positions); });
}
