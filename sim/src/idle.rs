//! Loaded kernels whose devices are gone, kept for the whole process. Tests and fuzzers make a new
//! device for each case, and loading a kernel again takes longer than a short case runs.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::module::Module;
use crate::origin::Origin;

/// Beyond this many, the kernel that has been idle longest is unloaded.
const MAX_IDLE: usize = 512;

static IDLE: Mutex<VecDeque<Module>> = Mutex::new(VecDeque::new());

fn idle() -> MutexGuard<'static, VecDeque<Module>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A module that was built in the same way and that no device has, if there is one.
pub(crate) fn take(origin: &Origin) -> Option<Module> {
    let mut idle = idle();
    let at = idle.iter().rposition(|module| module.origin == *origin)?;
    let mut module = idle.remove(at)?;
    module.clear_coverage();
    Some(module)
}

/// Keeps the modules of a device that will launch nothing more.
pub(crate) fn keep(modules: Vec<Module>) {
    let mut idle = idle();
    idle.extend(modules);
    let excess = idle.len().saturating_sub(MAX_IDLE);
    idle.drain(..excess);
}
