//! Ways to divide an input into segments, on which a segmented sort may change its strategy.

use fastrand::Rng;

/// In each of these, a short segment has under 32 items, and may be empty.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Segmentation {
    /// Short segments, and one long one in the middle.
    OneLong,
    /// Short segments, and three long ones side by side.
    AdjacentLong,
    /// The first and the last segment are long, and those between them are short.
    LongEnds,
    /// Nine segments in ten are empty. One is long, and the rest are short.
    MostlyEmpty,
}

impl Segmentation {
    pub(crate) const ALL: &[Self] =
        &[Self::OneLong, Self::AdjacentLong, Self::LongEnds, Self::MostlyEmpty];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OneLong => "one_long",
            Self::AdjacentLong => "adjacent_long",
            Self::LongEnds => "long_ends",
            Self::MostlyEmpty => "mostly_empty",
        }
    }

    /// The offsets of `len` items. A long segment has `long` items, or a quarter of all if that is
    /// fewer.
    pub(crate) fn offsets(self, len: u32, long: u32, rng: &mut Rng) -> Vec<u32> {
        let (long, middle) = (long.min(len / 4), len / 2);
        // Where the long segments start. Short ones fill the gaps.
        let starts = match self {
            Self::OneLong | Self::MostlyEmpty => vec![middle],
            Self::AdjacentLong => vec![middle - long, middle, middle + long],
            Self::LongEnds => vec![0, len - long],
        };
        let mut offsets = vec![0];
        let mut fill_to = |offsets: &mut Vec<u32>, gap_end: u32| {
            let mut end = offsets[offsets.len() - 1];
            while end < gap_end {
                let is_empty = matches!(self, Self::MostlyEmpty) && rng.u8(..10) > 0;
                end = gap_end.min(end + if is_empty { 0 } else { rng.u32(..32) });
                offsets.push(end);
            }
        };
        for start in starts {
            fill_to(&mut offsets, start);
            offsets.push(start + long);
        }
        fill_to(&mut offsets, len);
        offsets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_segments_are_where_their_names_say() {
        let long_starts = |segmentation: Segmentation| {
            let offsets = segmentation.offsets(1000, 100, &mut Rng::with_seed(1));
            assert!(offsets.is_sorted() && offsets[0] == 0 && offsets.last() == Some(&1000));
            let long = offsets.windows(2).filter(|ends| ends[1] - ends[0] >= 32);
            Vec::from_iter(long.map(|ends| ends[0]))
        };
        let found = Vec::from_iter(Segmentation::ALL.iter().copied().map(long_starts));
        assert_eq!(found, [&[500][..], &[400, 500, 600], &[0, 900], &[500]]);
    }
}
