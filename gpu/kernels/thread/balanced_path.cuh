// The balanced path, after Sean Baxter's moderngpu. A set operation pairs the nth copy of a key in
// one input with its nth copy in the other. The merge path takes all copies from the first input
// before any from the second, and so would part such pairs. This path takes them side by side.
#pragma once
#include "thread/merge_path.cuh"

// How many items of each input lie before a point of the path.
template <class Count>
struct Cut {
    Count first, second;
};

// An exponential search for how many of the numbers below `most` pass `test`, where those that pass
// come first. It is quick if they are few.
template <class Count, class Test>
DEVICE Count count_passing(Count most, Test test) {
    Count low = 0, high = 0;
    NO_UNROLL
    for (Count step = 1; high < most && test(high); step *= 2) {
        low = high + 1;
        high += step;
    }
    high = min(high, most);
    while (low < high) {
        Count middle = (low + high) / 2;
        if (test(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The cut after `done` items, or after one fewer if it would otherwise part a pair. `first(i)` and
// `second(i)` give the keys. Whatever `less` says, the cut stays within both inputs.
template <class Count, class First, class Second, class Less>
DEVICE Cut<Count> balanced_path(Count first_len, Count second_len, Count done, First first,
                                Second second, Less less) {
    Count a = merge_path(first_len, second_len, done,
                         [&](Count j, Count i) { return less(second(j), first(i)); });
    Count b = done - a;
    if (b == second_len) return {a, b};

    // Count the copies of the second input's next key that the merge path has taken from each.
    auto key = second(b);
    Count from_first = count_passing(a, [&](Count i) { return !less(first(a - 1 - i), key); });
    Count from_second =
        count_passing(min(b, from_first), [&](Count i) { return !less(second(b - 1 - i), key); });

    // Trade half of the first input's excess for copies from the second, as far as it has them.
    Count excess = from_first - from_second;
    Count traded = count_passing(min<Count>((excess + 1) / 2, second_len - b),
                                 [&](Count i) { return !less(key, second(b + i)); });
    return {a - traded, b + min<Count>(traded, excess / 2)};
}
