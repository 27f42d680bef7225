//! Toolchain probes: small programs by which rustc confirms an assumption of the front end.
//!
//! The front end cannot read the user's std, nor some crates, so it has to assume what they contain
//! and how they lay out types. rustc has no counterpart; the idea is that of a `configure` script.
//!
//! A probe is a few items that use only std and those crates. It holds if rustc reports a type
//! mismatch that mentions `Holds`, so a probe that fails for any other reason confirms nothing.
//! This one holds if `u32` has no item `twice`, since an inherent item would hide the trait's:
//!
//! ```text
//! trait Last { const twice: Holds = HOLDS; }
//! impl<T: ?Sized> Last for T {}
//! fn probe() { let () = <u32>::twice; }
//! ```
//!
//! Starting rustc is slow, and nearly every probe holds. So a new probe is assumed to hold, and all
//! the probes of a job are run together after it. If one fails, the driver runs the job again, and
//! this time the code that asks gets an error.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{Diagnostic, Toolchain};

/// A probe that holds whenever rustc gets as far as type checking.
const CONTROL: &str = "fn probe() { let () = HOLDS; }";

/// The probes of one crate, and their results.
#[derive(Default)]
pub struct Probes {
    /// Without a toolchain, every probe holds.
    toolchain: Option<Toolchain>,
    results: RefCell<FxHashMap<String, bool>>,
    assumed: RefCell<BTreeSet<String>>,
    /// The flags with which rustc loads the crates that the front end cannot read.
    flags: RefCell<BTreeSet<String>>,
}

impl Probes {
    pub fn new(toolchain: Option<Toolchain>) -> Probes {
        Probes {
            toolchain,
            ..Probes::default()
        }
    }

    /// Returns the toolchain's release, unless it is the one that the device library follows.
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

    /// Whether `probe` holds. One that has not been run is assumed to, until [`Probes::confirm`].
    pub fn holds(&self, probe: String) -> bool {
        let known = self.results.borrow().get(&probe).copied();
        known.unwrap_or_else(|| {
            self.assumed.borrow_mut().insert(probe);
            true
        })
    }

    /// Runs the probes that were assumed to hold, and says whether they all do. `features` holds
    /// the crate's `#![feature]` attributes, which give a nightly std more items.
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
