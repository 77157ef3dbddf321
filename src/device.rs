//! A backend chosen at run time.

use std::sync::Arc;
use std::{env, fmt};

#[cfg(feature = "gpu")]
use upsweep_gpu::Gpu;
#[cfg(feature = "cuda")]
use upsweep_gpu::cuda::{CudaDriver, cudarc::driver::CudaStream};
#[cfg(feature = "hip")]
use upsweep_gpu::hip::HipDriver;
use upsweep_spec::{Backend, Result, same_memory};
#[cfg(feature = "wgpu")]
use upsweep_wgpu::Wgpu;

use crate::choice::{Choice, VARIABLE};

/// A GPU or the host's cores, with all the [`primitives`](crate::primitives).
///
/// Clones are the same device, and threads may share it. It displays as its name, such as
/// `cuda:0 (NVIDIA H100 80GB HBM3)`.
#[derive(Clone)]
pub struct Device {
    pub(crate) kind: Kind,
    reason: Arc<str>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    #[cfg(feature = "cpu")]
    Cpu(upsweep_cpu::Cpu),
    #[cfg(feature = "gpu")]
    Gpu(Gpu),
    #[cfg(feature = "wgpu")]
    Wgpu(Wgpu),
}

impl Device {
    /// The device that the variable `UPSWEEP_DEVICE` names: `cpu`, or else `cuda`, `hip` or `wgpu`,
    /// which may end in a number, as in `cuda:1`. Without the variable, it is the first NVIDIA GPU
    /// if that is usable; then, with the `wgpu` feature, any other GPU; and otherwise the CPU.
    ///
    /// A named device that cannot be had is an error, and so is any other value.
    ///
    /// ```
    /// let dev = upsweep::Device::auto()?;
    /// println!("running on {dev}: {}", dev.reason());
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn auto() -> Result<Self> {
        let setting = env::var_os(VARIABLE).unwrap_or_default();
        let setting = setting.to_string_lossy();
        let (device, reason) = match Choice::parse(&setting)? {
            Some(choice) => (Self::open(choice)?, format!("{VARIABLE} is {}", setting.trim())),
            None => Self::best()?,
        };
        Ok(Self { reason: reason.into(), ..device })
    }

