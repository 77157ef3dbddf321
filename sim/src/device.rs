//! The simulated device, as its host sees it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, slice};

use upsweep_spec::port::driver::{
    Command, Driver, Graph, Kernel, Limits, MAX_ARGUMENT_BYTES, Mapped, Program,
};
use upsweep_spec::port::{Address, Buffer, Memory};
use upsweep_spec::{Error, Result};

use crate::check::Space;
use crate::compiler::Compiler;
use crate::config::Config;
use crate::coverage::Coverage;
use crate::finding::{Finding, Kind};
use crate::idle;
use crate::module::Module;
use crate::object::Object;
use crate::origin::Origin;
use crate::queue::{Queue, Work};
use crate::run::resident_blocks;
use crate::span::Span;
use crate::trace::{Event, Operation};

/// A simulated device. A clone is another handle to the same one.
///
/// Queued work runs in [`wait`](Memory::wait) and [`wait_until`](Driver::wait_until), on the thread
/// that calls them. After a [`Finding`], that call and every later one returns
/// [`Error::DeviceLost`] with the finding's text.
#[derive(Clone)]
pub struct Sim(Arc<Device>);

struct Device {
    name: String,
    config: Config,
    compiler: Arc<Compiler>,
    state: Mutex<State>,
}

struct State {
    queue: Queue,
    /// The size of each allocation that the host has not freed.
    live: BTreeMap<Address, usize>,
    live_bytes: usize,
    /// The bytes that were freed since the queue was last drained.
    retiring_bytes: usize,
    trace: Vec<Event>,
    /// For each operation, how many more succeed before one fails.
    faults: [Option<usize>; Operation::ALL.len()],
    editor: Option<Editor>,
}

type Editor = Arc<dyn Fn(&mut Program) -> Result<()> + Send + Sync>;

impl Sim {
    /// A new device. It is an error if the settings make no sense or no compiler runs.
    pub fn new(config: Config) -> Result<Self> {
        static DEVICES: AtomicU32 = AtomicU32::new(0);

        config.validate()?;
        let compiler = Compiler::find(&config)?;
        let state = Mutex::new(State {
            queue: Queue::new(config.clone()),
            live: BTreeMap::new(),
            live_bytes: 0,
            retiring_bytes: 0,
            trace: Vec::new(),
            faults: Default::default(),
            editor: None,
        });
        let name = format!("sim:{}", DEVICES.fetch_add(1, Relaxed));
        Ok(Self(Arc::new(Device { name, config, compiler, state })))
    }

    /// The settings that it was made with.
    #[must_use]
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// The finding that lost the device, if there is one yet.
    #[must_use]
    pub fn finding(&self) -> Option<Finding> {
        self.lock().queue.finding.clone()
    }

