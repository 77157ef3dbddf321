// The last step of a sort of wide elements. It puts every vector in the order of the sorted row
// indices.
//
// Preamble: Vectors, a VectorList of sort/wide/rows.cuh; RowIndex; THREADS; and WALK_BYTES, the
// bytes of a row that one thread moves in a vector that is permuted in place.

struct Args {
    Faults faults;
    Vectors vectors;
    Cycles cycles;
    const RowIndex* indices;
    u64 tile_rows;
};
struct Shared {};

KERNEL(sort_gather, Args, Shared, THREADS, 1) {
    // Gather the vectors that have a whole copy in scratch.
    for_each_row_tile(args.cycles.len, args.tile_rows, [&](u64 first, u32 count) {
        args.vectors.for_each(
            [&](const auto& rows) { rows.template gather<THREADS>(first, count, args.indices); });
    });

    // Permute the others.
    args.vectors.for_each([&](const auto& rows) {
        rows.template permute_in_place<THREADS, WALK_BYTES>(args.cycles, args.indices);
    });
}
