//! A compiler may swap the operands of an addition in one kernel and not in another, which changes
//! the bits of the NaN that it gives. No key or offset may depend on that.

use upsweep_gpu::Gpu;
use upsweep_sim::{Config, Sim};
use upsweep_spec::Result;
use upsweep_spec::prelude::*;

/// A device on which only the kernel of this name adds its floats the other way round.
fn commuting(kernel: &'static str) -> Result<(Gpu, Sim)> {
    let sim = Sim::new(Config::default())?;
    sim.before_compile(move |program| {
        let is_arithmetic = |name| name == "arithmetic.cuh";
        let header = program.headers.iter_mut().find(|header| is_arithmetic(header.name)).unwrap();
        // The first NaN wins on the usual hardware. Spelling that out keeps the host's compiler
        // from choosing an order of its own.
        let sum = if program.name == kernel { "b != b ? b : a + b" } else { "a != a ? a : a + b" };
        assert!(header.text.contains("return a + b;"));
        header.text = header.text.replace("return a + b;", &format!("return {sum};")).into();
        Ok(())
    });
    Ok((Gpu::new(sim.clone()), sim))
}

#[test]
fn offsets_are_the_same_in_the_kernel_that_checks_them_and_the_one_that_uses_them() -> Result<()> {
    let (gpu, _) = commuting("segmented_reduce")?;
    let (plain, loaded) = (f32::from_bits(0x7fc0_0000), f32::from_bits(0x7fc0_0fff));
    let offset = func!(|i: u32| i * 50 + ((plain + loaded).to_bits() & 0xfff));
    let ones = gpu.upload(&[1u32; 100])?;
    let sums = gpu.segmented_reduce(&ones, Counting::new(0, 3).map(offset), 0, Add)?;
    assert_eq!(sums.to_vec()?, [50, 50]);
    Ok(())
}

#[test]
fn keys_are_the_same_in_the_kernel_that_counts_them_and_the_one_that_moves_them() -> Result<()> {
    let (gpu, sim) = commuting("sort_onesweep")?;
    let (plain, loaded) = (f32::from_bits(0x7fc0_0000), f32::from_bits(0x7fc0_0fff));
    let key = func!(|item: u16| item | (plain + loaded).to_bits() as u16);
    let mut items = Vec::from_iter((0..50_000u32).map(|i| (i.wrapping_mul(40_503) >> 3) as u16));
    let mut sorted = gpu.upload(&items)?;
    gpu.sort(&mut sorted, ByKey(key))?;
    items.sort_unstable();
    assert!(sorted.to_vec()? == items);
    assert!(format!("{:?}", sim.take_trace()).contains("sort_onesweep"));
    Ok(())
}
