// The numbers and the text of `src/rows/sort_real.rs`.
#include "sort.cuh"

namespace {

// The radix sort is told the range of bits in which the keys differ.
template <class Key>
void enrol_numbers(const char* job) {
    enrol(job, "cub radix",
          [](Call& call) { return radix_sort_low_bits<Key, u32, Ascending>(call, call.bits); });
    enrol_merge_sort<Key, u32>(job);
}

__attribute__((constructor)) void enrol_all() {
    enrol_numbers<u32>("real/sort/u32+u32");
    enrol_numbers<u64>("real/sort/u64+u32");
    enrol_numbers<f32>("real/sort/f32+u32");
    enrol_numbers<f64>("real/sort/f64+u32");
    enrol_merge_sort<Text<32>, u32>("real/sort/u8x32+u32");
    enrol_merge_sort<Text<64>, u32>("real/sort/u8x64+u32");
}

}  // namespace
