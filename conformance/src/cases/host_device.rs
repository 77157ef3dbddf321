//! Functions, methods and operators that have `#[host_device]`. The models do not call them.

use std::ops;

use super::function::agrees;
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Special, Distribution::Normal];
    registry
        .family("function/host_device/results", Clause::Control, results)
        .ordinary(lens(&[1001]).data(distributions));
    registry.family("function/host_device/faults", Clause::Errors, faults).ordinary(once());
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Vec2 {
    x: f32,
    y: f32,
}

#[host_device]
impl Vec2 {
    fn axis() -> Self {
        Self { x: 0.5, y: 0.25 }
    }

    fn dot(&self, other: &Self) -> f32 {
        self.x * other.x + self.y * other.y
    }
}

#[host_device]
impl ops::Mul<f32> for Vec2 {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        Self { x: self.x * scale, y: self.y * scale }
    }
}

#[host_device]
impl ops::SubAssign for Vec2 {
    fn sub_assign(&mut self, other: Self) {
        self.x -= other.x;
        self.y -= other.y;
    }
}

#[host_device]
fn mix<T: upsweep_spec::Integer>(x: T) -> T {
    (x ^ x >> 3) * 77 as T
}

#[host_device]
fn ratio(row: [u32; 2], top: usize) -> u32 {
    row[top] / row[0]
}

fn results<B: Backend>(dev: &B, cx: &Context) -> Check {
    let function = func!(|mut v: Vec2| {
        let bits = v.x.to_bits();
        // Whole numbers times powers of two are exact, even on a device that fuses or flushes.
        v = Vec2 { x: v.x.round(), y: v.y.round() };
        v -= Vec2::axis() * v.dot(&Vec2::axis());
        [v.x, v.y, mix(mix(bits)) as f32, mix(bits as i8) as f32]
    });
    agrees(dev, cx, function, &|Vec2 { x, y }| {
        let (bits, x, y) = (x.to_bits(), x.round(), y.round());
        let along = x * 0.5 + y * 0.25;
        let word = |word: u32| (word ^ word >> 3).wrapping_mul(77);
        let byte = (bits as i8 ^ bits as i8 >> 3).wrapping_mul(77);
        [x - 0.5 * along, y - 0.25 * along, word(word(bits)) as f32, byte.into()]
    })
}

fn faults<B: Backend>(dev: &B, _: &Context) -> Check {
    let run = |row: [u32; 2], top: usize| {
        dev.transform(&dev.upload(&[row])?, func!(|row| ratio(row, top)))?.to_vec()
    };
    refused("a division by zero", run([0, 6], 1), Error::DivisionByZero)?;
    refused("an index past an array", run([2, 6], 2), Error::IndexOutOfRange { index: 2, len: 2 })?;
    same("the output for sound items", &run([2, 6], 1)?, &[3])
}
