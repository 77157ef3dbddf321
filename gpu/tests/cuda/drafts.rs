//! The code that the kernels have only in a draft.

use upsweep_gpu::Gpu;
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result};

use crate::altered_sim::AlteredSim;

/// Several tiles, of which the last is partial.
const LEN: usize = 30_011;

fn keys() -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..LEN).map(|_| rng.u32(..5_000)).collect()
}

pub(crate) fn drafts_select_what_the_reference_does() {
    fn selections(dev: &impl Backend) -> Result<(Vec<u32>, Vec<usize>)> {
        let keys = dev.upload(&keys())?;
        let odd = dev.select(&keys, func!(|key: u32| key % 2 == 1))?;
        let (_, greatest) = dev.top_k(&keys, 40, Descending)?;
        Ok((odd.to_vec()?, greatest.to_vec()?))
    }
    let drafted = selections(&Gpu::new(AlteredSim::drafting())).unwrap();
    assert!(drafted == selections(&Reference::new()).unwrap());
}

pub(crate) fn a_draft_groups_a_float_sum_as_the_optimised_build_does() {
    fn sums(gpu: &Gpu) -> Result<Vec<f32>> {
        let keys = gpu.upload(&keys())?;
        gpu.inclusive_scan(keys.map(func!(|key: u32| key as f32 / 7.0)), Add)?.to_vec()
    }
    let sim = Sim::new(Config { profile: Profile::SMALL, ..Config::default() }).unwrap();
    let drafted = sums(&Gpu::new(AlteredSim::drafting())).unwrap();
    assert!(drafted == sums(&Gpu::new(sim)).unwrap());
}
