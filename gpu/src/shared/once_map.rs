//! The in-memory kernel cache.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Mutex, lock};

/// A map in which each value is built once. Building one holds up only those who want that one.
pub(crate) struct OnceMap<K, V> {
    entries: Mutex<FxHashMap<K, Arc<Mutex<Option<V>>>>>,
}

impl<K: Clone + Eq + Hash, V: Clone> OnceMap<K, V> {
    pub(crate) fn new() -> Self {
        Self { entries: Mutex::new(FxHashMap::default()) }
    }

    /// Whether `key` has a value. It does not wait for one that is being built.
    #[cfg(feature = "cuda")]
    pub(crate) fn is_built(&self, key: &K) -> bool {
        let entry = lock(&self.entries).get(key).cloned();
        entry.is_some_and(|entry| entry.try_lock().is_ok_and(|value| value.is_some()))
    }

    /// The value of `key`. A failure to build it is not kept, so the next caller tries again.
    pub(crate) fn get_or_build<E>(
        &self,
        key: &K,
        build: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        let entry = {
            let mut entries = lock(&self.entries);
            match entries.get(key) {
                Some(entry) => Arc::clone(entry),
                None => Arc::clone(entries.entry(key.clone()).or_default()),
            }
        };
        let mut value = lock(&entry);
        match &*value {
            Some(built) => Ok(built.clone()),
            None => Ok(value.insert(build()?).clone()),
        }
    }
}
