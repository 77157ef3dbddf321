//! The device that an input runs on.

use std::env;
use std::sync::{LazyLock, OnceLock};

use upsweep_conformance::{Check, Failure};
use upsweep_gpu::cuda::CudaDriver;
use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Coverage, Policy, Profile, Sim};
use upsweep_spec::driver::Driver;

static OBSERVER: OnceLock<fn(Coverage)> = OnceLock::new();

/// Turns kernel coverage on, and hands that of each later run to `observer`. Only the first call
/// has an effect.
pub fn observe(observer: fn(Coverage)) {
    OBSERVER.get_or_init(|| observer);
}

/// The simulated device that `schedule` stands for: a byte each for its policy, warp and size.
pub(crate) fn config(schedule: u64) -> Config {
    let [policy, warp, size, ..] = schedule.to_le_bytes();
    Config {
        seed: schedule,
        policy: Policy::ALL[usize::from(policy) % Policy::ALL.len()],
        // Each other choice costs a compile of every kernel, so the first is by far the likeliest.
        warp: if warp == 64 { 64 } else { 32 },
        profile: if size == 1 { Profile::LARGE } else { Profile::TINY },
        coverage: OBSERVER.get().is_some(),
        ..Config::default()
    }
}

/// Runs `check` on the GPU, if the environment asks for one, or else on a new simulated device.
pub(crate) fn on_device(schedule: u64, check: &dyn Fn(&Gpu) -> Check) -> Check {
    static REAL: LazyLock<Option<Gpu>> = LazyLock::new(|| {
        let name = env::var("UPSWEEP_DEVICE").ok().filter(|name| !name.is_empty())?;
        assert_eq!(name, "cuda", "for fuzzing, UPSWEEP_DEVICE is either cuda or not set");
        Some(Gpu::new(CudaDriver::new(0).unwrap_or_else(|error| panic!("{error}"))))
    });

    if let Some(gpu) = &*REAL {
        return check(gpu);
    }
    let sim = Sim::new(config(schedule))?;
    let options = Options { pool_bytes: 0, seed: schedule, ..Options::for_limits(&sim.limits()) };
    let is_tiny = sim.config().profile == Profile::TINY;
    let options = if is_tiny { options.with_small_tiles() } else { options };
    let outcome = check(&Gpu::with_options(sim.clone(), options));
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
