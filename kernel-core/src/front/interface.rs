//! Everything that the driver can ask of the front end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use proc_macro2::LineColumn;

use super::dep_tracking::LocalModules;
use super::lower::Entry;
use super::names::CrateId;
use super::probes::Probes;
use super::program::Program;
use super::syntax::enclosing;
use crate::ir::Location;
use crate::{CrateSettings, CrateSource, Diagnostic, Job, Position};

/// The front end for one crate. It keeps what it has computed, so later jobs cost less.
pub struct FrontEnd(Program);

impl FrontEnd {
    /// Starts on the crate `source`. Nothing is read until it is needed.
    pub fn new(source: Arc<dyn CrateSource>, local: Rc<LocalModules>, probes: Rc<Probes>) -> Self {
        FrontEnd(Program::new(source, local, probes))
    }

    #[cfg(test)]
    pub(super) fn program(&self) -> &Program {
        &self.0
    }

    /// Returns the IR of a job's kernel, and its block size if the job fixes one.
    pub fn lower(&self, job: &Job) -> Result<(Entry, Option<[u32; 3]>), Vec<Diagnostic>> {
        self.0.lower_job(job, Some(&job.param_kinds))
    }

    /// Returns the IR of a plain function, with an entry point that only keeps it alive.
    pub fn lower_function(&self, job: &Job) -> Result<Entry, Vec<Diagnostic>> {
        self.0.lower_job(job, None).map(|(entry, _)| entry)
    }

    /// Runs the toolchain probes that have been assumed to hold, and says whether they all do. If
    /// not, the results so far are void, and the job must be run again on a new `FrontEnd`.
    pub fn confirm_probes(&self) -> Result<bool, Diagnostic> {
        self.0.probes.confirm(&self.0.features())
    }

    /// Whether the results so far depend only on source that was read. They do not if they rely on
    /// a macro that cannot be expanded or on a crate that cannot be read.
    pub fn is_cacheable(&self) -> bool {
        !self.0.has_assumed() && !self.0.probes.has_crates()
    }

    /// Whether the crate is compiled with `cfg(debug_assertions)`.
    pub fn has_debug_assertions(&self) -> bool {
        let cfg = &self.0.krate(CrateId::LOCAL).source.settings().cfg;
        cfg.contains(&("debug_assertions".to_owned(), None))
    }

    /// Returns each `cfg` option of the crate that has been evaluated, with its value.
    pub fn cfgs_used(&self) -> Vec<(String, bool)> {
        Vec::from_iter(self.0.krate(CrateId::LOCAL).cfg.asked.borrow().clone())
    }

    /// Returns the text of every file of the crate.
    pub fn source_files(&self) -> BTreeMap<PathBuf, String> {
        self.0.read_whole_crate(CrateId::LOCAL);
        self.0.local_texts()
    }

    /// Labels each frame of `errors` with the dependency that its file belongs to.
    pub fn name_dependencies(&self, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for frame in errors.iter_mut().flat_map(|error| &mut error.frames) {
            let dependency = self.0.dependency_holding(&frame.position.file);
            frame.dependency = dependency.map(CrateSettings::label);
        }
        errors
    }

    /// Whether the crate's token at `position` is among the members of an impl or a trait.
    pub fn is_among_members(&self, position: &Position) -> bool {
        let place = LineColumn {
            line: position.line as usize,
            column: position.column as usize - 1,
        };
        let file = self.0.lex(CrateId::LOCAL, position.file.as_ref());
        file.is_ok_and(|file| enclosing::is_among_members(file, place))
    }

    /// Returns the path `file` as debug information names it, with its crate's remapping applied.
    pub fn debuginfo_path(&self, file: &str) -> String {
        self.0.remapping(file).debuginfo.apply(file)
    }

    /// Returns `location` as a panic prints it, with the crate's path remapping applied.
    pub fn panic_position(&self, location: &Location) -> Position {
        let remapping = self.0.remapping(&location.file);
        Position {
            file: remapping.macros.apply(&location.file),
            line: location.line,
            column: self.0.files.display_column(location),
        }
    }
}
