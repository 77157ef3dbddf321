//! Sorts a cudarc buffer between two kernels of the program's own, on the program's own stream.
//! Nothing is copied, and the host waits only for the answer. It needs a GPU.

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use upsweep::prelude::*;

const KERNELS: &str = r#"
    extern "C" __global__ void scramble(unsigned* keys, unsigned len) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < len) keys[i] = i * 2654435761u;
    }

    extern "C" __global__ void measure_gaps(const unsigned* keys, unsigned* gaps, unsigned len) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < len) gaps[i] = i == 0 ? 0 : keys[i] - keys[i - 1];
    }
"#;

const LEN: u32 = 1_000_000;

fn main() -> Result<()> {
    // cudarc panics where there is no driver, and this says what to install instead.
    Device::cuda(0)?;

    // What a program with kernels of its own already has.
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(KERNELS)?)?;
    let scramble = module.load_function("scramble")?;
    let measure_gaps = module.load_function("measure_gaps")?;
    let grid = LaunchConfig::for_num_elems(LEN);
    let mut keys = stream.alloc_zeros::<u32>(LEN as usize)?;

    let dev = Device::from_stream(stream.clone())?;

    // SAFETY: the arguments are the kernel's, and it writes `LEN` keys.
    unsafe { stream.launch_builder(&scramble).arg(&mut keys).arg(&LEN).launch(grid)? };

    // The program's buffer, as the target of a sort.
    dev.sort(dev.import_mut(&mut keys)?.slice_mut(..), Ascending)?;

    // A vector of upsweep's, as the output of the program's kernel.
    let mut gaps = dev.zeros::<u32>(LEN as usize)?;
    // SAFETY: the arguments are the kernel's, and both buffers have `LEN` elements.
    unsafe {
        stream
            .launch_builder(&measure_gaps)
            .arg(&keys)
            .arg(&mut dev.export_mut(gaps.slice_mut(..))?.view_mut())
            .arg(&LEN)
            .launch(grid)?;
    }

    let widest = dev.reduce(&gaps, 0, Max)?;
    println!("the widest gap among {LEN} keys on {dev} is {widest}");

    let mut expected: Vec<u32> = (0..LEN).map(|i| i.wrapping_mul(2_654_435_761)).collect();
    expected.sort_unstable();
    ensure!(stream.clone_dtoh(&keys)? == expected, "the keys differ from the host's");
    let on_host = expected.windows(2).map(|pair| pair[1] - pair[0]).max();
    ensure!(Some(widest) == on_host, "the host found {on_host:?}");
    Ok(())
}
