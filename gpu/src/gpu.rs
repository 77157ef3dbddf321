//! One device, and what is kept for it between calls.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use upsweep_spec::port::driver::{Driver, Limits};
use upsweep_spec::port::{Memory, Result, ScopeKind};
use upsweep_spec::port::{MemoryUse, Pool};

use crate::compile::dry_run::{DryDriver, DryRun};
use crate::compile::kernels::Kernels;
use crate::host_result::HostResultPool;
use crate::memory::PooledMemory;
use crate::recorder::Recorder;
use crate::scope::ScopeState;
use crate::tile_status::TileStatusPool;
use crate::tuning::Tuning;

/// The backend that runs upsweep's kernels on a [`Driver`]. Its clones are the same device.
#[derive(Clone)]
pub struct Gpu(
    pub(crate) Arc<State>,
    /// The scope that this handle makes its calls in, if it is in one.
    pub(crate) Option<Arc<ScopeState>>,
);

pub(crate) struct State {
    pub(crate) limits: Limits,
    pub(crate) tuning: Tuning,
    pub(crate) kernels: Arc<Kernels>,
    pub(crate) results: HostResultPool,
    pub(crate) statuses: TileStatusPool,
    /// The same object as `pooled`, as the trait object that vectors hold.
    pub(crate) memory: Arc<dyn Memory>,
    pub(crate) pooled: Arc<PooledMemory>,
    pool_grows: bool,
    seed: AtomicU64,
    dry_run: Option<DryRun>,
}

impl State {
    fn new(
        memory: PooledMemory,
        pool_grows: bool,
        tuning: Tuning,
        kernels: Arc<Kernels>,
        seed: u64,
    ) -> Self {
        let pooled = Arc::new(memory);
        Self {
            limits: pooled.driver.limits(),
            kernels,
            results: HostResultPool::new(pooled.clone()),
            statuses: TileStatusPool::new(pooled.clone(), tuning.streaming.tile_status_bytes),
            tuning,
            memory: pooled.clone(),
            pooled,
            pool_grows,
            seed: AtomicU64::new(seed),
            dry_run: None,
        }
    }
}

/// The settings of a [`Gpu`].
#[derive(Clone, Debug)]
pub struct Options {
    /// The most bytes of freed memory to keep for later calls. With none, every buffer is an
    /// allocation of its own, of its exact size, which lets a memory checker see the most.
    ///
    /// The default is a quarter of the device's memory. With exactly that, the pool also grows to
    /// hold the scratch of a call that needs more, until [`Gpu::trim`].
    pub pool_bytes: usize,
    /// The shapes of tiles, in place of those that [`Tuning::for_limits`] gives.
    pub tuning: Option<CustomTuning>,
    /// Decides which keys a sort samples. It never changes a result. The default is random, so that
    /// no input can be built to defeat the sampling; fix it only to replay a run.
    pub seed: u64,
}

fn default_pool_bytes(limits: &Limits) -> usize {
    limits.memory / 4
}

impl Options {
    /// The settings for a device with these limits: a pool of up to a quarter of its memory.
    #[must_use]
    pub fn for_limits(limits: &Limits) -> Self {
        let seed = RandomState::new().hash_one(());
        Self { pool_bytes: default_pool_bytes(limits), tuning: None, seed }
    }

    /// Asks for tiles of a few hundred items, so that a test's short inputs cross many tiles and
    /// reach every strategy of the sort. They are valid on any device, and slow on a real one.
    #[must_use]
    pub fn with_small_tiles(self) -> Self {
        Self { tuning: Some(CustomTuning(Choice::SmallTiles)), ..self }
    }
}

/// A [`Tuning`] that its maker vouches for.
#[derive(Clone, Debug)]
pub struct CustomTuning(Choice);

#[derive(Clone, Debug)]
enum Choice {
    Given(Box<Tuning>),
    /// The table is made from the limits of the device that gets it, so it cannot be another's.
    SmallTiles,
}

impl CustomTuning {
    /// # Safety
    ///
    /// On each device that gets it, every number is within what its field says. Kernels index by
    /// them, and check few.
    #[must_use]
    pub unsafe fn new(tuning: Tuning) -> Self {
        Self(Choice::Given(Box::new(tuning)))
    }
}

impl Gpu {
    /// The backend on `driver`, with the [`Options`] for its limits.
    pub fn new(driver: impl Driver) -> Self {
        let options = Options::for_limits(&driver.limits());
        Self::with_options(driver, options)
    }

