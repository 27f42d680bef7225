//! Memoisation of queries, with detection of cycles.
//!
//! This is the core of rustc's query system, without its dependency graph and its parallelism.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::error::DeferredError;
use crate::stack;

/// The results of one query. `None` marks a key whose result is being computed.
pub struct QueryCache<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for QueryCache<K, V> {
    fn default() -> Self {
        QueryCache(RefCell::default())
    }
}

impl<K: Copy + Eq + Hash, V: Clone> QueryCache<K, V> {
    /// Returns the result for `key`. If `compute` asks for the same key again, it gets `cycle()`.
    pub fn get(&self, key: K, cycle: impl FnOnce() -> V, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        if let Some(answer) = known {
            return answer.unwrap_or_else(cycle);
        }
        stack::require_headroom();
        self.0.borrow_mut().insert(key, None);
        let answer = compute();
        self.0.borrow_mut().insert(key, Some(answer.clone()));
        answer
    }
}

impl<K: Copy + Eq + Hash, V: Clone> QueryCache<K, Result<V, DeferredError>> {
    /// Returns the result for `key`, which is an error if it depends on itself.
    pub fn try_get(
        &self,
        key: K,
        compute: impl FnOnce() -> Result<V, DeferredError>,
    ) -> Result<V, DeferredError> {
        self.get(key, || Err(DeferredError::cycle()), compute)
    }
}

impl DeferredError {
    /// The error of a query that depends on its own result.
    pub fn cycle() -> DeferredError {
        DeferredError::invalid("this definition depends on itself")
    }
}
