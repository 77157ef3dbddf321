// The tables and the computed key of `src/rows/sort_real.rs`.
#include <cuda/std/array>

#include "sort.cuh"

namespace {

enum class Layout { Rows, Columns };

// A table, stored either row after row or column after column. `BITS` are the bits that each column
// needs, for the ranges in `src/real/tables.rs`.
template <Layout LAYOUT, class T, int... BITS>
struct Table {
    static constexpr int WIDTH = sizeof...(BITS);
    using Item = Row<T, WIDTH>;

    void* data;
    u32 len;

    static constexpr int total_bits() { return (BITS + ...); }

    __host__ __device__ static constexpr int bits(int column) {
        return cuda::std::array<int, WIDTH>{BITS...}[column];
    }

    __device__ T& field(u64 row, u64 column) const {
        u64 index = LAYOUT == Layout::Rows ? row * WIDTH + column : column * len + row;
        return static_cast<T*>(data)[index];
    }

    __device__ Item load(u64 row) const {
        Item item;
        if (LAYOUT == Layout::Rows) {
            item = static_cast<Item*>(data)[row];
        } else {
            for (int column = 0; column < WIDTH; column++) item.fields[column] = field(row, column);
        }
        return item;
    }

    __device__ void store(u64 row, Item item) const {
        if (LAYOUT == Layout::Rows) {
            static_cast<Item*>(data)[row] = item;
        } else {
            for (int column = 0; column < WIDTH; column++) field(row, column) = item.fields[column];
        }
    }
};

template <Layout LAYOUT>
using SixColumns = Table<LAYOUT, u32, 2, 4, 7, 9, 10, 32>;
template <Layout LAYOUT>
using ThreeNarrow = Table<LAYOUT, u64, 10, 10, 10>;

template <class Table>
__global__ void gather_column(Table table, int column, const u32* order, u32* keys) {
    u64 i = thread_index();
    if (i < table.len) keys[i] = u32(table.field(order[i], column));
}

template <class Table>
__global__ void gather_pairs(Table from, const u32* from_values, const u32* order, Table to,
                             u32* to_values) {
    u64 i = thread_index();
    if (i >= from.len) return;
    u32 source = order[i], value = from_values[source];
    to.store(i, from.load(source));
    to_values[i] = value;
}

// One radix sort of positions for each column, from the last to the first, over that column's bits
// alone. The rows and values then move once, and stay in the scratch.
template <class Table>
cudaError_t sort_by_columns(Call& call) {
    const u32 len = call.len, blocks = blocks_for(len);
    Scratch scratch(call);
    cub::DoubleBuffer<u32> keys(scratch.take<u32>(len), scratch.take<u32>(len));
    cub::DoubleBuffer<u32> order(scratch.take<u32>(len), scratch.take<u32>(len));
    call.outputs[0] = scratch.take<typename Table::Item>(len);
    call.outputs[1] = scratch.take<u32>(len);
    const Table from{call.inputs[0], len}, to{call.outputs[0], len};
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        auto sort = [&](int bits) {
            return cub::DeviceRadixSort::SortPairs(rest, bytes, keys, order, len, 0, bits, stream);
        };
        if (!rest) return sort(32);
        count_up<<<blocks, BLOCK, 0, stream>>>(order.Current(), len);
        for (int column = Table::WIDTH - 1; column >= 0; column--) {
            gather_column<<<blocks, BLOCK, 0, stream>>>(from, column, order.Current(),
                                                        keys.Current());
            if (cudaError_t status = sort(Table::bits(column))) return status;
        }
        gather_pairs<<<blocks, BLOCK, 0, stream>>>(from, call.in<u32>(1), order.Current(), to,
                                                   call.out<u32>(1));
        return cudaSuccess;
    });
}

template <class From, class To>
__global__ void copy_table(From from, To to) {
    u64 i = thread_index();
    if (i < from.len) to.store(i, from.load(i));
}

// Joins the columns into rows for the merge sort, and splits them again after it.
template <template <Layout> class Table>
cudaError_t sort_joined(Call& call) {
    using Item = typename Table<Layout::Rows>::Item;
    const u32 len = call.len, blocks = blocks_for(len);
    call.outputs[0] = call.inputs[0];
    call.outputs[1] = call.inputs[1];
    Scratch scratch(call);
    Item* items = scratch.take<Item>(len);
    const Table<Layout::Columns> columns{call.inputs[0], len};
    const Table<Layout::Rows> rows{items, len};
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) copy_table<<<blocks, BLOCK, 0, stream>>>(columns, rows);
        cudaError_t status = cub::DeviceMergeSort::StableSortPairs(
            rest, bytes, items, call.in<u32>(1), len, Ascending{}, stream);
        if (rest) copy_table<<<blocks, BLOCK, 0, stream>>>(rows, columns);
        return status;
    });
}

template <class Table, class Key>
__global__ void pack(Table table, Key* keys) {
    u64 i = thread_index();
    if (i >= table.len) return;
    const auto row = table.load(i);
    u64 key = 0;
#pragma unroll
    for (int column = 0; column < Table::WIDTH; column++) {
        key = key << Table::bits(column) | row.fields[column];
    }
    keys[i] = Key(key);
}

