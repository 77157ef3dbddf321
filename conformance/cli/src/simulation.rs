//! The suite on simulated devices.

use upsweep_conformance::{Case, Check, Failure, Suite};
use upsweep_gpu::{CustomTuning, Gpu, Options, Tuning};
use upsweep_sim::{Config, Policy, Profile, Sim};
use upsweep_spec::Error;
use upsweep_spec::port::Mode;
use upsweep_spec::port::driver::Driver;

use crate::options::unpooled;
use crate::shipped::Shipped;
use crate::suite_name;

/// The simulated devices that each case runs on: one for every warp width and policy.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The warp widths. If empty, the family's name picks one, so that its cases share their
    /// kernels.
    pub warps: Vec<u32>,
    /// The scheduling policies. If empty, the case's name picks one.
    pub policies: Vec<Policy>,
    /// The size of the device.
    pub profile: Profile,
    /// The tuning.
    pub tiles: Tiles,
    /// The scheduler's seed. If there is none, the name of a case picks one.
    pub seed: Option<u64>,
    /// How the cases' calls are made.
    pub mode: Mode,
}

/// The tunings that the suite is simulated with.
#[derive(Clone, Copy, Debug)]
pub enum Tiles {
    /// The tiles that ship for a device of that size.
    Real,
    /// Those of [`Options::with_small_tiles`].
    Small,
    /// The same, but a sort may divide its input only once, so that its fallback has to finish.
    SmallWithOneLevel,
    /// The same, but a sort takes the merge sort that stands in while its levels are compiled.
    SmallWithMerging,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            warps: Vec::new(),
            policies: Vec::new(),
            profile: Profile::TINY,
            tiles: Tiles::Small,
            seed: None,
            mode: Mode::Plain,
        }
    }
}

impl Simulation {
    /// Both widths of a warp.
    pub const WARPS: [u32; 2] = [32, 64];

    /// A card that runs the tiles which ship for it.
    #[must_use]
    pub fn card(profile: Profile, warp: u32) -> Self {
        Self { warps: vec![warp], profile, tiles: Tiles::Real, ..Self::default() }
    }

    /// The suite on these devices, with all checks on. A finding or a leak fails its case.
    #[must_use]
    pub fn suite(self) -> Suite {
        self.suite_around("sim", |config, run| run(&Sim::new(config)?))
    }

    /// The same suite, where `around` makes each device from its settings and hands it to the
    /// function that runs the case.
    #[must_use]
    pub fn suite_around(
        self,
        name: &str,
        around: impl Fn(Config, &dyn Fn(&Sim) -> Check) -> Check + Send + Sync + 'static,
    ) -> Suite {
        Suite::around(&suite_name(name, self.mode), move |case, check| {
            let check = |gpu| check(&Shipped::Gpu(gpu).in_mode(self.mode));
            let run = |sim: &Sim| simulate(sim, self.tiles, &check);
            self.configs(case).into_iter().try_for_each(|config| around(config, &run))
        })
    }

    fn configs(&self, case: &Case) -> Vec<Config> {
        fn or_one_of<T: Copy>(given: &[T], all: &[T], hash: u64) -> Vec<T> {
            if given.is_empty() { vec![all[hash as usize % all.len()]] } else { given.to_vec() }
        }
        let (seed, profile) = (self.seed.unwrap_or(case.seed() >> 48), self.profile);
        let policies = or_one_of(&self.policies, &Policy::ALL, case.seed());
        let with_warp = |warp| {
            let config = move |&policy| Config { seed, policy, warp, profile, ..Config::default() };
            policies.iter().map(config)
        };
        let warps = or_one_of(&self.warps, &Self::WARPS, case.family_seed());
        warps.into_iter().flat_map(with_warp).collect()
    }
}

fn simulate(sim: &Sim, tiles: Tiles, check: &dyn Fn(Gpu) -> Check) -> Check {
    let Config { warp, policy, seed, profile, .. } = *sim.config();
    // With a seed, sorts sample the same keys on every run.
    let options = Options { seed, ..unpooled(sim) };
    let options = match tiles {
        Tiles::Real => options,
        Tiles::Small => options.with_small_tiles(),
        Tiles::SmallWithOneLevel => {
            let mut tuning = Tuning::small_tiles(&sim.limits());
            tuning.sort.levels = 1;
            // SAFETY: the table is made for this device, and one level is in the field's range.
            Options { tuning: Some(unsafe { CustomTuning::new(tuning) }), ..options }
        }
        Tiles::SmallWithMerging => {
            let mut tuning = Tuning::small_tiles(&sim.limits());
            tuning.sort.merged_len = usize::MAX;
            // SAFETY: the table is made for this device, and any length can be merged.
            Options { tuning: Some(unsafe { CustomTuning::new(tuning) }), ..options }
        }
    };
    let outcome = check(Gpu::with_options(sim.clone(), options));
    let problem = match (sim.finish(), outcome) {
        (Err(finding), _) => finding.to_string(),
        (_, Err(failure @ Failure::Error(Error::Unsupported { .. }))) => return Err(failure),
        (_, Err(failure)) => failure.to_string(),
        (Ok(()), Ok(())) => return Ok(()),
    };
    let profile = match profile {
        Profile::SMALL => " --profile small",
        Profile::AMD => " --profile amd",
        Profile::LARGE => " --profile large",
        _ => "",
    };
    // No flag chooses this tuning, so the flags alone would not reproduce the failure.
    let tuning = match tiles {
        Tiles::SmallWithOneLevel => ", and the tuning of the `sim-one-level/` tests",
        Tiles::SmallWithMerging => ", and the tuning of the `sim-merging/` tests",
        Tiles::Real | Tiles::Small => "",
    };
    Err(Failure::Wrong(format!(
        "{problem}\non the simulator with --warp {warp} --policy {policy:?} --seed {seed}\
         {profile}{tuning}"
    )))
}
