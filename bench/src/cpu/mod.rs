//! The CPU backend beside the standard library, rayon, rdst and bitpacking. It needs no GPU.

mod check;
mod data;
mod job;
mod sort;
mod streaming;
mod toolbox;

use crate::row::Row;

pub(crate) fn rows() -> Vec<Row> {
    [sort::rows(), streaming::rows(), toolbox::rows()].into_iter().flatten().collect()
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
        let shortest: Vec<_> = rows().into_iter().filter(|row| row.len == 1 << 10).collect();
        assert!(shortest.len() > 10);
        for row in shortest {
            let Work::Cpu(measure) = row.work else { panic!("{} needs a GPU", row.name) };
            assert_eq!(measure(&host).err().map(|error| error.to_string()), None, "{}", row.name);
        }
    }
}
