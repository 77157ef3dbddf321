//! Buffers that are shared with a program's own work.

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};
use upsweep_wgpu::Wgpu;
use upsweep_wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use upsweep_wgpu::wgpu::{Buffer, BufferDescriptor, BufferUsages};

use crate::{adopted, tests};

tests![
    shared_buffers_are_ordered_with_the_programs_own_work,
    an_exported_buffer_goes_to_no_later_vector,
    one_buffer_may_be_imported_twice,
    a_buffer_that_cannot_be_bound_is_refused,
];

fn buffer(dev: &Wgpu, words: &[u32], usage: BufferUsages) -> Buffer {
    dev.device().create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(words),
        usage,
    })
}

fn storage(dev: &Wgpu, words: &[u32]) -> Buffer {
    buffer(dev, words, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

fn shared_buffers_are_ordered_with_the_programs_own_work() -> Result<()> {
    let dev = adopted(|_| {})?;
    // The copy of a clone is still queued when the clone is exported.
    let vector = dev.upload(&[7u32, 8, 9, 10, 0])?.try_clone()?;
    let mut own = storage(&dev, &[1; 4]);
    let (part, mut encoder) =
        (dev.export(vector.slice(2..))?, dev.device().create_command_encoder(&Default::default()));
    encoder.copy_buffer_to_buffer(&part.buffer, part.offset, &own, 0, part.bytes);
    dev.queue().submit([encoder.finish()]);

    let mut imported = dev.import::<u32>(&mut own)?;
    dev.sort(imported.slice_mut(..), Ascending)?;
    assert_eq!(imported.slice(..).to_vec()?, [0, 1, 9, 10]);
    Ok(())
}

fn an_exported_buffer_goes_to_no_later_vector() -> Result<()> {
    let dev = Wgpu::new(0)?;
    let vector = dev.upload(&[1u32, 2])?;
    let kept = dev.export(vector.slice(..))?.buffer;
    drop(vector);
    assert_eq!(dev.memory_use().in_use, 0);
    let later = dev.upload(&[3u32, 4])?;
    dev.queue().write_buffer(&kept, 0, &[0; 8]);
    assert_eq!(later.to_vec()?, [3, 4]);
    assert_eq!(dev.export(dev.zeros::<u32>(0)?.slice(..))?.offset, 0);
    Ok(())
}

fn one_buffer_may_be_imported_twice() -> Result<()> {
    let dev = adopted(|_| {})?;
    let mut first = storage(&dev, &[1, 2, 0, 0]);
    let mut second = first.clone();
    let (from, mut to) = (dev.import::<u32>(&mut first)?, dev.import::<u32>(&mut second)?);
    dev.copy(from.slice(..2), to.slice_mut(2..))?;
    drop(to);
    assert_eq!(from.slice(..).to_vec()?, [1, 2, 1, 2]);
    Ok(())
}

fn a_buffer_that_cannot_be_bound_is_refused() -> Result<()> {
    let (dev, other) = (adopted(|_| {})?, Wgpu::new(0)?);
    let mut vertices = buffer(&dev, &[1], BufferUsages::VERTEX);
    let error = dev.import::<u32>(&mut vertices).err().unwrap().to_string();
    assert!(error.contains("STORAGE"), "{error}");
    assert!(matches!(dev.export(other.upload(&[1u32])?.slice(..)), Err(Error::WrongDevice { .. })));

    let mut mapped = dev.device().create_buffer(&BufferDescriptor {
        label: None,
        size: 16,
        usage: BufferUsages::STORAGE,
        mapped_at_creation: true,
    });
    assert!(dev.import::<u32>(&mut mapped).err().unwrap().to_string().contains("still mapped"));
    mapped.unmap();
    assert_eq!(dev.reduce(dev.import::<u32>(&mut mapped)?.slice(..), 1, Add)?, 1);

    // A transfer that wgpu refuses leaves the work before it queued.
    let mut unreadable = buffer(&dev, &[5], BufferUsages::STORAGE);
    let (imported, zeros) = (dev.import::<u32>(&mut unreadable)?, dev.zeros::<u32>(1)?);
    assert!(imported.slice(..).to_vec().unwrap_err().to_string().contains("COPY_SRC"));
    assert_eq!(dev.collect((imported.slice(..), &zeros))?.0.to_vec()?, [5]);
    Ok(())
}
