//! The state that all threads using one device share.
//!
//! These files take their `Mutex` from the parent module and use nothing else of this crate, so a
//! test can include them over loom's `Mutex` and explore every interleaving of the shipped code.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) mod once_map;
pub(crate) mod pool;

/// Locks `mutex`. No update under these locks can be left half done, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