    /// The checks that these settings and this compiler cannot give, in words.
    #[must_use]
    pub fn blind_spots(&self) -> &'static [&'static str] {
        match (self.0.config.checks, self.0.compiler.is_clang()) {
            (false, _) => &["checks are off: no access or arithmetic of a kernel is checked"],
            (true, true) => &[],
            (true, false) => &[
                "g++ does not show a struct that is passed or returned by value straight from or \
                 to shared or global memory",
                "g++ does not carry uninitialised bytes through the assignment of a struct",
            ],
        }
    }

    /// The calls that it has accepted since the trace was last taken.
    pub fn take_trace(&self) -> Vec<Event> {
        mem::take(&mut self.lock().trace)
    }

    /// The bytes that are allocated and not freed, apart from mapped ones.
    #[must_use]
    pub fn live_bytes(&self) -> usize {
        self.lock().live_bytes
    }

    /// Reports the allocations that are not freed, apart from mapped ones. The device goes on.
    pub fn check_leaks(&self) -> Result<(), Box<Finding>> {
        let state = self.lock();
        let mut sizes: Vec<_> = state.live.values().collect();
        if sizes.is_empty() {
            return Ok(());
        }
        sizes.sort();
        let mistake = Kind::Leak.because(format!("allocations of {sizes:?} bytes are not freed"));
        Err(Box::new(state.queue.explain(*mistake, None)))
    }

    /// Waits for queued work, and gives the finding that lost the device or else any leak. This is
    /// the last thing for a test to ask, once it has dropped its vectors and its backend.
    pub fn finish(&self) -> Result<(), Box<Finding>> {
        match self.wait().err().and(self.finding()) {
            Some(finding) => Err(Box::new(finding)),
            None => self.check_leaks(),
        }
    }

    /// What each of its kernels has run so far, if [`Config::coverage`] is on.
    #[must_use]
    pub fn coverage(&self) -> Vec<Coverage> {
        self.lock().queue.modules.iter().map(Module::coverage).collect()
    }

    /// Lets `successes` more calls of an operation through, and fails the next one, once.
    pub fn fail_after(&self, operation: Operation, successes: usize) {
        self.lock().faults[operation as usize] = Some(successes);
    }

    /// Cancels the injected faults that have not happened yet, and returns whether there were any.
    pub fn cancel_faults(&self) -> bool {
        mem::take(&mut self.lock().faults).iter().any(Option::is_some)
    }

    /// Hands each program to `editor` before it is compiled, to be read, changed or refused.
    pub fn before_compile(
        &self,
        editor: impl Fn(&mut Program) -> Result<()> + Send + Sync + 'static,
    ) {
        self.lock().editor = Some(Arc::new(editor));
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn out_of_memory(&self, bytes: usize) -> Error {
        Error::OutOfMemory { device: self.0.name.clone(), bytes }
    }

    /// Refuses a call if the device is lost or a fault is due.
    fn admit(&self, state: &mut State, event: Event) -> Result<()> {
        state.check_not_lost()?;
        let Some(fault) = event.operation().map(|of| &mut state.faults[of as usize]) else {
            return Ok(());
        };
        let due = *fault == Some(0);
        *fault = fault.and_then(|successes| successes.checked_sub(1));
        if !due {
            return Ok(());
        }
        let reason = "a fault was injected".into();
        Err(match event {
            Event::Allocate { bytes } | Event::AllocateMapped { bytes } => {
                self.out_of_memory(bytes)
            }
            Event::Compile { kernel } => Error::Compile { kernel: kernel.into(), log: reason },
            Event::Launch { .. } | Event::Graph { .. } => {
                Error::Driver { operation: "launch", reason }
            }
            _ => Error::Driver { operation: "transfer", reason },
        })
    }

    /// # Safety
    ///
    /// The host range of a transfer is valid until the next wait.
    unsafe fn transfer(
        &self,
        event: Event,
        bytes: usize,
        work: impl FnOnce() -> Work,
    ) -> Result<()> {
        let mut state = self.lock();
        self.admit(&mut state, event)?;
        state.trace.push(event);
        if bytes > 0 {
            // SAFETY: the caller keeps the range valid, and a wait drains the queue.
            unsafe { state.queue.push(work()) };
        }
        Ok(())
    }

    fn check_shape(&self, module: &Module) -> Result<(), String> {
        let Limits { warp, threads_per_block: most, shared_per_block, .. } = self.limits();
        let Module { threads, shared_bytes, argument_bytes, .. } = *module;
        if threads == 0 || threads > most || !threads.is_multiple_of(warp) {
            Err(format!("a block has {threads} threads, not a multiple of {warp} up to {most}"))
        } else if shared_bytes > shared_per_block {
            Err(format!("{shared_bytes} bytes of shared memory are over {shared_per_block}"))
        } else if argument_bytes > MAX_ARGUMENT_BYTES {
            Err(format!("{argument_bytes} bytes of arguments are over {MAX_ARGUMENT_BYTES}"))
        } else {
            Ok(())
        }
    }
}

