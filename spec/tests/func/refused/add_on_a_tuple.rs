use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    let (dev, numbers) = (Reference::new(), Counting::new(0u32, 3));
    let _ = dev.reduce((numbers, numbers), (0, 0), Add);
}
