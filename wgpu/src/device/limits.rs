//! What a device can do.

use wgpu::Features;

/// A shader addresses bytes with 32 bits. No buffer reaches this offset, which stands for an item
/// that was out of range, and leaves room for that item's parts.
pub(crate) const NO_ITEM: u64 = (1 << 32) - 2 * upsweep_spec::MAX_ITEM_BYTES as u64;

/// `opaque_zero` in kernel.wgsl relies on this.
const MOST_WORKGROUPS: u32 = (1 << 30) - 1;

/// What a device can do. A call that needs more is refused, and changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most bytes in one vector. A call's scratch counts as vectors too: a sort needs 4
    /// bytes for each row, or as many as its widest column has, or for a comparator up to 32. A
    /// scatter of items that are not 4 bytes needs 4 for each place.
    pub vector_bytes: usize,
    /// The most vectors that one kernel can use. Its scratch counts too, and a sort may have five
    /// pieces of that.
    pub vectors_per_kernel: usize,
    /// Whether an `effect!` can be lent a vector of 64-bit numbers.
    pub has_64_bit_atomics: bool,
    /// Whether it has instructions for `f64`. If not, the arithmetic is done on integers, slowly, and
    /// the approximate methods, such as `ln`, are refused.
    pub has_hardware_f64: bool,
    /// Whether it is a program on the host, such as lavapipe, and no GPU.
    pub is_software: bool,
    /// The most items that a thread takes in one tile.
    pub(crate) items_per_thread: usize,
    /// The bytes of workgroup memory.
    pub(crate) workgroup_bytes: usize,
    /// How many words of arguments a dispatch can carry outside a buffer.
    pub(crate) immediate_words: usize,
    /// The most workgroups in a dispatch of one dimension.
    pub(crate) workgroups: usize,
}

impl Limits {
    pub(crate) fn of(device: &wgpu::Device) -> Self {
        let (limits, features) = (device.limits(), device.features());
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let vectors = limits
            .max_storage_buffers_per_shader_stage
            .min(limits.max_buffers_and_acceleration_structures_per_shader_stage)
            .min(limits.max_bindings_per_bind_group);
        let immediate_bytes =
            if features.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 };
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            vector_bytes: bytes.min(NO_ITEM) as usize / 16 * 16,
            vectors_per_kernel: vectors as usize,
            has_64_bit_atomics: features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
            has_hardware_f64: features.contains(Features::SHADER_F64),
            is_software,
            // The host gains nothing from many loads in flight, and is slow to compile them.
            items_per_thread: if is_software { 3 } else { 16 },
            workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
            // Arguments share DirectX 12's 64 words of root signature with the bindings.
            immediate_words: (immediate_bytes as usize / size_of::<u32>()).min(32),
            workgroups: limits.max_compute_workgroups_per_dimension.min(MOST_WORKGROUPS) as usize,
        }
    }
}
