//! Prints how fast the simulator runs the shipped kernels. `CXX` chooses the compiler.

use std::time::Instant;

use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::Result;
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;

const LEN: u32 = 1 << 20;

/// The first call pays for the compiler too, unless the disk cache has its kernels.
fn time(gpu: &Gpu, name: &str, call: impl Fn() -> Result<()>) -> Result<()> {
    let seconds = || -> Result<f64> {
        let start = Instant::now();
        call().and_then(|()| gpu.synchronize())?;
        Ok(start.elapsed().as_secs_f64())
    };
    let (first, warm) = (seconds()?, seconds()?.min(seconds()?));
    let speed = f64::from(LEN) / warm / 1e6;
    println!("  {name:14} {speed:5.1}M items/s, and {:.2} s more at first", first - warm);
    Ok(())
}

fn main() -> Result<()> {
    let items: Vec<u32> = (0..LEN).map(|i| (i / 8).wrapping_mul(0x9e37_79b9)).collect();
    for (name, profile, checks) in [
        ("large, checked", Profile::LARGE, true),
        ("tiny, checked", Profile::TINY, true),
        ("large, unchecked", Profile::LARGE, false),
    ] {
        println!("{name}");
        let sim = Sim::new(Config { profile, checks, ..Config::default() })?;
        let options = Options::for_limits(&sim.limits());
        let options = if profile == Profile::TINY { options.with_small_tiles() } else { options };
        let gpu = Gpu::with_options(sim, options);
        let items = gpu.upload(&items)?;
        time(&gpu, "scan", || gpu.inclusive_scan(&items, Add).map(drop))?;
        time(&gpu, "reduce_by_key", || gpu.reduce_by_key(&items, &items, Add).map(drop))?;
    }
    Ok(())
}
