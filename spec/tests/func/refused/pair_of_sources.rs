use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    let (dev, numbers) = (Reference::new(), Counting::new(0u32, 3));
    let _ = dev.transform((numbers, numbers), func!(|a, b| a + b));
}
