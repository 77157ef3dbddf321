//! Every kernel template, compiled by hipRTC for a card of each warp width, and judged by its code
//! object.

use std::collections::BTreeSet;
use std::sync::Arc;

use upsweep_gpu::Gpu;
use upsweep_gpu::hip::HipDriver;
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::Result;
use upsweep_spec::driver::{Driver, Limits};
use upsweep_spec::half::f16;
use upsweep_spec::prelude::*;

use crate::code_object::Descriptor;
use crate::drivers::templates::{assert_all_are_among, options, use_each_template};
use crate::fake::{self, GFX942, GFX1100};

/// The compiler leaves a small struct or two in scratch memory. A thread's items would take more.
const FEW_LOCAL_BYTES: usize = 96;

pub(crate) fn gfx942() {
    check_card(GFX942, 64);
}

pub(crate) fn gfx1100() {
    check_card(GFX1100, 32);
}

fn check_card(ordinal: usize, lanes: u32) {
    fake::take_images();
    let kernels_that_fit = || {
        let kernels = Vec::from_iter(fake::take_images().iter().map(|image| Descriptor::of(image)));
        for kernel in &kernels {
            assert!(kernel.shared_bytes <= 64 << 10 && kernel.lanes == lanes, "{kernel:?}");
            assert!(kernel.spilled_registers == 0 && kernel.has_ieee_floats, "{kernel:?}");
        }
        kernels
    };

    let gpu = Gpu::new(HipDriver::new(ordinal).unwrap());
    use_common_kernels(&gpu).unwrap_or_else(|error| panic!("{error}"));
    let common = kernels_that_fit();
    assert!(common.iter().any(|kernel| kernel.name == "sort_levels"));
    assert!(common.iter().all(|kernel| kernel.scratch_bytes <= FEW_LOCAL_BYTES), "{common:#?}");

    use_every_number(&gpu).unwrap_or_else(|error| panic!("{error}"));
    assert!(!kernels_that_fit().is_empty());

    use_each_template(&simulated(ordinal)).unwrap_or_else(|error| panic!("{error}"));
    assert_all_are_among(&BTreeSet::from_iter(kernels_that_fit().into_iter().map(|it| it.name)));
}

/// A simulated card whose kernels the driver compiles and loads too. Many calls choose their next
/// kernel by the result of the last, and the stand-in gives none.
fn simulated(ordinal: usize) -> Gpu {
    let driver = Arc::new(HipDriver::new(ordinal).unwrap());
    let limits = driver.limits();
    let config =
        Config { warp: limits.warp, profile: Profile::AMD, checks: false, ..Config::default() };
    let sim = Sim::new(config).unwrap();
    // No tile depends on more threads than the simulator has.
    assert_eq!(sim.limits(), Limits { threads_per_multiprocessor: 1024, ..limits });
    sim.before_compile(move |program| driver.compile(program).map(drop));
    Gpu::with_options(sim, options(&limits))
}

/// The calls that most programs spend their time in, on long inputs.
fn use_common_kernels(gpu: &Gpu) -> Result<()> {
    const LEN: usize = 1 << 22;
    let (mut keys, mut values) = (gpu.zeros::<u32>(LEN)?, gpu.zeros::<u32>(LEN)?);
    let (mut longs, floats) = (gpu.zeros::<u64>(LEN)?, gpu.zeros::<f32>(LEN)?);
    gpu.transform(&floats, func!(|x: f32| 2.0 * x + 1.0))?;
    gpu.gather(&floats, &keys)?;
    gpu.reduce(&floats, 0.0, Add)?;
    gpu.inclusive_scan(&keys, Add)?;
    gpu.exclusive_scan(&longs, 0, Add)?;
    gpu.select(&keys, func!(|x: u32| x & 1 == 1))?;
    gpu.reduce_by_key(&keys, &floats, Add)?;
    gpu.histogram(&keys, 256)?;
    gpu.merge(&keys, &values, Ascending)?;
    gpu.sort(&mut keys, Ascending)?;
    gpu.sort(&mut longs, Ascending)?;
    gpu.sort_pairs(&mut keys, &mut values, Ascending)
}

/// The parts of the port header that no template needs by itself.
fn use_every_number(gpu: &Gpu) -> Result<()> {
    macro_rules! use_maths {
        ($float:ty) => {
            let function = func!(|x: $float| {
                let exact = (x.sqrt().mul_add(x.abs(), x.floor()) % x.ceil()).round().trunc();
                let grown = x.exp().exp2().exp_m1().powf(x).hypot(x.round_ties_even());
                let shrunk = x.ln().log2().log10().ln_1p().cbrt();
                let turned = x.sin().cos().tan().asin().acos().atan().atan2(x);
                exact + grown + shrunk + turned.sinh().cosh().tanh()
            });
            gpu.transform(&gpu.zeros::<$float>(9)?, function)?;
        };
    }
    use_maths!(f32);
    use_maths!(f64);
    gpu.transform(&gpu.zeros::<f16>(9)?, func!(|x: f16| x * x))?;
    let wide = func!(|i: i128| {
        let turned = (i as u128 * 5).reverse_bits().rotate_left(i.leading_zeros()) as i128;
        turned / i + turned % i + (i as f32) as i128 + (turned as u128 as f64) as u128 as i128
    });
    gpu.reduce(gpu.zeros::<i128>(9)?.map(wide), 0, Add).map(drop)
}
