//! Runs a kernel that reverses an array through shared memory, first with its barrier and then
//! without, and prints what the simulator finds.

use upsweep_sim::{Config, Sim};
use upsweep_spec::driver::{Driver, Program};
use upsweep_spec::{Memory, Result};

const REVERSE: &str = r#"#include "port.cuh"

struct Args { u32* items; };
struct Shared { u32 tile[64]; };

KERNEL(reverse, Args, Shared, 64, 1) {
    u32 thread = thread_index();
    shared.tile[thread] = 0;
    sync_block();
    shared.tile[thread] = args.items[thread];
    sync_block(); // Needed?
    args.items[thread] = shared.tile[63 - thread];
}
"#;

fn reverse(text: String) -> Result<[u32; 64]> {
    let sim = Sim::new(Config::default())?;
    let kernel = sim.compile(&Program { name: "reverse", text, headers: Vec::new() })?;
    let input: [u32; 64] = std::array::from_fn(|index| index as u32);
    let (mut output, bytes) = ([0; 64], size_of_val(&input));
    let items = sim.allocate(bytes)?;
    // SAFETY: the arrays are as long as the allocation and outlive the wait. The simulator stops
    // a kernel before it strays.
    unsafe {
        sim.upload(items, input.as_ptr().cast(), bytes)?;
        sim.launch(&kernel, 1, &items.to_ne_bytes())?;
        sim.download(output.as_mut_ptr().cast(), items, bytes)?;
        sim.free(items, bytes);
    }
    sim.wait()?;
    Ok(output)
}

fn main() -> Result<()> {
    println!("With the barrier: {:?} ...", &reverse(REVERSE.into())?[..4]);
    match reverse(REVERSE.replace("sync_block(); // Needed?", "")) {
        Ok(_) => println!("Without it, nothing was found."),
        Err(error) => println!("Without it, {error}"),
    }
    Ok(())
}
