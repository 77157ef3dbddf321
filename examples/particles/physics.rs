//! The arithmetic of the simulation. `#[host_device]` lets a `func!` call these functions and
//! operators, and they give the same bits there as on the host.
//!
//! The box is `side` units wide, and particles feel each other within one unit.

use upsweep::prelude::*;

const STIFFNESS: f32 = 10.0;
const TIME_STEP: f32 = 0.01;

/// It is padded to 16 bytes, like CUDA's `float4`, so that a GPU loads it with one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub(crate) struct Vec3 {
    pub(crate) x: f32,
    pub(crate) y: f32,
    pub(crate) z: f32,
    padding: f32,
}

pub(crate) const ZERO: Vec3 = Vec3 { x: 0.0, y: 0.0, z: 0.0, padding: 0.0 };

#[host_device]
pub(crate) fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z, padding: 0.0 }
}

#[host_device]
impl std::ops::Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        vec3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

/// The force on a particle at `here` from one at `there`. A particle puts none on itself.
#[host_device]
pub(crate) fn push(here: Vec3, there: Vec3) -> Vec3 {
    let (x, y, z) = (here.x - there.x, here.y - there.y, here.z - there.z);
    let overlap = 1.0 - (x * x + y * y + z * z);
    let strength = if overlap > 0.0 { overlap * overlap } else { 0.0 };
    vec3(x * strength, y * strength, z * strength)
}

/// One step along one axis, with a bounce off the walls. It returns the position and the speed.
#[host_device]
fn step_along(position: f32, speed: f32, force: f32, width: f32) -> (f32, f32) {
    let speed = speed + force * (STIFFNESS * TIME_STEP);
    let position = position + speed * TIME_STEP;
    if position < 0.0 {
        (-position, -speed)
    } else if position > width {
        (2.0 * width - position, -speed)
    } else {
        (position, speed)
    }
}

/// The position and the velocity after one step, by the semi-implicit Euler method.
#[host_device]
pub(crate) fn step(position: Vec3, velocity: Vec3, force: Vec3, side: u32) -> (Vec3, Vec3) {
    let x = step_along(position.x, velocity.x, force.x, side as f32);
    let y = step_along(position.y, velocity.y, force.y, side as f32);
    let z = step_along(position.z, velocity.z, force.z, side as f32);
    (vec3(x.0, y.0, z.0), vec3(x.1, y.1, z.1))
}

/// The layer of cells that a coordinate is in. A cell is one unit wide.
#[host_device]
fn layer(coordinate: f32, side: u32) -> u32 {
    (coordinate as u32).min(side - 1)
}

/// The layers that are within reach of a coordinate, as a start and an end.
#[host_device]
pub(crate) fn near_layers(coordinate: f32, side: u32) -> (u32, u32) {
    let own = layer(coordinate, side);
    (own.max(1) - 1, (own + 2).min(side))
}

/// The number of a position's cell. Cells that are neighbours along x have consecutive numbers.
#[host_device]
pub(crate) fn cell_of(position: Vec3, side: u32) -> u32 {
    (layer(position.z, side) * side + layer(position.y, side)) * side + layer(position.x, side)
}
