//! The handle through which programs use a device.

use std::fmt;
use std::sync::Arc;

use upsweep_spec::port::{Deferral, Memory, MemoryUse, Result, ScopeKind};

use crate::call::{Call, fault_in};
use crate::device::limits::Limits;
use crate::device::{Context, adapter};
use crate::primitives::scan::Count;
use crate::scope::Scope;

/// A GPU that wgpu drives. Clones are the same device, and threads may share it.
///
/// ```no_run
/// use upsweep_spec::prelude::*;
///
/// let dev = upsweep_wgpu::Wgpu::new(0)?;
/// let mut keys = dev.upload(&[3u32, 1, 2])?;
/// dev.sort(&mut keys, Ascending)?;
/// assert_eq!(keys.to_vec()?, [1, 2, 3]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone)]
pub struct Wgpu {
    pub(crate) context: Arc<Context>,
    /// This is the context, except in a recording.
    pub(crate) memory: Arc<dyn Memory>,
    pub(crate) scope: Option<Arc<Scope>>,
}

impl Wgpu {
    /// Opens the adapter that has this place in [`adapters`](crate::adapters). Each call makes
    /// another device, with its own vectors and kernels.
    ///
    /// If there is no such adapter, the error is [`NoAdapter`](upsweep_spec::Error::NoAdapter).
    pub fn new(ordinal: usize) -> Result<Self> {
        Self::without_features(ordinal, wgpu::Features::empty())
    }

    /// As [`new`](Self::new), but as if the adapter lacked these features. That shows on one GPU how
    /// a program would fare on another.
    pub fn without_features(ordinal: usize, features: wgpu::Features) -> Result<Self> {
        let (device, queue) = adapter::open(ordinal, features)?;
        let context = Context::new(&format!("wgpu:{ordinal}"), device, queue)?;
        context.watch_for_loss();
        Ok(Self::of(context))
    }

    /// Runs on a device and a queue of yours, so that buffers can be [shared](Self::import) with no
    /// copy. The device needs [`wgpu::Features::SHADER_INT64`], and
    /// [`device_descriptor`](crate::device_descriptor) asks for all else that helps.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        Context::new("wgpu", device, queue).map(Self::of)
    }

    fn of(context: Context) -> Self {
        let context = Arc::new(context);
        Self { memory: context.clone(), context, scope: None }
    }

    /// What the device can do.
    #[must_use]
    pub fn limits(&self) -> Limits {
        self.context.limits
    }

    /// The device, for work of your own.
    #[must_use]
    pub fn device(&self) -> &wgpu::Device {
        &self.context.queue.device
    }

    /// The queue. What you submit to it comes after every call that has returned, once any vector
    /// that it uses has been [exported](Self::export).
    #[must_use]
    pub fn queue(&self) -> &wgpu::Queue {
        &self.context.queue.queue
    }

    /// How much device memory it holds.
    #[must_use]
    pub fn memory_use(&self) -> MemoryUse {
        self.context.pool.usage()
    }

    /// Gives back the free memory that it keeps for later calls, down to `keep` bytes.
    pub fn trim(&self, keep: usize) {
        self.context.pool.trim(&self.context.buffers, keep);
    }

    /// How many command buffers it has submitted. Each costs the host tens of microseconds, and the
    /// calls of a deferred scope share one.
    #[must_use]
    pub fn submissions(&self) -> u64 {
        self.context.queue.submissions()
    }

    /// The WGSL of every kernel that it has compiled, each with its entry point named `main`.
    #[must_use]
    pub fn shaders(&self) -> Vec<String> {
        self.context.pipelines.shaders()
    }

    pub(crate) fn for_scope(&self, kind: ScopeKind) -> Self {
        let scope = Scope::new(&self.context, kind);
        Self { context: self.context.clone(), memory: scope.memory(), scope: Some(scope.into()) }
    }

    pub(crate) fn call(&self) -> Call<'_> {
        Call::new(&self.context, &*self.memory, self.scope.as_deref())
    }

    /// Makes a call that returns nothing to the host.
    pub(crate) fn run(&self, work: &dyn Fn(&mut Call<'_>) -> Result<()>) -> Result<()> {
        self.run_if_able(&|call| work(call).map(Some)).map(drop)
    }

    /// The same for work that may decline, and leave the call to a composed form.
    pub(crate) fn run_if_able(
        &self,
        work: &dyn Fn(&mut Call<'_>) -> Result<Option<()>>,
    ) -> Result<Option<()>> {
        let mut call = self.call();
        work(&mut call)?.map(|()| call.finish()).transpose()
    }

    /// Makes the calls of a composed primitive in a scope, so that they share their submissions and
    /// one wait for faults.
    pub(crate) fn run_together(&self, calls: &dyn Fn(&Self) -> Result<()>) -> Result<()> {
        if self.scope.is_some() {
            return calls(self);
        }
        let scoped = self.for_scope(ScopeKind::Deferred);
        let outcome = calls(&scoped);
        fault_in(scoped.finish()?).and(outcome)
    }

    /// Makes a call that returns how many results it has, of which its sink holds `capacity`.
    pub(crate) fn count(
        &self,
        capacity: usize,
        work: &dyn Fn(&mut Call<'_>, &Count) -> Result<()>,
    ) -> Result<usize> {
        let mut call = self.call();
        let count = Count::for_host(&mut call, capacity)?;
        work(&mut call, &count)?;
        call.finish_with()
    }
}

impl fmt::Debug for Wgpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wgpu").field(&self.memory.name()).finish()
    }
}
