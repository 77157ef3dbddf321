//! Float keys. None is a NaN or a negative zero, which the peers would order differently.

use upsweep_spec::Element;

use super::Keys;

/// Defines the kinds for one float type, in whose own arithmetic the rounding happens.
macro_rules! kinds {
    ($float:ty) => {{
        let mut keys = any_width(|value| value as $float);
        // Sums of eight tenths. Totals that should be equal differ in their last bits.
        keys.push(Keys::new("noisy-sums", |draw| {
            let tenths = draw.word().to_le_bytes().map(|byte| <$float>::from(byte % 32) * 0.1);
            tenths.into_iter().fold(0.0, |sum, tenth| sum + tenth)
        }));
        keys
    }};
}

pub(crate) fn keys32() -> Vec<Keys<f32>> {
    kinds!(f32)
}

pub(crate) fn keys64() -> Vec<Keys<f64>> {
    kinds!(f64)
}

fn any_width<K: Element>(round: fn(f64) -> K) -> Vec<Keys<K>> {
    vec![
        Keys::new("normal", move |draw| round(draw.normal())),
        Keys::new("log-normal", move |draw| round((3.0 * draw.normal()).exp())),
        // Whole cents up to 1000, of which cheap prices are the most common and half end in 99.
        Keys::new("prices", move |draw| {
            let cents = if draw.one_in(2) { 99 } else { draw.below(100) };
            round((100 * draw.zipf(1000) + cents) as f64 / 100.0)
        }),
        // Nine in ten are zero.
        Keys::new("sparse", move |draw| round(if draw.one_in(10) { draw.normal() } else { 0.0 })),
        // A confident classifier's outputs, which crowd towards 0 and 1.
        Keys::new("probabilities", move |draw| {
            round(1.0 / (1.0 + (40.0 * draw.unit() - 20.0).exp()))
        }),
    ]
}