    /// The GPU numbered `ordinal`. Every call with that number gives the same device, which stays
    /// open until the process ends.
    ///
    /// A missing driver is [`NoDriver`](crate::Error::NoDriver) and a missing NVRTC is
    /// [`NoNvrtc`](crate::Error::NoNvrtc). Each says what to install.
    #[cfg(feature = "cuda")]
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Self::open_once(Choice::Cuda(ordinal), || Ok(Gpu::new(CudaDriver::new(ordinal)?).into()))
    }

    /// The AMD GPU numbered `ordinal`, through ROCm. Every call with that number gives the same
    /// device, which stays open until the process ends.
    ///
    /// This driver has never run on a real card, so [`auto`](Self::auto) opens it only by name.
    /// Check a card with `upsweep-conformance --backend hip` before you rely on it. Without ROCm or
    /// a card, the error is [`NoHip`](crate::Error::NoHip).
    #[cfg(feature = "hip")]
    pub fn hip(ordinal: usize) -> Result<Self> {
        Self::open_once(Choice::Hip(ordinal), || Ok(Gpu::new(HipDriver::new(ordinal)?).into()))
    }

    /// The GPU numbered `ordinal` among wgpu's [adapters](crate::wgpu::adapters), through
    /// Vulkan, Metal or DirectX 12. Every call with that number gives the same device, which stays
    /// open until the process ends. To use a wgpu device of your own, convert a [`Wgpu`].
    ///
    /// Its float arithmetic is [not exact](Backend::has_exact_floats). If there is no such adapter,
    /// the error is [`NoAdapter`](crate::Error::NoAdapter).
    #[cfg(feature = "wgpu")]
    pub fn wgpu(ordinal: usize) -> Result<Self> {
        Self::open_once(Choice::Wgpu(ordinal), || Wgpu::new(ordinal).map(Self::from))
    }

    /// A new device whose work is all ordered on a cudarc stream of yours. The stream's context
    /// keeps its settings. [`CudarcOps`](crate::prelude::CudarcOps) shares buffers both ways.
    ///
    /// Each call makes another device, with its own kernels and pool, so keep one for a stream.
    #[cfg(feature = "cuda")]
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Self> {
        Ok(Gpu::new(CudaDriver::from_stream(stream)?).into())
    }

    /// The host's cores, through the current rayon pool.
    #[cfg(feature = "cpu")]
    #[must_use]
    pub fn cpu() -> Self {
        Self::asked_for(Kind::Cpu(upsweep_cpu::Cpu::new()))
    }

    /// Why this device was picked. Where [`auto`](Self::auto) did not pick CUDA, this says what kept
    /// it from doing so.
    #[must_use]
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Runs `calls`, and then compiles, on all cores, every kernel that the same calls could need
    /// at any other length. They are loaded, and left in the disk cache for later runs. On the CPU
    /// and through wgpu, this only runs the calls.
    ///
    /// The calls run as usual, so give them short inputs. A call on fewer than two items may launch
    /// nothing, and then compiles nothing. A kernel belongs to the types and the `func!`s of its
    /// call, so call the program's own functions rather than copies of them.
    ///
    /// ```
    /// use upsweep::prelude::*;
    ///
    /// fn median(dev: &Device, samples: &[f32]) -> upsweep::Result<f32> {
    ///     let mut samples = dev.upload(samples)?;
    ///     dev.sort(&mut samples, Ascending)?;
    ///     samples.get(samples.len() / 2)
    /// }
    ///
    /// let dev = Device::auto()?;
    /// dev.precompile(|dev| median(dev, &[1.0, 2.0]))?;
    /// // From here on, `median` compiles nothing, however many samples it gets.
    /// assert_eq!(median(&dev, &[0.5; 100_000])?, 0.5);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn precompile<T>(&self, calls: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = self.gpu() {
            return gpu.precompile(|_| calls(self));
        }
        calls(self)
    }

    /// The CUDA or HIP backend, if it is that, for looking at its memory use and trimming its pool.
    #[cfg(feature = "gpu")]
    #[must_use]
    pub fn gpu(&self) -> Option<&Gpu> {
        match &self.kind {
            #[cfg(feature = "cpu")]
            Kind::Cpu(_) => None,
            #[cfg(feature = "wgpu")]
            Kind::Wgpu(_) => None,
            Kind::Gpu(gpu) => Some(gpu),
        }
    }

    /// The wgpu backend, if it is that, for asking its limits and sharing its buffers.
    #[cfg(feature = "wgpu")]
    #[must_use]
    pub fn as_wgpu(&self) -> Option<&Wgpu> {
        match &self.kind {
            #[cfg(feature = "cpu")]
            Kind::Cpu(_) => None,
            #[cfg(feature = "gpu")]
            Kind::Gpu(_) => None,
            Kind::Wgpu(wgpu) => Some(wgpu),
        }
    }

    /// The device to use where none is named, and why.
    fn best() -> Result<(Self, String)> {
        let no_cuda = match Self::open(Choice::Cuda(0)) {
            Ok(device) => return Ok((device, "it is the first GPU".into())),
            Err(error) => error,
        };
        let reason = no_cuda.to_string();
        #[cfg(feature = "wgpu")]
        let reason = match Self::wgpu(0) {
            // The CPU backend would outrun an adapter that runs on the same cores.
            Ok(device) if device.as_wgpu().is_some_and(|wgpu| wgpu.limits().is_software) => {
                format!("{reason}; and {device} only emulates a GPU")
            }
            Ok(device) => return Ok((device, reason)),
            Err(no_adapter) => format!("{reason}; and {no_adapter}"),
        };
        Ok((Self::open(Choice::Cpu).or(Err(no_cuda))?, reason))
    }

    #[cfg(any(feature = "cpu", feature = "gpu", feature = "wgpu"))]
    fn asked_for(kind: Kind) -> Self {
        Self { kind, reason: "the program asked for it".into() }
    }

    /// Another handle to this device.
    pub(crate) fn with_kind(&self, kind: Kind) -> Self {
        Self { kind, reason: Arc::clone(&self.reason) }
    }

    /// The GPU that `choice` names, which `open` makes the first time that it is asked for.
    #[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
    fn open_once(choice: Choice, open: impl FnOnce() -> Result<Self>) -> Result<Self> {
        use std::sync::Mutex;

        static OPENED: Mutex<Vec<(Choice, Device)>> = Mutex::new(Vec::new());
        let mut opened = upsweep_spec::port::lock(&OPENED);
        let (_, device) = match opened.iter().find(|(earlier, _)| *earlier == choice) {
            Some(entry) => entry,
            None => opened.push_mut((choice, open()?)),
        };
        Ok(device.clone())
    }

    fn open(choice: Choice) -> Result<Self> {
        match choice {
            #[cfg(feature = "cpu")]
            Choice::Cpu => Ok(Self::cpu()),
            #[cfg(feature = "cuda")]
            Choice::Cuda(ordinal) => Self::cuda(ordinal),
            #[cfg(feature = "hip")]
            Choice::Hip(ordinal) => Self::hip(ordinal),
            #[cfg(feature = "wgpu")]
            Choice::Wgpu(ordinal) => Self::wgpu(ordinal),
            #[cfg(not(feature = "cpu"))]
            Choice::Cpu => Err(crate::Error::BadSetting {
                name: VARIABLE,
                value: "cpu".into(),
                expected: "a GPU, since upsweep was built without its cpu feature",
            }),
            #[cfg(not(feature = "cuda"))]
            Choice::Cuda(_) => Err(crate::Error::NoDriver {
                reason: "upsweep was built without its cuda feature".into(),
            }),
            #[cfg(not(feature = "hip"))]
            Choice::Hip(_) => Err(crate::Error::NoHip {
                reason: "upsweep was built without its hip feature".into(),
            }),
            #[cfg(not(feature = "wgpu"))]
            Choice::Wgpu(_) => Err(crate::Error::NoAdapter {
                reason: "upsweep was built without its wgpu feature".into(),
            }),
        }
    }
}

#[cfg(feature = "gpu")]
impl From<Gpu> for Device {
    fn from(gpu: Gpu) -> Self {
        Self::asked_for(Kind::Gpu(gpu))
    }
}

#[cfg(feature = "wgpu")]
impl From<Wgpu> for Device {
    fn from(wgpu: Wgpu) -> Self {
        Self::asked_for(Kind::Wgpu(wgpu))
    }
}

/// Two are equal when they can use each other's vectors.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        same_memory(self.memory(), other.memory())
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.memory().name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.memory().name()).finish()
    }
}
