//! Runs all the code that the compiler made of one kernel.

use std::collections::BTreeSet;

use crate::eval::Argument;
use crate::ir::KernelParam;
use crate::{Compiled, Ptx, Version};

use super::launch::launch;
use super::native::NativeCode;
use super::simulator::Simulator;
use super::{Outcome, Shape};

/// Each native variant that this processor can run, and each version of the PTX.
pub struct EveryVersion {
    code: NativeCode,
    general: Ptx,
    guarded: Vec<(String, Version)>,
    params: Vec<KernelParam>,
    /// The names of those that have run.
    pub ran: BTreeSet<String>,
}

impl EveryVersion {
    pub fn new(compiled: Compiled, params: Vec<KernelParam>) -> EveryVersion {
        let named = |version: Version| (format!("{} PTX", version.name), version);
        EveryVersion {
            code: NativeCode::new(compiled.native.expect("a supported host")),
            general: compiled.ptx,
            guarded: compiled.versions.into_iter().map(named).collect(),
            params,
            ran: BTreeSet::new(),
        }
    }

    /// Launches each of them whose guard passes, and gives its name with its outcome.
    pub fn run(&mut self, shape: Shape, args: &[Argument]) -> Vec<(String, Outcome)> {
        let params = &self.params;
        let native = (self.code.devices().into_iter())
            .map(|variant| (variant.symbol, launch(variant, params, shape, args)));
        let guarded =
            (self.guarded.iter()).map(|(name, version)| (&**name, Simulator::guarded(version)));
        let gpu = guarded
            .chain([("general PTX", Simulator::new(&self.general))])
            .map(|(name, simulator)| (name, launch(simulator, params, shape, args)));
        let outcomes: Vec<_> = (native.chain(gpu))
            .filter_map(|(name, outcome)| Some((name.to_owned(), outcome?)))
            .collect();
        self.ran
            .extend(outcomes.iter().map(|(name, _)| name.clone()));
        outcomes
    }

    /// Fails if some guard has refused every launch so far.
    pub fn confirm_all_ran(&self) -> Result<(), String> {
        match (self.guarded.iter()).find(|(name, _)| !self.ran.contains(name)) {
            Some((name, _)) => Err(format!("the {name} never ran")),
            None => Ok(()),
        }
    }
}
