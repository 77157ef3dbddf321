//! The parts of a vector that one side has written and the other lacks.

use std::ops::Range;

/// Each range costs a transfer of its own, so past this many the two nearest are joined.
const MOST_RANGES: usize = 16;

/// Ranges of indices in order, none empty and no two touching.
#[derive(Debug, Default)]
pub(super) struct Ranges(Vec<Range<usize>>);

impl Ranges {
    pub(super) fn as_slice(&self) -> &[Range<usize>] {
        &self.0
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn insert(&mut self, new: Range<usize>) {
        if new.is_empty() {
            return;
        }
        let ranges = &mut self.0;
        let first = ranges.partition_point(|range| range.end < new.start);
        let last = ranges.partition_point(|range| range.start <= new.end);
        let joined = ranges
            .drain(first..last)
            .fold(new, |joined, range| joined.start.min(range.start)..joined.end.max(range.end));
        ranges.insert(first, joined);

        if ranges.len() > MOST_RANGES
            && let Some(i) = (1..ranges.len()).min_by_key(|&i| ranges[i].start - ranges[i - 1].end)
        {
            ranges[i - 1].end = ranges.remove(i).end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inserted(all: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let mut ranges = Ranges::default();
        all.into_iter().for_each(|range| ranges.insert(range));
        ranges.0
    }

    #[test]
    fn ranges_that_touch_are_joined() {
        assert_eq!(inserted([8..9, 0..2, 5..5, 4..6]), [0..2, 4..6, 8..9]);
        assert_eq!(inserted([8..9, 0..2, 4..6, 2..5]), [0..6, 8..9]);
    }

    #[test]
    fn one_range_too_many_closes_the_narrowest_gap() {
        let spread = (0..MOST_RANGES).map(|i| 10 * i..10 * i + 1);
        let mut expected: Vec<_> = spread.clone().collect();
        expected[3] = 28..31;
        assert_eq!(inserted(spread.chain(std::iter::once(28..29))), expected);
    }
}
