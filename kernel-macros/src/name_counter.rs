//! Numbers the uses of each name in one run of rustc.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// How many times each name has been used.
pub struct NameCounter(Mutex<BTreeMap<String, usize>>);

impl NameCounter {
    pub const fn new() -> NameCounter {
        NameCounter(Mutex::new(BTreeMap::new()))
    }

    /// Counts one more use of `name`, and returns its total so far.
    pub fn count(&self, name: &str) -> usize {
        let mut uses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = uses.entry(name.to_owned()).or_default();
        *count += 1;
        *count
    }
}
