//! Has the toolchain's rustc confirm what the front end assumes about std, about crates that cannot
//! be read, and about layouts.
//!
//! A probe is a few items that use nothing but std and those crates. It holds if they make rustc report a mismatch
//! with the type `Holds`, so silence confirms nothing. This one holds if `u32` has no `twice`:
//!
//! ```text
//! trait Last { const twice: Holds = HOLDS; }
//! impl<T: ?Sized> Last for T {}
//! fn probe() { let () = <u32>::twice; }
//! ```
//!
//! Starting rustc is slow, and nearly every probe holds. So a new one is taken to hold, and those of
//! a job are all run after it. If one fails, the job starts again and gets an error where it asks.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{Diagnostic, Toolchain};

/// Holds whenever rustc gets as far as checking types.
const CONTROL: &str = "fn probe() { let () = HOLDS; }";

/// The probes of one crate, and their results.
#[derive(Default)]
pub struct Probes {
    /// With none, every probe holds.
    toolchain: Option<Toolchain>,
    results: RefCell<FxHashMap<String, bool>>,
    assumed: RefCell<BTreeSet<String>>,
    /// What lets rustc load the crates that cannot be read.
    flags: RefCell<BTreeSet<String>>,
}

impl Probes {
    pub fn new(toolchain: Option<Toolchain>) -> Probes {
        Probes {
            toolchain,
            ..Probes::default()
        }
    }

    /// The toolchain's release, unless it is the one that the compiler follows.
    pub fn newer_release(&self) -> Option<&str> {
        let toolchain = self.toolchain.as_ref()?;
        (!toolchain.is_followed()).then_some(&toolchain.release)
    }

    /// Lets probes name the crate that rustc loads with these flags.
    pub fn add_crate(&self, flags: Vec<String>) {
        self.flags.borrow_mut().extend(flags);
    }

    /// Whether probes may name any crate but std.
    pub fn has_crates(&self) -> bool {
        !self.flags.borrow().is_empty()
    }

    /// Whether `probe` holds, as far as is known.
    pub fn holds(&self, probe: String) -> bool {
        let known = self.results.borrow().get(&probe).copied();
        known.unwrap_or_else(|| {
            self.assumed.borrow_mut().insert(probe);
            true
        })
    }

    /// Runs the probes that were taken to hold, and says whether they all do. `features` are those
    /// of a nightly toolchain that the program turns on, which give std more items.
    pub fn confirm(&self, features: &str) -> Result<bool, Diagnostic> {
        let assumed = self.assumed.take();
        let Some(toolchain) = self.toolchain.as_ref().filter(|_| !assumed.is_empty()) else {
            return Ok(true);
        };
        let mut library = format!(
            "#![no_implicit_prelude] {features}
            pub struct Outcome<const PROBE: usize, const HOLDS: bool>;"
        );
        let probes = std::iter::once(CONTROL).chain(assumed.iter().map(String::as_str));
        for (number, probe) in probes.enumerate() {
            library += &format!(
                "\nmod probe{number} {{
                    type HoldsIf<const HOLDS: bool> = crate::Outcome<{number}, HOLDS>;
                    type Holds = HoldsIf<true>;
                    const HOLDS: Holds = crate::Outcome;
                    {probe}
                }}"
            );
        }
        let errors = toolchain
            .errors(&library, &self.flags.borrow())
            .unwrap_or_else(|error| error.to_string());
        let holds = |number: usize| errors.contains(&format!("Outcome<{number}, true>"));
        if !holds(0) {
            let rustc = toolchain.rustc.display();
            let message = format!(
                "cannot ask `{rustc}` about its libraries: {}",
                errors.trim()
            );
            return Err(Diagnostic::new(message));
        }
        let all_hold = (1..=assumed.len()).all(holds);
        let results = assumed.into_iter().zip((1..).map(holds));
        self.results.borrow_mut().extend(results);
        Ok(all_hold)
    }
}
