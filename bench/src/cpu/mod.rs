//! The CPU backend beside the standard library, rayon, rdst and bitpacking. It needs no GPU.

mod check;
mod data;
mod job;
mod sort;
mod sort_real;
mod streaming;
mod toolbox;

use std::sync::Arc;

use crate::real::corpus::Corpus;
use crate::row::Row;

pub(crate) fn rows(corpus: &Arc<Corpus>) -> Vec<Row> {
    [sort::rows(), sort_real::rows(corpus, &[18, 23]), streaming::rows(), toolbox::rows()]
        .into_iter()
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use upsweep::Device;

    use super::*;
    use crate::host::Host;
    use crate::row::Work;

    #[test]
    fn the_shortest_rows_agree_with_their_peers() {
        let host = Host { dev: Device::cpu(), budget: Duration::ZERO, copy_rate: 1.0 };
        let corpus = Arc::new(Corpus::read(&[]).unwrap());
        let mut shortest: Vec<_> =
            rows(&corpus).into_iter().filter(|row| row.len == 1 << 10).collect();
        assert!(shortest.len() > 10);
        shortest.extend(sort_real::rows(&corpus, &[10]));
        // At this length the peer of a segmented sort divides the segments among tasks.
        let longer = sort_real::rows(&corpus, &[14]);
        shortest.extend(longer.into_iter().filter(|row| row.matches("segmented/power-law/")));
        for row in shortest {
            let Work::Cpu(measure) = row.work else { panic!("{} needs a GPU", row.name) };
            assert_eq!(measure(&host).err().map(|error| error.to_string()), None, "{}", row.name);
        }
    }
}
