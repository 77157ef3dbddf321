//! Loaded kernels whose devices are gone, kept for the whole process. Tests and fuzzers make a new
//! device for each case, and loading a kernel again takes longer than a short case runs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use upsweep_spec::driver::Program;

use crate::compiler::Compiler;
use crate::module::Module;
use crate::{Config, Policy};

/// Beyond this many, the kernel that has been idle longest is unloaded.
const MOST: usize = 512;

static IDLE: Mutex<VecDeque<Module>> = Mutex::new(VecDeque::new());

fn idle() -> MutexGuard<'static, VecDeque<Module>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All that a module was built from.
pub(crate) struct Origin {
    pub program: Arc<Program>,
    config: Config,
    compiler: Arc<Compiler>,
}

impl Origin {
    pub(crate) fn new(program: Program, config: &Config, compiler: &Arc<Compiler>) -> Self {
        // These settings have no effect on a compile.
        let config = Config { seed: 0, policy: Policy::Random, capacity: 0, ..config.clone() };
        Self { program: Arc::new(program), config, compiler: Arc::clone(compiler) }
    }
}

/// A module that was built in the same way and that no device has, if there is one.
pub(crate) fn take(origin: &Origin) -> Option<Module> {
    let mut idle = idle();
    let at = idle.iter().rposition(|Module { origin: other, .. }| {
        other.program == origin.program
            && other.config == origin.config
            && Arc::ptr_eq(&other.compiler, &origin.compiler)
    })?;
    let mut module = idle.remove(at)?;
    module.clear_coverage();
    Some(module)
}

/// Keeps the modules of a device that will launch nothing more.
pub(crate) fn keep(modules: Vec<Module>) {
    let mut idle = idle();
    idle.extend(modules);
    let excess = idle.len().saturating_sub(MOST);
    idle.drain(..excess);
}
