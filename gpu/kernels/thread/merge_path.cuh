// Where a merge of two sorted inputs stands after some of its output.
#pragma once
#include "item.cuh"

// How many of the first `done` outputs come from the first input. `overtakes(b, a)` says whether
// item b of the second goes before item a of the first. Whatever it says, both counts are in range.
template <class Count, class Overtakes>
DEVICE Count merge_path(Count first_len, Count second_len, Count done, Overtakes overtakes) {
    Count least = done - min(done, second_len), most = min(done, first_len);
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
