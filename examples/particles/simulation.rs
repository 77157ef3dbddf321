//! A step sorts the particles by cell, finds where each cell starts, and then moves each particle
//! by the forces from the 27 cells around it.

use upsweep::prelude::*;
use upsweep::{Result, Scope};

use super::physics::{Vec3, ZERO, cell_of, near_layers, push, step, vec3};

/// Particles in a box of `side` cells each way.
pub(crate) struct Particles {
    side: u32,
    pub(crate) positions: DeviceVec<Vec3>,
    pub(crate) velocities: DeviceVec<Vec3>,
}

impl Particles {
    pub(crate) fn random(dev: &Device, len: usize, side: u32) -> Result<Self> {
        let uniform = |seed: u64, low: f32, width: f32| {
            let axis =
                |axis| Random::new(3 * seed + axis, len).map(func!(|t: f32| low + width * t));
            let vector = func!(|(x, y, z): (f32, f32, f32)| vec3(x, y, z));
            dev.transform((axis(0), axis(1), axis(2)), vector)
        };
        let (positions, velocities) = (uniform(1, 0.0, side as f32)?, uniform(2, -1.0, 2.0)?);
        Ok(Self { side, positions, velocities })
    }

    /// The position and the velocity of each.
    pub(crate) fn to_host(&self) -> Result<Vec<(Vec3, Vec3)>> {
        Ok(self.positions.to_vec()?.into_iter().zip(self.velocities.to_vec()?).collect())
    }

    /// Particles in the same box, from a source of their positions and velocities.
    fn with(&self, dev: &Scope<'_, Device>, all: impl Source<Item = (Vec3, Vec3)>) -> Result<Self> {
        let (mut positions, mut velocities) = (dev.zeros(0)?, dev.zeros(0)?);
        dev.copy(all, (&mut positions, &mut velocities))?;
        Ok(Self { side: self.side, positions, velocities })
    }

    /// The cell of each particle. As a source, it is computed wherever it is read.
    fn cells(&self) -> impl Source<Item = u32> {
        let side = self.side;
        self.positions.map(func!(|position: Vec3| cell_of(position, side)))
    }
}

/// The particles after some steps. In a deferred scope, the host queues them all and waits once.
pub(crate) fn simulate(dev: &Device, start: &Particles, steps: usize) -> Result<Particles> {
    dev.defer(|dev| {
        let mut particles = start.with(dev, (&start.positions, &start.velocities))?;
        for _ in 0..steps {
            let sorted = sort_by_cell(dev, &particles)?;
            particles = advance(dev, &sorted, &cell_starts(dev, &sorted)?)?;
        }
        Ok(particles)
    })
}

pub(crate) fn sort_by_cell(dev: &Scope<'_, Device>, particles: &Particles) -> Result<Particles> {
    let mut order = dev.zeros::<u32>(0)?;
    dev.argsort_into(particles.cells(), Ascending, &mut order)?;
    particles.with(dev, (&particles.positions, &particles.velocities).gather(&order))
}

/// The particles of cell `c` are `starts[c]..starts[c + 1]`.
pub(crate) fn cell_starts(dev: &Scope<'_, Device>, sorted: &Particles) -> Result<DeviceVec<u32>> {
    let (cells, mut starts) = (Counting::new(0, sorted.side.pow(3) as usize + 1), dev.zeros(0)?);
    dev.lower_bound_into(sorted.cells(), cells, Ascending, &mut starts)?;
    Ok(starts)
}

/// A function can loop, and index any vector that it captures.
pub(crate) fn advance(
    dev: &Scope<'_, Device>,
    sorted: &Particles,
    starts: &DeviceVec<u32>,
) -> Result<Particles> {
    let (side, positions) = (sorted.side, &sorted.positions);
    let moved = func!(|(position, velocity): (Vec3, Vec3)| {
        let xs = near_layers(position.x, side);
        let ys = near_layers(position.y, side);
        let zs = near_layers(position.z, side);
        let mut force = ZERO;
        for z in zs.0..zs.1 {
            for y in ys.0..ys.1 {
                // The particles of three cells along x lie together.
                let row = (z * side + y) * side;
                for other in starts[(row + xs.0) as usize]..starts[(row + xs.1) as usize] {
                    force = force + push(position, positions[other as usize]);
                }
            }
        }
        step(position, velocity, force, side)
    });
    sorted.with(dev, (positions, &sorted.velocities).map(moved))
}

/// The same in plain Rust. Both sorts are stable, so the forces are added in the same order.
pub(crate) fn sequential(start: &Particles, steps: usize) -> Result<Vec<(Vec3, Vec3)>> {
    let (side, mut particles) = (start.side, start.to_host()?);
    for _ in 0..steps {
        particles.sort_by_key(|&(position, _)| cell_of(position, side));
        let mut cells = vec![Vec::new(); side.pow(3) as usize];
        for &(position, _) in &particles {
            cells[cell_of(position, side) as usize].push(position);
        }
        for (position, velocity) in &mut particles {
            let near = |coordinate: f32| {
                let (start, end) = near_layers(coordinate, side);
                start..end
            };
            let mut force = ZERO;
            for z in near(position.z) {
                for y in near(position.y) {
                    for x in near(position.x) {
                        let cell = &cells[((z * side + y) * side + x) as usize];
                        force = cell.iter().fold(force, |sum, &other| sum + push(*position, other));
                    }
                }
            }
            (*position, *velocity) = step(*position, *velocity, force, side);
        }
    }
    Ok(particles)
}
