//! The float arithmetic that the shaders do for themselves.

use upsweep_spec::Result;
use upsweep_spec::prelude::*;
use upsweep_wgpu::Wgpu;
use upsweep_wgpu::wgpu::Features;

use crate::tests;

tests![
    f64_on_integers_is_correctly_rounded,
    approximate_singles,
    approximate_doubles,
    an_approximate_method_of_f64_needs_the_hardware,
];

const SPECIALS: [f64; 9] =
    [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn special_pairs() -> impl Iterator<Item = [f64; 2]> {
    SPECIALS.into_iter().flat_map(|a| SPECIALS.map(|b| [a, b]))
}

fn f64_on_integers_is_correctly_rounded() -> Result<()> {
    let dev = Wgpu::without_features(0, Features::SHADER_F64)?;
    let mut generator = fastrand::Rng::with_seed(1);
    // Operands that share their upper bits cancel, and those with few bits make ties.
    let random = (0..20_000).map(|_| {
        let a = generator.u64(..) >> (generator.u32(..2) * 11) << generator.u32(..50);
        let b = a ^ generator.u64(..) >> generator.u32(..64) ^ generator.u64(..2) << 63;
        [a, b].map(f64::from_bits)
    });
    let pairs = Vec::from_iter(special_pairs().chain(random));
    let function = func!(|[a, b]: [f64; 2]| [a + b, a - b, a * b, a / b, a.sqrt()]);
    let bits = |x: f64| if x.is_nan() { None } else { Some(x.to_bits()) };
    for (found, [a, b]) in
        dev.transform(&dev.upload(&pairs)?, function)?.to_vec()?.into_iter().zip(pairs)
    {
        assert_eq!(
            found.map(bits),
            [a + b, a - b, a * b, a / b, a.sqrt()].map(bits),
            "of {a:e} and {b:e}"
        );
    }
    Ok(())
}

/// Each result must be within `$error` of Rust's, in proportion to its size if that is over one.
macro_rules! approximate {
    ($($name:ident $ty:ident $error:literal)*) => {$(
        fn $name() -> Result<()> {
            macro_rules! methods {
                ($a:ident, $b:ident) => {[
                    $a.exp(), $a.exp2(), $a.exp_m1(), $a.ln(), $a.log2(), $a.log10(), $a.ln_1p(),
                    $a.powf($b), $a.cbrt(), $a.hypot($b), $a.sin(), $a.cos(), $a.tan().atan(),
                    $a.asin(), $a.acos(), $a.atan(), $a.atan2($b), $a.sinh(), $a.cosh(), $a.tanh(),
                ]};
            }
            let (dev, mut generator) = (Wgpu::new(0)?, fastrand::Rng::with_seed(2));
            let random = (0..2000).map(|_| [(); 2].map(|()| (generator.f64() * 4.0 - 2.0).powi(3)));
            let pairs = Vec::from_iter(special_pairs().chain(random).map(|pair| pair.map(|x| x as $ty)));
            let function = func!(|[a, b]: [$ty; 2]| [
                a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.log2(), a.log10(), a.ln_1p(),
                a.powf(b), a.cbrt(), a.hypot(b), a.sin(), a.cos(), a.tan().atan(),
                a.asin(), a.acos(), a.atan(), a.atan2(b), a.sinh(), a.cosh(), a.tanh(),
            ]);
            let results = dev.transform(&dev.upload(&pairs)?, function)?.to_vec()?;
            for (found, [a, b]) in results.into_iter().zip(pairs) {
                for (method, (found, expected)) in found.into_iter().zip(methods!(a, b)).enumerate() {
                    let is_near = expected.is_finite() && (found - expected).abs() <= $error * expected.abs().max(1.0);
                    let is_same = found == expected || (found.is_nan() && expected.is_nan());
                    assert!(is_near || is_same, "method {method} of {a} and {b} is {found}, not {expected}");
                }
            }
            Ok(())
        }
    )*};
}
// The loosest of WGSL's bounds is that of the sine and the cosine.
approximate!(approximate_singles f32 5e-4 approximate_doubles f64 1e-13);

fn an_approximate_method_of_f64_needs_the_hardware() -> Result<()> {
    let dev = Wgpu::without_features(0, Features::SHADER_F64)?;
    assert!(!dev.limits().has_hardware_f64);
    let error = dev.transform(Constant::new(1.0, 1), func!(|x: f64| x.ln())).unwrap_err();
    assert_eq!(error.to_string(), "this backend does not support f64::ln on a device without f64");
    Ok(())
}
