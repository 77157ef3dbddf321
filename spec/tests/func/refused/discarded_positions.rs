use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    let (dev, keys) = (Reference::new(), Counting::new(0u32, 3));
    let _ = dev.top_k_into(keys, 1, Ascending, &mut dev.zeros(0).unwrap(), Discard::new());
}