impl State {
    /// The name of a kernel and the work of launching it, unless a driver would refuse that.
    fn launch_of(
        &self,
        kernel: &Kernel,
        blocks: u32,
        arguments: &[u8],
    ) -> Result<(&'static str, Work)> {
        let refuse = |reason| Err(Error::Driver { operation: "launch", reason });
        let module = kernel.handle as usize;
        let Some(&Module { name, argument_bytes, .. }) = self.queue.modules.get(module) else {
            return refuse("the kernel is from another device".into());
        };
        if arguments.len() != argument_bytes {
            let given = arguments.len();
            return refuse(format!(
                "{name} takes {argument_bytes} bytes of arguments, not {given}"
            ));
        }
        if !(1..1 << 31).contains(&blocks) {
            return refuse(format!("{name} cannot have {blocks} blocks"));
        }
        Ok((name, Work::Launch { module, blocks, arguments: arguments.into() }))
    }

    fn check_not_lost(&self) -> Result<()> {
        let lost = |finding: &Finding| Err(Error::DeviceLost { reason: finding.to_string() });
        self.queue.finding.as_ref().map_or(Ok(()), lost)
    }
}

impl Drop for State {
    fn drop(&mut self) {
        idle::keep(mem::take(&mut self.queue.modules));
    }
}

impl fmt::Debug for Sim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sim").field("name", &self.0.name).field("config", &self.0.config).finish()
    }
}

// SAFETY: one lock orders all calls, and the queue does their work in that order.
unsafe impl Memory for Sim {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let (state, event) = (&mut *self.lock(), Event::Allocate { bytes });
        self.admit(state, event)?;
        let room = self.0.config.capacity - state.live_bytes;
        if bytes > room {
            return Err(self.out_of_memory(bytes));
        }
        if state.retiring_bytes > room - bytes {
            state.queue.drain();
            state.retiring_bytes = 0;
        }
        let region = state.queue.heap.allocate(Space::Global, bytes);
        let address = region.ok_or_else(|| self.out_of_memory(bytes))?.start as Address;
        state.live.insert(address, bytes);
        state.live_bytes += bytes;
        state.trace.push(event);
        Ok(address)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        let mut state = self.lock();
        state.trace.push(Event::Free { bytes });
        let mistake = match state.live.remove(&address) {
            Some(size) if size == bytes => {
                state.live_bytes -= bytes;
                state.retiring_bytes += bytes;
                // SAFETY: a free has no host range.
                return unsafe { state.queue.push(Work::Free { start: address as usize }) };
            }
            Some(size) => Kind::OutOfBounds
                .because(format!("a free of {bytes} bytes for an allocation of {size}")),
            None => {
                Kind::UseAfterFree.because(format!("a free of {bytes} bytes that are not live"))
            }
        };
        state.queue.report(*mistake, None);
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives a range that is valid until the next wait.
        unsafe {
            self.transfer(Event::Upload { bytes }, bytes, || Work::Upload {
                to: to as usize,
                from: Span { start: from.expose_provenance(), bytes },
                expected: slice::from_raw_parts(from, bytes).to_vec(),
            })
        }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        let (to, from) = (Span { start: to.expose_provenance(), bytes }, from as usize);
        // SAFETY: the caller gives a range that is valid until the next wait.
        unsafe { self.transfer(Event::Download { bytes }, bytes, || Work::Download { to, from }) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        let (to, from) = (to as usize, from as usize);
        // SAFETY: a copy has no host range.
        unsafe { self.transfer(Event::Copy { bytes }, bytes, || Work::Copy { to, from, bytes }) }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        let to = to as usize;
        // SAFETY: a zeroing has no host range.
        unsafe { self.transfer(Event::Zero { bytes }, bytes, || Work::Zero { to, bytes }) }
    }

    fn wait(&self) -> Result<()> {
        let mut state = self.lock();
        state.trace.push(Event::Wait);
        state.queue.wait();
        state.retiring_bytes = 0;
        state.check_not_lost()
    }
}

