//! Differential fuzzing of functions. A random function is lowered, printed and compiled, and its
//! results are compared with an interpreter's.

mod meaning;
mod tree;
mod value;

use tree::Param;
use upsweep_conformance::Check;
use upsweep_spec::Reference;
use upsweep_spec::func::runtime::{Pattern, generated};
use upsweep_spec::port::{Body, Faults};
use upsweep_spec::prelude::*;

use crate::UnderTest;
use crate::device::on_device;
use crate::input::reading;

/// A function with branches, loops, jumps and every exact operation, on a few inputs.
pub fn function(data: &[u8]) {
    reading(data, |bytes| {
        let mut params = [Param::default(); 4];
        for word in params.as_flattened_mut() {
            *word = tree::number(bytes)?;
        }
        let body = tree::body(bytes)?;
        let native = |param: &Param, faults: &Faults| meaning::call(&body, param, faults);
        // SAFETY: the generator builds only well-typed trees, with this signature.
        let function = unsafe { generated(Pattern::Bind(tree::PARAM, false), &body, &native) };
        let agree = |gpu: &UnderTest| -> Check {
            for param in params {
                let reference = Reference::new();
                let expected = reference.transform(Constant::new(param, 1), function);
                let found = gpu.transform(Constant::new(param, 1), function);
                let [found, expected] = [found, expected].map(|results| results?.get(0));
                assert_eq!(found, expected, "on {param:?}:\n{}", function.body().plan().function);
            }
            Ok(())
        };
        on_device(0, &agree).unwrap_or_else(|failure| panic!("{failure}"));
        Ok(())
    });
}
