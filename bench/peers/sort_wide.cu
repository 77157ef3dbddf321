// The sort table's rows of wide keys and values.
#include "sort.cuh"

namespace {

template <int N>
using Wide = Row<u32, N>;

struct FourFields {
    __host__ __device__ cuda::std::tuple<u32&, u32&, u32&, u32&> operator()(Wide<4>& key) const {
        return {key.fields[0], key.fields[1], key.fields[2], key.fields[3]};
    }
};

__attribute__((constructor)) void enrol_all() {
    enrol_both_sorts<Wide<4>, u32, Ascending, FourFields>("sort/u32x4+u32");
    enrol_merge_sort<Wide<16>, u32>("sort/u32x16+u32");
    enrol_merge_sort<Wide<64>, u32>("sort/u32x64+u32");

    enrol_both_sorts<u32, Wide<4>>("sort/u32+u32x4");
    enrol_both_sorts<u32, Wide<16>>("sort/u32+u32x16");
    // The radix sort needs more shared memory for these than a block can declare.
    enrol_merge_sort<u32, Wide<64>>("sort/u32+u32x64");

    enrol_both_sorts<Wide<4>, Wide<4>, Ascending, FourFields>("sort/u32x4+u32x4");
    enrol_merge_sort<Wide<16>, Wide<16>>("sort/u32x16+u32x16");
    enrol_merge_sort<Wide<64>, Wide<64>>("sort/u32x64+u32x64");
}

}  // namespace
