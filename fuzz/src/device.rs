//! The device that an input runs on.

use std::cell::Cell;
use std::env;
use std::sync::{LazyLock, OnceLock};

use upsweep_conformance::{Check, Failure};
use upsweep_gpu::cuda::CudaDriver;
use upsweep_gpu::{CustomTuning, Gpu, Options, Tuning};
use upsweep_sim::{Config, Coverage, Policy, Profile, Sim};
use upsweep_spec::Backend;
use upsweep_spec::port::driver::{Driver, Limits};

use crate::UnderTest;

static OBSERVER: OnceLock<fn(Coverage)> = OnceLock::new();

/// Turns kernel coverage on, and hands that of each later run to `observer`. Only the first call
/// has an effect.
pub fn observe(observer: fn(Coverage)) {
    OBSERVER.get_or_init(|| observer);
}

/// The tuning of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tiles {
    Small,
    /// The tiles of a real card.
    Real,
    /// Small tiles, with a sort that runs out of levels after the first.
    OneLevel,
    /// Small tiles, with a sort that keeps its positions in 64 bits at any length.
    WidePositions,
}

impl Tiles {
    /// Picks the tiles of a schedule. Each choice needs its own kernels compiled, so `Small` is by
    /// far the likeliest.
    pub(crate) fn of(schedule: u64) -> Self {
        match schedule.to_le_bytes()[2] {
            1 => Self::Real,
            2..=9 => Self::OneLevel,
            10..=17 => Self::WidePositions,
            _ => Self::Small,
        }
    }

    fn options(self, limits: &Limits) -> Options {
        let (options, mut tuning) = (Options::for_limits(limits), Tuning::small_tiles(limits));
        match self {
            Self::Small => return options.with_small_tiles(),
            Self::Real => return options,
            Self::OneLevel => tuning.sort.levels = 1,
            Self::WidePositions => tuning.sort.narrow_len = 0,
        }
        // SAFETY: the table is for these limits, and both changes are within their fields' ranges.
        Options { tuning: Some(unsafe { CustomTuning::new(tuning) }), ..options }
    }
}

/// The simulated device that `schedule` stands for: a byte each for its policy, warp and tiles.
fn config(schedule: u64) -> Config {
    let [policy, warp, ..] = schedule.to_le_bytes();
    Config {
        seed: schedule,
        policy: Policy::ALL[usize::from(policy) % Policy::ALL.len()],
        // The other width costs a compile of every kernel, so it is rare.
        warp: if warp == 64 { 64 } else { 32 },
        profile: if Tiles::of(schedule) == Tiles::Real { Profile::LARGE } else { Profile::TINY },
        coverage: OBSERVER.get().is_some(),
        ..Config::default()
    }
}

/// What `schedule` stands for, in words.
pub(crate) fn describe(schedule: u64) -> String {
    format!("{:?} tiles on {:?}", Tiles::of(schedule), config(schedule))
}

/// Runs `check` on the device that the environment asks for, or else on a new simulated one. A new
/// one makes a run depend on its input alone, and the simulator keeps kernels loaded for it.
pub(crate) fn on_device(schedule: u64, check: &dyn Fn(&UnderTest) -> Check) -> Check {
    static NAME: LazyLock<String> =
        LazyLock::new(|| env::var("UPSWEEP_DEVICE").unwrap_or_default());
    static GPU_WITH_TILES: [OnceLock<UnderTest>; 4] = [const { OnceLock::new() }; 4];
    #[cfg(feature = "wgpu")]
    static WGPU: LazyLock<UnderTest> = LazyLock::new(|| {
        UnderTest::Wgpu(upsweep_wgpu::Wgpu::new(0).unwrap_or_else(|error| panic!("{error}")))
    });

    let tiles = Tiles::of(schedule);
    match NAME.as_str() {
        "" => simulated(schedule, check),
        "cuda" => check(GPU_WITH_TILES[tiles as usize].get_or_init(|| {
            let driver = CudaDriver::new(0).unwrap_or_else(|error| panic!("{error}"));
            let options = tiles.options(&driver.limits());
            UnderTest::Gpu(Gpu::with_options(driver, options))
        })),
        #[cfg(feature = "wgpu")]
        "wgpu" => check(&WGPU),
        _ => panic!("for fuzzing, UPSWEEP_DEVICE is cuda, wgpu with that feature, or not set"),
    }
}

fn simulated(schedule: u64, check: &dyn Fn(&UnderTest) -> Check) -> Check {
    let tiles = Tiles::of(schedule);
    let sim = Sim::new(config(schedule))?;
    let options = Options { pool_bytes: 0, seed: schedule, ..tiles.options(&sim.limits()) };
    let outcome = check(&UnderTest::Gpu(Gpu::with_options(sim.clone(), options)));
    let finished = sim.finish().map_err(|finding| Failure::Wrong(finding.to_string()));
    if let Some(&observer) = OBSERVER.get() {
        sim.coverage().into_iter().for_each(observer);
    }
    finished.and(outcome)
}

/// Refuses to go on if there is no device, which would otherwise look like a fault in every input.
pub(crate) fn assert_present() {
    on_device(0, &|_| Ok(())).unwrap_or_else(|failure| panic!("{failure}"));
}

/// Whether the device's float arithmetic gives the bits that Rust's does.
pub(crate) fn has_exact_floats() -> bool {
    static IS_EXACT: LazyLock<bool> = LazyLock::new(|| {
        let is_exact = Cell::new(true);
        let ask = |dev: &UnderTest| {
            is_exact.set(dev.has_exact_floats());
            Ok(())
        };
        on_device(0, &ask).unwrap_or_else(|failure| panic!("{failure}"));
        is_exact.get()
    });
    *IS_EXACT
}
