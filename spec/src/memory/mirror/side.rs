//! All the synchronisation of a mirrored vector. A loom test includes this file, and gives it
//! loom's types in place of those that it imports.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use super::{AtomicBool, Mutex, UnsafeCell};

/// One copy of some data, either current or stale. Shared access can make it current, but only
/// exclusive access can make it stale, so what a reader has borrowed never changes.
pub(super) struct Side<T> {
    current: AtomicBool,
    refreshing: Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: as for a `OnceLock`: one thread at a time changes the value, and then all may read it.
unsafe impl<T: Send + Sync> Sync for Side<T> {}

impl<T> Side<T> {
    pub(super) fn new(value: T, current: bool) -> Self {
        Self {
            current: AtomicBool::new(current),
            refreshing: Mutex::new(()),
            value: UnsafeCell::new(value),
        }
    }

    /// The value, if it is current.
    pub(super) fn get(&self) -> Option<&T> {
        // SAFETY: the acquire saw the end of the last refresh, and none starts while it is current.
        self.current.load(Ordering::Acquire).then(|| self.value.with(|value| unsafe { &*value }))
    }

    /// The value, after `refresh` if it is stale. One refresh serves all threads, unless it fails.
    pub(super) fn get_or_refresh<E>(
        &self,
        refresh: impl FnOnce(&mut T) -> Result<(), E>,
    ) -> Result<&T, E> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        // A refresh that panicked left the side stale, which is as good as one that failed.
        let _refreshing = self.refreshing.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.current.load(Ordering::Relaxed) {
            // SAFETY: a stale value is lent to no reader, and the lock keeps other refreshes out.
            self.value.with_mut(|value| refresh(unsafe { &mut *value }))?;
            self.current.store(true, Ordering::Release);
        }
        // SAFETY: it is current, and the lock ordered this after the refresh.
        Ok(self.value.with(|value| unsafe { &*value }))
    }

    /// The value, current or not.
    pub(super) fn get_mut(&mut self) -> &mut T {
        // SAFETY: `self` is borrowed exclusively.
        self.value.with_mut(|value| unsafe { &mut *value })
    }

    pub(super) fn set_current(&mut self, current: bool) {
        self.current.store(current, Ordering::Relaxed);
    }
}
