//! Sorts, scans, reductions and bit packing on the GPU, with Rust closures as operators. The same
//! program runs on the CPU where there is no GPU, and building it needs no CUDA toolkit.
//!
//! ```
//! use upsweep::prelude::*;
//!
//! let dev = Device::auto()?;
//!
//! // A group-by: bring equal keys together, then add up each run.
//! let mut keys = dev.upload(&[30u32, 10, 30, 20])?;
//! let mut values = dev.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
//! dev.sort_pairs(&mut keys, &mut values, Ascending)?;
//! let (groups, sums) = dev.reduce_by_key(&keys, &values, Add)?;
//! assert_eq!(groups.to_vec()?, [10, 20, 30]);
//! assert_eq!(sums.to_vec()?, [2.0, 4.0, 4.0]);
//!
//! // An order or an operator can be a closure. What it captures is passed at each launch.
//! let width = 20u32;
//! dev.sort(&mut keys, ByKey(func!(|k: u32| k / width)).descending())?;
//! assert_eq!(keys.to_vec()?, [20, 30, 30, 10]);
//! dev.sort(&mut keys, ByLess(func!(|a: u32, b: u32| a / 10 > b / 10)))?;
//! assert_eq!(keys.to_vec()?, [30, 30, 20, 10]);
//!
//! // Constants, ranges and maps are computed where they are read, and take no memory.
//! let twelves = dev.transform(Constant::new(7i32, 1024), func!(|x: i32| 5 + x))?;
//! assert_eq!(twelves.get(1023)?, 12);
//! let odd = Counting::new(0u64, 1_000_000).map(func!(|i: u64| i & 1));
//! assert_eq!(dev.reduce(odd, 0, Add)?, 500_000);
//!
//! // The `_into` forms write to sinks of your choice, and return how many items there were.
//! let mut counts = dev.zeros::<u32>(3)?;
//! let ones = Constant::new(1u32, keys.len());
//! let runs = dev.reduce_by_key_into(&keys, ones, Add, Discard::new(), counts.slice_mut(..))?;
//! assert_eq!(runs, 3);
//!
//! // An alphabet of 21 symbols takes five bits each, and any primitive can read them.
//! let bins = dev.pack(&dev.upload(&[20u32, 3, 20])?, 21)?;
//! assert_eq!(bins.to_bytes()?, [0xa0, 0xe8]);
//!
//! // A mirrored vector copies itself when the other side asks for it.
//! let mut mirrored = HostDeviceVec::from(vec![3, 1, 2]);
//! mirrored.set_device(&dev)?;
//! dev.sort(mirrored.device_mut()?, Ascending)?;
//! assert_eq!(mirrored.host()?, [1, 2, 3]);
//!
//! // Reading a result waits by itself, so only timing needs this.
//! dev.synchronize()?;
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Start at [`Device`], and find the calls and their laws in [`primitives`]. [`deferred`] has the
//! same calls with no waits between them, and records them as CUDA graphs.
//!
//! | Feature | On by default | Gives |
//! |---|---|---|
//! | `cuda` | yes | `Device::cuda` and `Device::from_stream` |
//! | `wgpu` | no | `Device::wgpu`, for any GPU with Vulkan, Metal or DirectX 12 |
//! | `hip` | no | `Device::hip`, for AMD GPUs. It has not yet run on one |
//! | `gpu` | with `cuda` or `hip` | `gpu::Gpu` over any driver, such as the simulator, and `Device::from` it |
//! | `cpu` | yes | `Device::cpu` |
//! | `half` | no | `f16` and `bf16` as elements |

mod choice;
mod device;
mod dispatch;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "gpu"))]
#[doc = include_str!("../docs/simulator.md")]
struct Simulator;

#[cfg(all(doctest, feature = "wgpu"))]
#[doc = include_str!("../docs/wgpu.md")]
struct WgpuPage;

pub use device::Device;
#[cfg(feature = "gpu")]
pub use upsweep_gpu as gpu;
#[cfg(feature = "half")]
pub use upsweep_spec::half;
pub use upsweep_spec::{
    Add, AsSlice, Ascending, Atomic, AtomicInteger, Atomics, Backend, BitAnd, BitOr, BitXor, Bits,
    BoundedVec, ByKey, ByLess, Constant, Counting, Descending, DeviceVec, Directed, Direction,
    Discard, Effect, Element, Equal, Equality, Error, Expansion, Float, Func, HostDeviceVec, Index,
    Integer, Item, MAX_ACCUMULATOR_BYTES, MAX_ITEM_BYTES, MAX_LEN, Max, Min, MirrorState, Mul,
    Number, Numeric, Operator, Order, PackedVec, Random, Recording, Reference, Result, Reversed,
    Scope, Sink, Slice, SliceMut, Source, Strings, Target, deferred, effect, func, host_device,
    packed, primitives, sink, source, target,
};
#[cfg(feature = "wgpu")]
pub use upsweep_wgpu as wgpu;
// These have their pages in `port`. `derive(Element)` and the raw parts of a slice name them here.
#[doc(no_inline)]
pub use upsweep_spec::port;
#[doc(hidden)]
pub use upsweep_spec::{Address, Memory, Scalar, Type, driver};

/// Everything that a program needs to pick a device and call the primitives.
pub mod prelude {
    #[cfg(feature = "cuda")]
    pub use upsweep_gpu::cuda::CudarcOps;
    #[doc(no_inline)]
    pub use upsweep_spec::prelude::*;

    #[doc(no_inline)]
    pub use crate::Device;
}
