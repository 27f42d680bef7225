//! Interning, which makes values `Copy` and cheap to compare. A [`Name`] is rustc's `Symbol`.
//!
//! The tables belong to the process, so they grow with the number of distinct values, not with the
//! number of compilations.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

/// A set of values that live as long as the process.
pub struct Interner<T: ?Sized + 'static>(LazyLock<Mutex<FxHashSet<&'static T>>>);

impl<T: ?Sized + Eq + Hash> Interner<T> {
    pub const fn new() -> Self {
        Interner(LazyLock::new(Mutex::default))
    }

    /// Returns the single stored copy of `value`, and calls `store` to make it if there is none
    /// yet.
    pub fn intern(&self, value: &T, store: impl FnOnce() -> Box<T>) -> &'static T {
        let mut set = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        set.get::<T>(value.borrow()).copied().unwrap_or_else(|| {
            let stored = &*Box::leak(store());
            set.insert(stored);
            stored
        })
    }
}

/// An interned identifier.
#[derive(Clone, Copy, Eq)]
pub struct Name(&'static str);

impl Name {
    pub fn new(text: &str) -> Name {
        static NAMES: Interner<str> = Interner::new();
        Name(NAMES.intern(text, || text.into()))
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.0.as_ptr().addr());
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