// SAFETY: launches join the queue, the scheduler lets every resident block run sooner or later,
// and the compiler is told not to fuse floating-point operations.
unsafe impl Driver for Sim {
    fn limits(&self) -> Limits {
        self.0.config.limits()
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        let event = Event::Compile { kernel: program.name };
        self.admit(&mut self.lock(), event)?;
        let (mut program, editor) = (program.clone(), self.lock().editor.clone());
        editor.map_or(Ok(()), |editor| editor(&mut program))?;
        let name = program.name;
        let refuse = |log| Error::Compile { kernel: name.into(), log };
        let origin = Origin::new(program, &self.0.config, &self.0.compiler);
        let module = match idle::take(&origin) {
            Some(module) => module,
            None => {
                let object = Object::new(self.0.compiler.compile(&origin.program, &self.0.config)?);
                Module::load(origin, object, self.0.config.coverage)
                    .map_err(|why| refuse(why.to_string()))?
            }
        };
        self.check_shape(&module).map_err(refuse)?;

        let resident_blocks = resident_blocks(&module, &self.0.config);
        let constants = module.constants;
        let mut state = self.lock();
        let handle = state.queue.modules.len() as u64;
        state.queue.modules.push(module);
        state.trace.push(event);
        Ok(Kernel { handle, resident_blocks, constants })
    }

    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()> {
        let mut state = self.lock();
        let (name, work) = state.launch_of(kernel, blocks, arguments)?;
        let event = Event::Launch { kernel: name, blocks };
        self.admit(&mut state, event)?;
        state.trace.push(event);
        // SAFETY: a launch has no host range.
        unsafe { state.queue.push(work) };
        Ok(())
    }

    unsafe fn build_graph(
        &self,
        commands: &[Command],
        scratch: &[Buffer],
    ) -> Result<Option<Box<dyn Graph>>> {
        let scratch = scratch.iter().map(|buffer| (buffer.address() as usize, buffer.bytes()));
        let (sim, commands) = (self.clone(), commands.into());
        Ok(Some(Box::new(SimGraph { sim, commands, scratch: scratch.collect() })))
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        let (state, event) = (&mut *self.lock(), Event::AllocateMapped { bytes });
        self.admit(state, event)?;
        let fits = bytes <= self.0.config.capacity;
        let host_copy = fits.then(|| state.queue.allocate_mapped(bytes)).flatten();
        let host_copy = host_copy.ok_or_else(|| self.out_of_memory(bytes))?;
        state.trace.push(event);
        Ok(Mapped { host: host_copy.host(), address: host_copy.address as Address })
    }

    /// Returns at the earliest moment that a GPU could: straight after the `store_for_host` that
    /// makes `ready` true, with the rest of that launch and all later work still to come.
    fn wait_until(&self, ready: &dyn Fn() -> bool) -> Result<()> {
        while !ready() {
            let advanced = self.lock().queue.advance();
            if !advanced {
                return self.wait();
            }
        }
        let mut state = self.lock();
        state.trace.push(Event::Wait);
        state.check_not_lost()
    }
}

/// Each launch starts with its scratch uninitialised, so a replay that counts on what the one
/// before has left there is a finding.
struct SimGraph {
    sim: Sim,
    commands: Vec<Command>,
    /// The start and the size of each allocation.
    scratch: Vec<(usize, usize)>,
}

impl Graph for SimGraph {
    unsafe fn launch(&self) -> Result<()> {
        let (mut state, event) = (self.sim.lock(), Event::Graph { commands: self.commands.len() });
        let forget = |&(start, bytes)| Work::Forget { start, bytes };
        let mut works: Vec<_> = self.scratch.iter().map(forget).collect();
        for command in &self.commands {
            works.push(match *command {
                Command::Launch { ref kernel, blocks, ref arguments } => {
                    state.launch_of(kernel, blocks, arguments)?.1
                }
                Command::Copy { to, from, bytes } => {
                    Work::Copy { to: to as usize, from: from as usize, bytes }
                }
                Command::Zero { to, bytes } => Work::Zero { to: to as usize, bytes },
            });
        }
        self.sim.admit(&mut state, event)?;
        state.trace.push(event);
        // SAFETY: none of these has a host range.
        works.into_iter().for_each(|work| unsafe { state.queue.push(work) });
        Ok(())
    }
}
