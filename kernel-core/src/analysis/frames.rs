//! Turns sites into the positions and call chains that users read.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::{Frame, Position};

/// The file, line and column of a location.
pub fn position(module: &Module, location: LocationId) -> Position {
    let Location {
        file, line, column, ..
    } = &module.locations[location];
    Position {
        file: file.to_string(),
        line: *line,
        column: *column,
    }
}

/// Whether the function belongs to the device library.
pub fn is_library(module: &Module, function: &Function) -> bool {
    module.locations[function.location].in_library
}

/// The position of the innermost of a site's frames that is outside the device library.
pub fn user_position(module: &Module, site: SiteId) -> Option<Position> {
    module
        .user_sites(site)
        .next()
        .map(|site| position(module, site.location))
}

/// Names a condition in an error, by the first of `sites` that has a position in users' code.
pub fn describe_condition(module: &Module, sites: impl IntoIterator<Item = SiteId>) -> String {
    match sites
        .into_iter()
        .find_map(|site| user_position(module, site))
    {
        Some(at) => format!("the condition at {at}"),
        None => "a condition".to_owned(),
    }
}

/// A shortest chain of calls from the entry to each function.
pub struct CallChains<'a> {
    kernel: &'a Kernel,
    callers: FxHashMap<FuncId, (FuncId, SiteId)>,
}

impl<'a> CallChains<'a> {
    pub fn new(kernel: &'a Kernel) -> CallChains<'a> {
        let mut callers = FxHashMap::default();
        let mut pending = VecDeque::from([kernel.entry]);
        while let Some(caller) = pending.pop_front() {
            walk(&kernel.module.functions[caller].body, &mut |inst| {
                if let Op::Call { callee, .. } = inst.op {
                    callers.entry(callee).or_insert_with(|| {
                        pending.push_back(callee);
                        (caller, inst.site)
                    });
                }
            });
        }
        CallChains { kernel, callers }
    }

    /// The frames that lead to a site in `function`.
    pub fn frames(&self, function: FuncId, site: SiteId) -> Vec<Frame> {
        let calls = std::iter::successors(Some((function, site)), |(function, _)| {
            self.callers.get(function).copied()
        });
        let mut sites: Vec<SiteId> = calls.map(|(_, site)| site).collect();
        sites.reverse();
        frames_along(self.kernel, &sites)
    }
}

/// The frames of nested calls, outermost first. The entry, which no user wrote, is left out.
pub fn frames_along(kernel: &Kernel, sites: &[SiteId]) -> Vec<Frame> {
    let module = &kernel.module;
    let frame = |site: Site| Frame {
        function: module.functions[site.function].name.clone(),
        position: position(module, site.location),
        dependency: None,
    };
    let inward = sites.iter().rev().flat_map(|&site| module.user_sites(site));
    let mut frames: Vec<Frame> = inward
        .filter(|site| site.function != kernel.entry)
        .map(frame)
        .collect();
    frames.reverse();
    frames
}
