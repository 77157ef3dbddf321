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
            let (reference, printed) = (Reference::new(), function.body().plan().function);
            // A constant is the same in every thread, which gives a compiler more to go on.
            let (mut faultless, mut results) = (Vec::new(), Vec::new());
            for param in params {
                let expected = reference.transform(Constant::new(param, 1), function);
                let found = gpu.transform(Constant::new(param, 1), function);
                let [found, expected] = [found, expected].map(|results| results?.get(0));
                assert_eq!(found, expected, "on {param:?}:\n{printed}");
                if let Ok(result) = expected {
                    faultless.push(param);
                    results.push(result);
                }
            }
            // In a vector, neighbouring threads take different branches.
            let found = gpu.transform(&gpu.upload(&faultless)?, function);
            let found = found.and_then(|found| found.to_vec());
            assert_eq!(found, Ok(results), "on the vector {faultless:?}:\n{printed}");
            Ok(())
        };
        on_device(0, &agree).unwrap_or_else(|failure| panic!("{failure}"));
        Ok(())
    });
}
