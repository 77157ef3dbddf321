//! The kernels of one device, which its scopes and recordings share.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};
use upsweep_spec::port::driver::{Build, Kernel};
use upsweep_spec::port::{Error, Result};

use super::draft;
use crate::memory::PooledMemory;
use crate::print::{Key, Preamble};
use crate::shared::lock;
use crate::shared::once_map::OnceMap;
use crate::templates;

pub(crate) struct Kernels {
    /// The optimised builds.
    loaded: OnceMap<Key, Arc<Kernel>>,
    /// The kernels that some launch has asked for.
    launched: Mutex<FxHashSet<Key>>,
    /// How many of those there are. A warm call reads this, and takes no lock for it.
    launched_count: AtomicUsize,
    /// The kernels that the driver has been told to compile in the background.
    expected: Mutex<FxHashSet<Key>>,
    /// How many calls of `precompile` are running. It changes only while `wanted` is locked.
    precompiles: AtomicUsize,
    /// What those calls must load before they return.
    wanted: Mutex<FxHashMap<Key, Arc<Preamble>>>,
}

/// What a kernel's first launch may do to avoid the wait for its optimised build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfNew {
    Wait,
    Draft,
    GoWithout,
}

/// The outcomes of a build that are not kept for the next launch.
enum NotKept {
    Draft(Arc<Kernel>),
    InBackground,
    Failure(Error),
}

impl Kernels {
    pub(crate) fn new() -> Self {
        Self {
            loaded: OnceMap::new(),
            launched: Mutex::default(),
            launched_count: AtomicUsize::new(0),
            expected: Mutex::default(),
            precompiles: AtomicUsize::new(0),
            wanted: Mutex::default(),
        }
    }

    /// The kernel for one launch. Only the first can get a draft or none, so from the second on a
    /// program runs at its full speed.
    pub(crate) fn get(
        &self,
        preamble: &Preamble,
        device: &PooledMemory,
        if_new: IfNew,
    ) -> Result<Option<Arc<Kernel>>> {
        let found = self.loaded.get_or_build(preamble.key(), || {
            let is_first = lock(&self.launched).insert(preamble.key().clone());
            self.launched_count.fetch_add(is_first.into(), Relaxed);
            self.want(preamble);

            let program = templates::program(preamble);
            let if_new = if is_first && draft::suits(preamble) { if_new } else { IfNew::Wait };
            if if_new == IfNew::GoWithout && device.driver.start_compiling(&program) {
                return Err(NotKept::InBackground);
            }
            let build = device.with_room(|driver| match if_new {
                IfNew::Wait => driver.compile(&program).map(Build::Optimised),
                IfNew::Draft | IfNew::GoWithout => driver.compile_quickly(&program),
            });
            match build.map_err(NotKept::Failure)? {
                Build::Optimised(kernel) => Ok(Arc::new(kernel)),
                Build::Draft(kernel) => Err(NotKept::Draft(Arc::new(kernel))),
            }
        });
        match found {
            Ok(kernel) | Err(NotKept::Draft(kernel)) => Ok(Some(kernel)),
            Err(NotKept::InBackground) => Ok(None),
            Err(NotKept::Failure(error)) => Err(error),
        }
    }

    /// A number that changes whenever a launch asks for a new kernel.
    pub(super) fn launched_count(&self) -> usize {
        self.launched_count.load(Relaxed)
    }

    /// Has the driver compile a kernel in the background, unless it has been asked for already.
    pub(super) fn expect(&self, preamble: &Preamble, device: &PooledMemory) {
        let key = preamble.key();
        if !lock(&self.launched).contains(key) && lock(&self.expected).insert(key.clone()) {
            device.driver.compile_in_background(templates::program(preamble));
        }
    }

    pub(super) fn is_precompiling(&self) -> bool {
        self.precompiles.load(Relaxed) > 0
    }

    /// Adds a kernel to those that `precompile` loads, if that is running.
    pub(super) fn want(&self, preamble: &Preamble) {
        let mut wanted = lock(&self.wanted);
        if self.is_precompiling() {
            wanted.entry(preamble.key().clone()).or_insert_with(|| Arc::new(preamble.clone()));
        }
    }

    /// Runs `calls`, and then loads every kernel that was wanted meanwhile.
    pub(crate) fn precompile<T>(
        &self,
        device: &PooledMemory,
        calls: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _running = Precompile::start(self);
        let value = calls()?;
        self.load_wanted(device).map(|()| value)
    }

    /// Compiles on all cores. The calling thread takes part, so it needs no other to start.
    fn load_wanted(&self, device: &PooledMemory) -> Result<()> {
        let wanted = Vec::from_iter(lock(&self.wanted).values().cloned());
        let (next, outcome) = (AtomicUsize::new(0), Mutex::new(Ok(())));
        let work = || {
            while let Some(preamble) = wanted.get(next.fetch_add(1, Relaxed)) {
                if let Err(error) = self.load(preamble, device) {
                    *lock(&outcome) = Err(error);
                }
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            for _ in 1..cores.min(wanted.len()) {
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        lock(&outcome).clone()
    }

    fn load(&self, preamble: &Preamble, device: &PooledMemory) -> Result<Arc<Kernel>> {
        self.loaded.get_or_build(preamble.key(), || {
            let program = templates::program(preamble);
            device.with_room(|driver| driver.compile(&program)).map(Arc::new)
        })
    }
}

/// Counts one call of `precompile` as running, until it returns or panics.
struct Precompile<'a>(&'a Kernels);

impl<'a> Precompile<'a> {
    fn start(kernels: &'a Kernels) -> Self {
        let _wanted = lock(&kernels.wanted);
        kernels.precompiles.fetch_add(1, Relaxed);
        Self(kernels)
    }
}

impl Drop for Precompile<'_> {
    fn drop(&mut self) {
        let mut wanted = lock(&self.0.wanted);
        if self.0.precompiles.fetch_sub(1, Relaxed) == 1 {
            wanted.clear();
        }
    }
}
