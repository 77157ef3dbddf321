// The tables and the computed key of `src/rows/sort_real.rs`.
#include <cuda/std/array>

#include "sort.cuh"

namespace {

template <class T, int N>
struct alignas(8) Row {
    T fields[N];

    __device__ bool operator<(const Row& other) const {
        for (int i = 0; i < N; i++) {
            if (fields[i] != other.fields[i]) return fields[i] < other.fields[i];
        }
        return false;
    }
};

// A table's row, and the bits that each of its columns needs. `src/real/tables.rs` has the ranges.
template <class T, int... BITS>
struct Table {
    using Item = Row<T, sizeof...(BITS)>;
    static constexpr int COLUMN_COUNT = sizeof...(BITS);
    static constexpr int TOTAL_BITS = (BITS + ...);

    __host__ __device__ static constexpr int bits(int column) {
        return cuda::std::array<int, COLUMN_COUNT>{BITS...}[column];
    }
};

using SixColumns = Table<u32, 2, 4, 7, 9, 10, 32>;
using ThreeNarrow = Table<u64, 10, 10, 10>;

__global__ void count_up(u32* positions, u32 len) {
    u64 i = thread_index();
    if (i < len) positions[i] = u32(i);
}

template <class Item>
__global__ void gather_column(const Item* rows, int column, const u32* order, u32* keys, u32 len) {
    u64 i = thread_index();
    if (i < len) keys[i] = u32(rows[order[i]].fields[column]);
}

template <class T>
__global__ void gather(const T* from, const u32* order, T* to, u32 len) {
    u64 i = thread_index();
    if (i < len) to[i] = from[order[i]];
}

// One radix sort of positions for each column, from the last to the first, over that column's bits
// alone. The rows and values then move once, and stay in the scratch.
template <class Table>
cudaError_t sort_by_columns(Call& call) {
    using Item = typename Table::Item;
    const u32 len = call.len, blocks = blocks_for(len);
    Scratch scratch(call);
    cub::DoubleBuffer<u32> keys(scratch.take<u32>(len), scratch.take<u32>(len));
    cub::DoubleBuffer<u32> order(scratch.take<u32>(len), scratch.take<u32>(len));
    call.outputs[0] = scratch.take<Item>(len);
    call.outputs[1] = scratch.take<u32>(len);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        auto sort = [&](int bits) {
            return cub::DeviceRadixSort::SortPairs(rest, bytes, keys, order, len, 0, bits, stream);
        };
        if (!rest) return sort(32);
        const Item* rows = call.in<Item>(0);
        count_up<<<blocks, BLOCK, 0, stream>>>(order.Current(), len);
        for (int column = Table::COLUMN_COUNT - 1; column >= 0; column--) {
            gather_column<<<blocks, BLOCK, 0, stream>>>(rows, column, order.Current(),
                                                        keys.Current(), len);
            if (cudaError_t status = sort(Table::bits(column))) return status;
        }
        gather<<<blocks, BLOCK, 0, stream>>>(rows, order.Current(), call.out<Item>(0), len);
        gather<<<blocks, BLOCK, 0, stream>>>(call.in<u32>(1), order.Current(), call.out<u32>(1),
                                             len);
        return cudaSuccess;
    });
}

template <class Table, class Key>
__global__ void pack(const typename Table::Item* rows, Key* keys, u32 len) {
    u64 i = thread_index();
    if (i >= len) return;
    const auto row = rows[i];
    u64 key = 0;
#pragma unroll
    for (int column = 0; column < Table::COLUMN_COUNT; column++) {
        key = key << Table::bits(column) | row.fields[column];
    }
    keys[i] = Key(key);
}

template <class Table, class Key>
__global__ void unpack(const Key* keys, typename Table::Item* rows, u32 len) {
    u64 i = thread_index();
    if (i >= len) return;
    typename Table::Item row;
    u64 key = keys[i];
#pragma unroll
    for (int column = Table::COLUMN_COUNT - 1; column >= 0; column--) {
        row.fields[column] = key & ((u64(1) << Table::bits(column)) - 1);
        key >>= Table::bits(column);
    }
    rows[i] = row;
}

// Kernels written for one table pack each row into an integer, and unpack it after the radix sort.
template <class Table>
cudaError_t sort_packed(Call& call) {
    using Item = typename Table::Item;
    using Key = std::conditional_t<Table::TOTAL_BITS <= 32, u32, u64>;
    const u32 len = call.len, blocks = blocks_for(len);
    Item* rows = call.in<Item>(0);
    Scratch scratch(call);
    cub::DoubleBuffer<Key> keys(scratch.take<Key>(len), scratch.take<Key>(len));
    cub::DoubleBuffer<u32> values(call.in<u32>(1), scratch.take<u32>(len));
    cudaError_t status = scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) pack<Table><<<blocks, BLOCK, 0, stream>>>(rows, keys.Current(), len);
        cudaError_t sorted = cub::DeviceRadixSort::SortPairs(rest, bytes, keys, values, len, 0,
                                                             Table::TOTAL_BITS, stream);
        if (rest) unpack<Table><<<blocks, BLOCK, 0, stream>>>(keys.Current(), rows, len);
        return sorted;
    });
    call.outputs[0] = rows;
    call.outputs[1] = values.Current();
    return status;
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

    enrol_merge_sort<SixColumns::Item, u32>("real/sort/u32x6+u32/six-columns");
    enrol("real/sort/u32x6+u32/six-columns", "cub by column", sort_by_columns<SixColumns>);
    enrol("real/sort/u32x6+u32:packed/six-columns", "pack, cub", sort_packed<SixColumns>);
    enrol_merge_sort<ThreeNarrow::Item, u32>("real/sort/u64x3+u32/three-narrow");
    enrol("real/sort/u64x3+u32/three-narrow", "cub by column", sort_by_columns<ThreeNarrow>);
    enrol("real/sort/u64x3+u32:packed/three-narrow", "pack, cub", sort_packed<ThreeNarrow>);

    enrol("real/argsort/u64:key56", "cub merge", argsort_computed<false>);
    enrol("real/argsort/u64:key56", "store, cub", argsort_computed<true>);
}

}  // namespace
