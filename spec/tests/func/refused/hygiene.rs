use upsweep_spec::prelude::*;

// In Rust the two `x` differ. A function must not take them for one.
macro_rules! plus {
    ($step:expr) => {
        func!(|x: u32| x + $step)
    };
}

fn main() {
    let x = 1u32;
    plus!(x);
}
