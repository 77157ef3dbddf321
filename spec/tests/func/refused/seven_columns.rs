use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    let (dev, n) = (Reference::new(), Counting::new(0u32, 3));
    let _ = dev.collect((n, n, n, n, n, n, n));
}
