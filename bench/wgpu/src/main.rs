//! Times upsweep's wgpu backend beside its CUDA backend, and beside lampshade if that feature is on.

#[cfg(feature = "lampshade")]
mod peer;
mod rows;
mod timer;

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep::Device;

use crate::rows::{Bench, ROWS};

/// Prints a Markdown table of the time from a call until its work is done, in milliseconds.
#[derive(Parser)]
struct Arguments {
    /// Keep the rows whose names contain one of these
    filters: Vec<String>,
    /// The lengths, as powers of two
    #[arg(long, value_delimiter = ',', default_value = "10,16,20,24,26")]
    sizes: Vec<u32>,
}

fn main() -> Result<()> {
    let Arguments { filters, sizes } = Arguments::parse();
    let (wgpu, cuda) =
        (Device::wgpu(0)?, Device::cuda(0).inspect_err(|error| eprintln!("{error}")).ok());
    #[cfg(feature = "lampshade")]
    let peer = peer::Peer::new()?;
    println!("{wgpu}\n\n| Row | Items | wgpu | CUDA | lampshade |\n|---|--:|--:|--:|--:|");
    for (name, row) in ROWS {
        if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
            continue;
        }
        for &size in &sizes {
            let measure = |dev| row(&Bench { dev, len: 1 << size });
            let (time, digest) = measure(&wgpu)?;
            let on_cuda = cuda.as_ref().map(measure).transpose()?;
            ensure!(on_cuda.is_none_or(|(_, other)| other == digest), "{name} differs on CUDA");
            #[cfg(feature = "lampshade")]
            let of_peer = peer.time(name, &Bench { dev: &wgpu, len: 1 << size }, digest)?;
            #[cfg(not(feature = "lampshade"))]
            let of_peer = None;
            let cells = [Some(time), on_cuda.map(|(time, _)| time), of_peer].map(milliseconds);
            println!("| {name} | 2^{size} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}

fn milliseconds(time: Option<Duration>) -> String {
    time.map_or_else(String::new, |time| format!("{:.3}", time.as_secs_f64() * 1e3))
}
