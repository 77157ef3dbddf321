//! The streaming primitives on the simulator: the paths that only their kernels have, and what
//! they ask of the driver.

use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Policy, Profile, Sim};
use upsweep_spec::driver::Driver;

mod limits;
mod nans;
mod paths;
mod toolbox;
mod traces;

/// A device with small tiles if it is `TINY`, and otherwise with those of a real card.
fn simulated(profile: Profile, warp: u32, policy: Policy) -> (Sim, Gpu) {
    let sim = Sim::new(Config { profile, warp, policy, ..Config::default() }).unwrap();
    let options = Options::for_limits(&sim.limits());
    let options = if profile == Profile::TINY { options.with_small_tiles() } else { options };
    (sim.clone(), Gpu::with_options(sim, options))
}

/// Runs each case of [`paths`] on short tiles with both warps, and on the tiles of a real card.
macro_rules! on_each_profile {
    ($($case:ident),*) => {$(
        #[test]
        fn $case() {
            let (_, gpu) = simulated(Profile::TINY, 32, Policy::Random);
            [1, 37, 256, 2_303].into_iter().for_each(|len| paths::$case(&gpu, len));
            paths::$case(&simulated(Profile::TINY, 64, Policy::ReverseStart).1, 1_100);
            paths::$case(&simulated(Profile::SMALL, 32, Policy::StarvedBlock).1, 15_001);
        }
    )*};
}
on_each_profile!(odd_offsets, adapted_sources, packed_widths, wide_items, wide_totals, runs);

#[test]
fn operands_keep_their_order_at_every_level_of_the_look_back() {
    // Each tile has 64 of these items, so 1,024 tiles end a group of the second level.
    paths::spans_join(&simulated(Profile::TINY, 32, Policy::Random).1, 64 * 1_060 + 5);
}