    /// The backend on `driver`.
    pub fn with_options(driver: impl Driver, options: Options) -> Self {
        let limits = driver.limits();
        let tuning = match options.tuning {
            None => Tuning::for_limits(&limits),
            Some(CustomTuning(Choice::SmallTiles)) => Tuning::small_tiles(&limits),
            Some(CustomTuning(Choice::Given(tuning))) => *tuning,
        };
        let memory = PooledMemory { driver: Box::new(driver), pool: Pool::new(options.pool_bytes) };
        let pool_grows = options.pool_bytes == default_pool_bytes(&limits);
        let state = State::new(memory, pool_grows, tuning, Arc::new(Kernels::new()), options.seed);
        Self(Arc::new(state), None)
    }

    /// A handle whose calls belong to a new scope.
    ///
    /// A recording gets a device of its own, which shares only the kernels. So its scratch is never
    /// lent to another call, and the zeroing of each tile status is recorded too, which lets every
    /// replay use the same epochs.
    pub(crate) fn handle_for_scope(&self, kind: ScopeKind) -> Self {
        let device = Arc::clone(&self.0);
        let (state, tape) = match kind {
            ScopeKind::Deferred => (Arc::clone(&device), None),
            ScopeKind::Recorded | ScopeKind::RecordedOnAnyVectors => {
                let recorder = Recorder::new(&device.pooled, kind);
                let pool = Pool::new(if device.pooled.pool.is_off() { 0 } else { usize::MAX });
                let tape = recorder.tape();
                let memory = PooledMemory { driver: Box::new(recorder), pool };
                let (tuning, kernels) = (device.tuning.clone(), Arc::clone(&device.kernels));
                (Arc::new(State::new(memory, false, tuning, kernels, self.next_seed())), Some(tape))
            }
        };
        Self(state, Some(Arc::new(ScopeState::new(device, tape))))
    }

    /// A handle whose calls choose the kernels that they would on this one, and do nothing.
    pub(crate) fn handle_for_dry_run(&self) -> Self {
        let driver = Box::new(DryDriver::new(self.0.limits));
        let (memory, tuning) = (PooledMemory { driver, pool: Pool::new(0) }, self.0.tuning.clone());
        let state = State::new(memory, false, tuning, Arc::new(Kernels::new()), 0);
        let state = Arc::new(State { dry_run: Some(DryRun::default()), ..state });
        let scope = self.current_scope().map(|scope| scope.like_this_on(Arc::clone(&state)));
        Self(state, scope.map(Arc::new))
    }

    /// Runs `calls`, and then compiles, on all cores, every kernel that the same calls could need
    /// at any other length. They are loaded, and are in the driver's disk cache if it has one.
    ///
    /// The calls run as usual, so give them short inputs. A call on fewer than two items may launch
    /// nothing, and then compiles nothing. Scopes and recordings count, and so do calls that other
    /// threads make on this device meanwhile.
    ///
    /// ```
    /// use upsweep_gpu::Gpu;
    /// use upsweep_sim::{Config, Operation, Sim};
    /// use upsweep_spec::prelude::*;
    ///
    /// let sim = Sim::new(Config::default())?;
    /// let gpu = Gpu::new(sim.clone());
    /// gpu.precompile(|gpu| gpu.sort(&mut gpu.zeros::<u8>(2)?, Ascending))?;
    ///
    /// // A long sort takes other kernels than a short one, and they are ready.
    /// sim.fail_after(Operation::Compile, 0);
    /// gpu.sort(&mut gpu.zeros::<u8>(20_000)?, Ascending)?;
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    pub fn precompile<T>(&self, calls: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.0.kernels.precompile(&self.0.pooled, || calls(self))
    }

    /// How much device memory it holds.
    #[must_use]
    pub fn memory_use(&self) -> MemoryUse {
        self.0.pooled.pool.usage()
    }

    /// Starts [`MemoryUse::peak`] again from what is in use now.
    pub fn reset_peak(&self) {
        self.0.pooled.pool.reset_peak();
    }

    /// Gives pooled memory back to the driver until at most `keep` bytes are left.
    pub fn trim(&self, keep: usize) {
        self.0.statuses.clear();
        self.0.pooled.pool.trim(self.driver(), keep);
    }

    /// Says that a call is about to free this much scratch, which the next may well need again.
    pub(crate) fn expect_to_reuse(&self, scratch_bytes: usize) {
        if self.0.pool_grows {
            self.0.pooled.pool.make_room_for(scratch_bytes);
        }
    }

    /// The scope that this handle makes its calls in, if it is in one.
    pub(crate) fn current_scope(&self) -> Option<&ScopeState> {
        self.1.as_deref()
    }

    /// The dry run that this handle makes its calls in, if it is in one.
    pub(crate) fn dry_run(&self) -> Option<&DryRun> {
        self.0.dry_run.as_ref()
    }

    pub(crate) fn next_seed(&self) -> u64 {
        self.0.seed.fetch_add(0x9e37_79b9_7f4a_7c15, Ordering::Relaxed)
    }

    pub(crate) fn driver(&self) -> &dyn Driver {
        &*self.0.pooled.driver
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.driver().name()).finish()
    }
}