template <class Table, class Key>
__global__ void unpack(const Key* keys, Table table) {
    u64 i = thread_index();
    if (i >= table.len) return;
    typename Table::Item row;
    u64 key = keys[i];
#pragma unroll
    for (int column = Table::WIDTH - 1; column >= 0; column--) {
        row.fields[column] = key & ((u64(1) << Table::bits(column)) - 1);
        key >>= Table::bits(column);
    }
    table.store(i, row);
}

// Kernels written for one table pack each row into an integer, and unpack it after the radix sort.
template <class Table>
cudaError_t sort_packed(Call& call) {
    using Key = std::conditional_t<Table::total_bits() <= 32, u32, u64>;
    const u32 len = call.len, blocks = blocks_for(len);
    const Table table{call.inputs[0], len};
    Scratch scratch(call);
    cub::DoubleBuffer<Key> keys(scratch.take<Key>(len), scratch.take<Key>(len));
    cub::DoubleBuffer<u32> values(call.in<u32>(1), scratch.take<u32>(len));
    cudaError_t status = scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) pack<<<blocks, BLOCK, 0, stream>>>(table, keys.Current());
        cudaError_t sorted = cub::DeviceRadixSort::SortPairs(rest, bytes, keys, values, len, 0,
                                                             Table::total_bits(), stream);
        if (rest) unpack<<<blocks, BLOCK, 0, stream>>>(keys.Current(), table);
        return sorted;
    });
    call.outputs[0] = table.data;
    call.outputs[1] = values.Current();
    return status;
}

template <template <Layout> class Table>
void enrol_table(const char* as_rows, const char* as_columns, const char* packed) {
    enrol_merge_sort<typename Table<Layout::Rows>::Item, u32>(as_rows);
    enrol(as_rows, "cub by column", sort_by_columns<Table<Layout::Rows>>);
    enrol(as_columns, "join, cub merge", sort_joined<Table>);
    enrol(as_columns, "cub by column", sort_by_columns<Table<Layout::Columns>>);
    enrol(packed, "pack, cub", sort_packed<Table<Layout::Columns>>);
}

struct FirstFieldLess {
    __device__ bool operator()(const Row<u32, 6>& a, const Row<u32, 6>& b) const {
        return a.fields[0] < b.fields[0];
    }
};

constexpr int COMPUTED_FIELDS = 14;
using ComputedKey = Row<u32, COMPUTED_FIELDS>;

// Advances the generator of a computed key, and returns the key's next field.
__device__ u32 next_field(u64& state) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return u32(state >> 61);
}

__global__ void compute_keys(const u64* items, ComputedKey* keys, u32 len) {
    u64 i = thread_index();
    if (i >= len) return;
    ComputedKey key;
    u64 state = items[i];
    for (u32& field : key.fields) field = next_field(state);
    keys[i] = key;
}

// Computes two keys only as far as the first field in which they differ.
struct ComputedLess {
    __device__ bool operator()(u64 a, u64 b) const {
        for (int i = 0; i < COMPUTED_FIELDS; i++) {
            u32 left = next_field(a), right = next_field(b);
            if (left != right) return left < right;
        }
        return false;
    }
};

// Sorts positions with either the stored keys, or a copy of the items that they are computed from.
template <bool STORED>
cudaError_t argsort_computed(Call& call) {
    using Key = std::conditional_t<STORED, ComputedKey, u64>;
    using Less = std::conditional_t<STORED, Ascending, ComputedLess>;
    const u32 len = call.len, blocks = blocks_for(len);
    const u64* items = call.in<u64>(0);
    Scratch scratch(call);
    Key* keys = scratch.take<Key>(len);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) {
            count_up<<<blocks, BLOCK, 0, stream>>>(call.out<u32>(0), len);
            if constexpr (STORED) {
                compute_keys<<<blocks, BLOCK, 0, stream>>>(items, keys, len);
            } else {
                cudaMemcpyAsync(keys, items, len * sizeof(u64), cudaMemcpyDefault, stream);
            }
        }
        return cub::DeviceMergeSort::StableSortPairs(rest, bytes, keys, call.out<u32>(0), len,
                                                     Less{}, stream);
    });
}

__attribute__((constructor)) void enrol_all() {
    enrol_merge_sort<Row<u32, 6>, u32>("real/sort/u32x6+u32");
    enrol_merge_sort<Row<u64, 3>, u32>("real/sort/u64x3+u32");
    enrol_merge_sort<Row<u32, 6>, u32, FirstFieldLess>("real/sort/u32x6+u32:less");

    enrol_table<SixColumns>("real/sort/u32x6+u32/six-columns",
                            "real/sort/u32x6+u32:columns/six-columns",
                            "real/sort/u32x6+u32:columns:packed/six-columns");
    enrol_table<ThreeNarrow>("real/sort/u64x3+u32/three-narrow",
                             "real/sort/u64x3+u32:columns/three-narrow",
                             "real/sort/u64x3+u32:columns:packed/three-narrow");

    enrol("real/argsort/u64:key56", "cub merge", argsort_computed<false>);
    enrol("real/argsort/u64:key56", "store, cub", argsort_computed<true>);
}

}  // namespace
