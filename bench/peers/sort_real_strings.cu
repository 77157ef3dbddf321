// The strings of `src/rows/sort_real.rs`. The inputs are the offsets and the bytes, and for some
// rows also the validity flags and the values of a nullable column.
#include "sort.cuh"

namespace {

// The first 8 of `len` bytes as a big-endian word, padded with zeros. `len` is at least 1. It loads
// only the one or two aligned words that hold those bytes.
__device__ u64 leading_bytes(const u8* from, u32 len) {
    const u32 skip = uintptr_t(from) % 8;
    const u64* words = reinterpret_cast<const u64*>(from - skip);
    u64 word = __ldg(words) >> 8 * skip;
    if (skip > 0 && skip + len > 8) word |= __ldg(words + 1) << (64 - 8 * skip);
    if (len < 8) word &= (u64(1) << 8 * len) - 1;
    return u64(__byte_perm(word, 0, 0x0123)) << 32 | __byte_perm(word >> 32, 0, 0x0123);
}

// Orders rows by their strings. If NULLABLE, ties go by the values, descending, with nulls last.
template <bool NULLABLE>
struct RowLess {
    const u32* offsets;
    const u8* bytes;
    const u8* is_valid;
    const i32* values;

    // The strings are known to agree in those of their first `from` bytes that both have.
    __device__ bool operator()(u32 a, u32 b, u32 from = 0) const {
        const u32 a_start = __ldg(offsets + a), a_len = __ldg(offsets + a + 1) - a_start;
        const u32 b_start = __ldg(offsets + b), b_len = __ldg(offsets + b + 1) - b_start;
        const u32 common = min(a_len, b_len);
        for (u32 i = from; i < common; i += 8) {
            const u64 left = leading_bytes(bytes + a_start + i, common - i);
            const u64 right = leading_bytes(bytes + b_start + i, common - i);
            if (left != right) return left < right;
        }
        if (!NULLABLE || a_len != b_len) return a_len < b_len;
        return is_valid[a] != is_valid[b] ? is_valid[a] > is_valid[b] : values[a] > values[b];
    }
};

template <bool NULLABLE>
RowLess<NULLABLE> row_less(const Call& call) {
    return {call.in<u32>(0), call.in<u8>(1), call.in<u8>(2), call.in<i32>(3)};
}

// Sorts the rows' indices, with a comparator that reads the strings.
template <bool NULLABLE>
cudaError_t sort_indices(Call& call) {
    u32* indices = call.out<u32>(0);
    if (call.scratch) count_up<<<blocks_for(call.len), BLOCK, 0, stream>>>(indices, call.len);
    return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.scratch_bytes, indices, call.len,
                                                row_less<NULLABLE>(call), stream);
}

// A row's index, beside the first 8 bytes of its string. The halves keep it to 12 bytes.
struct PrefixedIndex {
    u32 high, low, index;
};

template <bool NULLABLE>
struct PrefixLess {
    RowLess<NULLABLE> row_less;

    __device__ bool operator()(const PrefixedIndex& a, const PrefixedIndex& b) const {
        if (a.high != b.high) return a.high < b.high;
        if (a.low != b.low) return a.low < b.low;
        return row_less(a.index, b.index, 8);
    }
};

__global__ void take_prefixes(const u32* offsets, const u8* bytes, PrefixedIndex* keys, u32 len) {
    u64 i = thread_index();
    if (i >= len) return;
    const u32 start = offsets[i], string_len = offsets[i + 1] - start;
    const u64 prefix = string_len > 0 ? leading_bytes(bytes + start, string_len) : 0;
    keys[i] = {u32(prefix >> 32), u32(prefix), u32(i)};
}

__global__ void drop_prefixes(const PrefixedIndex* keys, u32* indices, u32 len) {
    u64 i = thread_index();
    if (i < len) indices[i] = keys[i].index;
}

// Sorts key prefixes with the indices, so that the comparator reads the strings only for a tie.
template <bool NULLABLE>
cudaError_t sort_prefixes(Call& call) {
    const u32 len = call.len, blocks = blocks_for(len);
    const PrefixLess<NULLABLE> less{row_less<NULLABLE>(call)};
    Scratch scratch(call);
    PrefixedIndex* keys = scratch.take<PrefixedIndex>(len);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) {
            take_prefixes<<<blocks, BLOCK, 0, stream>>>(call.in<u32>(0), call.in<u8>(1), keys, len);
        }
        cudaError_t status =
            cub::DeviceMergeSort::StableSortKeys(rest, bytes, keys, len, less, stream);
        if (rest) drop_prefixes<<<blocks, BLOCK, 0, stream>>>(keys, call.out<u32>(0), len);
        return status;
    });
}

template <bool NULLABLE>
void enrol_strings(const char* job) {
    enrol(job, "cub merge", sort_indices<NULLABLE>);
    enrol(job, "prefix, cub merge", sort_prefixes<NULLABLE>);
}

__attribute__((constructor)) void enrol_all() {
    enrol_strings<false>("real/argsort/string");
    enrol_strings<true>("real/argsort/string+i32:desc");
}

}  // namespace
