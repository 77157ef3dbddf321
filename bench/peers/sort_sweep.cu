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

__attribute__((constructor)) void enrol_all() {
    enrol_both_sorts<u8>("sort/u8");
    enrol_both_sorts<i16, u32, Descending>("sort/i16+u32:desc");
    enrol_both_sorts<i32, NoValues, Descending>("sort/i32:desc");
    enrol_both_sorts<f32>("sort/f32");
    enrol_both_sorts<f32, u32, Descending>("sort/f32+u32:desc");
    enrol_both_sorts<i64, u64, Descending>("sort/i64+u64:desc");
    enrol_both_sorts<f64>("sort/f64");
    enrol_both_sorts<Sale, NoValues, Ascending, SaleFields>("sort/struct");
    enrol_merge_sort<Text<32>>("sort/u8x32");
}

}  // namespace
