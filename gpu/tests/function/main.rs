//! Holds both halves of `func!` to plain Rust: the native code, on the reference backend, and the
//! printed C++, in the simulator and on a GPU. Tests that need NVRTC or a GPU show as ignored
//! where there is none.

/// A function and a closure from the same tokens.
macro_rules! both {
    ($($closure:tt)*) => { (upsweep_spec::func!($($closure)*), $($closure)*) };
}

mod floats;
mod halves;
mod integers;
mod statements;

use std::fmt::Debug;

use libtest_mimic::{Arguments, Trial};
use upsweep_gpu::Gpu;
use upsweep_sim::{Config, Sim};
use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{Func, Reference, Result};

type Test = (&'static str, fn(&Gpu));

fn main() {
    let mut trials = Vec::new();
    for (name, test) in [integers::TESTS, floats::TESTS, halves::TESTS, statements::TESTS].concat()
    {
        let trial = |group, open: fn() -> Gpu| {
            Trial::test(format!("{group}::{name}"), move || {
                test(&open());
                Ok(())
            })
        };
        trials.push(trial("sim", || Gpu::new(sim())));
        #[cfg(feature = "cuda")]
        {
            use upsweep_gpu::cuda::{Compiler, CudaDriver};
            let checked = || {
                let (sim, nvrtc) = (sim(), Compiler::new().unwrap());
                sim.before_compile(move |program| nvrtc.compile(program, 75).map(drop));
                Gpu::new(sim)
            };
            trials.push(trial("nvrtc", checked).with_ignored_flag(Compiler::new().is_err()));
            let real = || Gpu::new(CudaDriver::new(0).unwrap());
            trials.push(trial("gpu", real).with_ignored_flag(CudaDriver::new(0).is_err()));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn sim() -> Sim {
    Sim::new(Config::default()).unwrap()
}

fn transform<T: Element, R: Element>(
    dev: &impl Backend,
    inputs: &[T],
    function: Func<(T,), R, impl Body<(T,), R>>,
) -> Result<Vec<R>> {
    dev.transform(&dev.upload(inputs)?, function)?.to_vec()
}

/// Checks that both halves of the function give what the closure gives.
#[track_caller]
fn agree<T: Element + Debug, R: Element + Debug>(
    gpu: &Gpu,
    inputs: &[T],
    (function, closure): (Func<(T,), R, impl Body<(T,), R>>, impl Fn(T) -> R),
) {
    let native = transform(&Reference::new(), inputs, function).unwrap();
    let printed = transform(gpu, inputs, function).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!([native.len(), printed.len()], [inputs.len(); 2]);
    for (index, &input) in inputs.iter().enumerate() {
        // As text, the two zeros differ and all NaNs are alike.
        let expected = format!("{:?}", closure(input));
        assert_eq!(format!("{:?}", native[index]), expected, "natively, on {input:?}");
        assert_eq!(format!("{:?}", printed[index]), expected, "as C++, on {input:?}");
    }
}

fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

/// Results of three kinds, so that one kernel can try many operations.
#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Results<A, B, C>(A, B, C);
