//! Every kernel template, with the tiles of each kind of card, compiled by NVRTC for that card.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::Compiler;
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::Error;
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;

use crate::drivers::templates::{assert_all_are_among, options, use_each_template};

macro_rules! cards {
    ($($name:ident: $architecture:literal with $block_kb:literal of $processor_kb:literal,)*) => {$(
        pub(crate) fn $name() {
            let (shared_per_block, shared_per_processor) = ($block_kb << 10, $processor_kb << 10);
            let profile = Profile { shared_per_block, shared_per_processor, ..Profile::LARGE };
            all_compile($architecture, profile);
        }
    )*};
}

cards! {
    sm_75: 75 with 64 of 64,
    sm_80: 80 with 163 of 164,
    sm_89: 89 with 99 of 100,
    sm_90: 90 with 227 of 228,
    sm_120: 120 with 99 of 100,
}

fn all_compile(architecture: u32, profile: Profile) {
    let sim = Sim::new(Config { profile, ..Config::default() }).unwrap();
    let (nvrtc, compiled) = (Compiler::new().unwrap(), Arc::new(Mutex::new(BTreeSet::new())));
    let names = Arc::clone(&compiled);
    sim.before_compile(move |program| {
        let shape = nvrtc.compile(program, architecture)?.shape;
        assert!(shape.shared_bytes as usize <= profile.shared_per_block, "{}", program.name);
        names.lock().unwrap().insert(program.name.to_owned());
        Ok(())
    });
    let options = options(&sim.limits());
    // Each call also has to survive dry runs at every length. The error spares their compiles.
    let stopped = Gpu::with_options(sim, options).precompile(|gpu| {
        use_each_template(gpu).unwrap_or_else(|error| panic!("{error}"));
        Err::<(), _>(Error::Inconsistent)
    });
    assert_eq!(stopped, Err(Error::Inconsistent));
    assert_all_are_among(&compiled.lock().unwrap());
}

/// NVRTC takes these only under an option of their own. The function has each operation that it
/// does not do in 64-bit halves.
pub(crate) fn integers_of_128_bits_on_sm_75() {
    let (sim, nvrtc) = (Sim::new(Config::default()).unwrap(), Compiler::new().unwrap());
    sim.before_compile(move |program| nvrtc.compile(program, 75).map(drop));
    let step = -3i128 << 70;
    let term = func!(|i: u128| {
        let turned = (i * 5).reverse_bits().rotate_left(i.leading_zeros()) as i128;
        (turned / step + (i % 7) as i128 + i128::MIN.saturating_sub(step) + (i as f32) as i128) >> 3
    });
    let terms = Counting::new(u128::from(u64::MAX), 3).map(term);
    let expected = upsweep_spec::Reference::new().reduce(terms, step, Add);
    assert_eq!(Gpu::new(sim).reduce(terms, step, Add), expected);
}
