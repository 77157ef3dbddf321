//! Draws translucent points from back to front, on a wgpu device that is the program's own.
//!
//! Its first pass finds the depth of each point. upsweep sorts the points' numbers by that, in the
//! program's own buffers. Its second pass blends the points in that order. Nothing is copied, and
//! the host waits only to print the result.
//!
//! ```text
//! cargo run --release --example depth_sort --features wgpu
//! ```

use anyhow::{Context, Result, ensure};
use upsweep::prelude::*;
use upsweep::wgpu::{Wgpu, adapters, device_descriptor, wgpu};
use wgpu::util::DeviceExt;

const POINTS: u32 = 20_000;
const WIDTH: u32 = 64;
const HEIGHT: u32 = 24;

/// A point is its position, and then its brightness.
const SHADER: &str = "
@group(0) @binding(0) var<storage> points: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> depths: array<f32>;
@group(0) @binding(2) var<storage, read_write> order: array<u32>;
@group(0) @binding(3) var<storage, read_write> image: array<f32>;

@compute @workgroup_size(32)
fn project(@builtin(global_invocation_id) id: vec3<u32>) {
    depths[id.x] = points[id.x].z;
    order[id.x] = id.x;
}

@compute @workgroup_size(32)
fn blend(@builtin(global_invocation_id) id: vec3<u32>) {
    let pixel = vec2(f32(id.x % 64u) / 32.0, f32(id.x / 64u) / 12.0) - 1.0;
    for (var i = 0u; i < arrayLength(&order); i++) {
        let point = points[order[i]];
        if distance(point.xy, pixel) < 0.05 {
            image[id.x] = mix(image[id.x], point.w, 0.5);
        }
    }
}";

fn main() -> Result<()> {
    let adapter = adapters().into_iter().next().context("wgpu has no adapter")?;
    let (device, queue) = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))?;
    let dev = Wgpu::from_device(device.clone(), queue.clone())?;

    let points = storage(&device, &Vec::from_iter((0..POINTS).flat_map(point_on_sphere)));
    let [mut depths, mut order, mut image] =
        [POINTS, POINTS, WIDTH * HEIGHT].map(|len| storage(&device, &vec![0.0; len as usize]));

    run_pass(&device, &queue, "project", POINTS, &[(0, &points), (1, &depths), (2, &order)]);
    dev.sort_pairs(
        dev.import::<f32>(&mut depths)?.slice_mut(..),
        dev.import::<u32>(&mut order)?.slice_mut(..),
        Descending,
    )?;
    run_pass(&device, &queue, "blend", WIDTH * HEIGHT, &[(0, &points), (2, &order), (3, &image)]);

    let is_sorted = dev.is_sorted(dev.import::<f32>(&mut depths)?.slice(..), Descending)?;
    ensure!(is_sorted, "the points are not in order of depth");
    for row in dev.import::<f32>(&mut image)?.slice(..).to_vec()?.chunks(WIDTH as usize) {
        let shade = |brightness: &f32| char::from(b" .:-=+*#%@"[(brightness * 9.9) as usize]);
        println!("{}", String::from_iter(row.iter().map(shade)));
    }
    Ok(())
}

/// The points follow a spiral that covers the sphere evenly, and are lit from the upper left.
fn point_on_sphere(number: u32) -> [f32; 4] {
    let y = 1.0 - 2.0 * (number as f32 + 0.5) / POINTS as f32;
    let (sine, cosine) = (number as f32 * 2.399_963).sin_cos();
    let [x, z] = [sine, cosine].map(|part| part * (1.0 - y * y).sqrt());
    [x, y, z, (0.5 - 0.28 * (x + y + z)).clamp(0.0, 1.0)]
}

fn storage(device: &wgpu::Device, floats: &[f32]) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(floats),
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
    })
}

/// Submits one of the shader's passes, with each buffer at its binding.
fn run_pass(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    name: &str,
    threads: u32,
    buffers: &[(u32, &wgpu::Buffer)],
) {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(name),
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(name),
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = buffers.iter().map(|&(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &Vec::from_iter(entries),
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(threads / 32, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
}
