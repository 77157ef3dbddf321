use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result};

fn main() -> Result<()> {
    let dev = Reference::new();
    let mut numbers = dev.upload(&[2usize, 0, 1])?;
    dev.transform_into(&numbers, func!(|x| x), &mut numbers)?;
    dev.inclusive_scan_into(numbers.slice(1..), Add, numbers.slice_mut(..2))?;

    let follow = func!(|i: usize| numbers[i]);
    dev.transform_in_place(&mut numbers, follow)?;
    Ok(())
}
