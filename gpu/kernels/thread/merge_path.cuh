// The merge path: where a merge of two sorted inputs stands after some of its output (Odeh et al.,
// "Merge Path - Parallel Merging Made Simple").
#pragma once
#include "item.cuh"

// A binary search for how many of the first `done` outputs come from the first input. `overtakes(b,
// a)` says whether item b of the second goes before item a of the first. Whatever it says, the
// result stays within both inputs.
template <class Count, class Overtakes>
DEVICE Count merge_path(Count first_len, Count second_len, Count done, Overtakes overtakes) {
    Count least = done - min(done, second_len);
    Count most = min(done, first_len);
    while (least < most) {
        Count guess = (least + most) / 2;
        if (overtakes(done - 1 - guess, guess)) {
            most = guess;
        } else {
            least = guess + 1;
        }
    }
    return least;
}
