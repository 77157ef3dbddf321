//! Finds adapters and opens devices on them.

use upsweep_spec::port::{Error, Result};
use wgpu::{DeviceType, Features};

/// Without it there is no `usize`, and so nearly no function.
pub(crate) const REQUIRED: Features = Features::SHADER_INT64;

const HELPFUL: Features =
    Features::IMMEDIATES.union(Features::SHADER_F64).union(Features::SHADER_INT64_ATOMIC_ALL_OPS);

/// The adapters that can run upsweep: discrete GPUs, then integrated ones, and last those that
/// emulate a GPU on the host. wgpu's own variables, such as `WGPU_BACKEND`, apply.
#[must_use]
pub fn adapters() -> Vec<wgpu::Adapter> {
    // The flags of a debug build would turn on a validation layer that is slow, or else missing.
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.retain(|adapter| adapter.features().contains(REQUIRED));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

/// Asks for the features that upsweep can use, and for the adapter's greatest limits. Add your own
/// features to it, and pass the device to [`Wgpu::from_device`](crate::Wgpu::from_device).
#[must_use]
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("upsweep"),
        required_features: REQUIRED | (adapter.features() & HELPFUL),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

pub(crate) fn open(ordinal: usize, without: Features) -> Result<(wgpu::Device, wgpu::Queue)> {
    let adapters = adapters();
    let reason = match (adapters.get(ordinal), adapters.len()) {
        (Some(adapter), _) => {
            let mut descriptor = device_descriptor(adapter);
            descriptor.required_features &= !without;
            match pollster::block_on(adapter.request_device(&descriptor)) {
                Ok(opened) => return Ok(opened),
                Err(error) => error.to_string(),
            }
        }
        (None, 0) => "install a Vulkan, Metal or DirectX 12 driver with 64-bit integers".into(),
        (None, count) => format!("there is no adapter {ordinal}, as the last is {}", count - 1),
    };
    Err(Error::NoAdapter { reason })
}
