// The key types and directions that only the sort sweep has.
#include "sort.cuh"

namespace {

struct alignas(8) Sale {
    i32 day;
    u16 shop, item;

    __device__ bool operator<(const Sale& other) const {
        if (day != other.day) return day < other.day;
        return shop != other.shop ? shop < other.shop : item < other.item;
    }
};

struct SaleFields {
    __host__ __device__ cuda::std::tuple<i32&, u16&, u16&> operator()(Sale& key) const {
        return {key.day, key.shop, key.item};
    }
};

// Rust's `[u8; 32]`, compared four bytes at a time.
struct alignas(16) Word {
    u32 quads[8];

    __device__ bool operator<(const Word& other) const {
        for (int i = 0; i < 8; i++) {
            u32 a = quads[i], b = other.quads[i];
            if (a != b) return __byte_perm(a, 0, 0x0123) < __byte_perm(b, 0, 0x0123);
        }
        return false;
    }
};

__attribute__((constructor)) void enrol_all() {
    enrol_both_sorts<u8>("sort/u8");
    enrol_both_sorts<i16, u32, Descending>("sort/i16+u32:desc");
    enrol_both_sorts<i32, NoValues, Descending>("sort/i32:desc");
    enrol_both_sorts<f32>("sort/f32");
    enrol_both_sorts<f32, u32, Descending>("sort/f32+u32:desc");
    enrol_both_sorts<i64, u64, Descending>("sort/i64+u64:desc");
    enrol_both_sorts<f64>("sort/f64");
    enrol_both_sorts<Sale, NoValues, Ascending, SaleFields>("sort/struct");
    enrol_merge_sort<Word>("sort/u8x32");
}

}  // namespace
