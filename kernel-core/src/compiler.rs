//! The compiler of one crate.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Compiled, CrateSource, Diagnostic, Job};

/// Compiles the kernels of one crate, which it reads once.
pub struct Compiler {
    source: Arc<dyn CrateSource>,
}

impl Compiler {
    /// A compiler for the crate `source`.
    pub fn new(source: Arc<dyn CrateSource>) -> Compiler {
        Compiler { source }
    }

    /// Compiles one kernel instance, or says all that is wrong with it.
    pub fn compile(&self, job: Job) -> Result<Compiled, Vec<Diagnostic>> {
        let message = format!(
            "`{}` cannot be compiled without a front end",
            job.kernel.name
        );
        Err(vec![Diagnostic::new(message)])
    }

    /// Every source file of the crate.
    pub fn source_files(&self) -> BTreeMap<PathBuf, String> {
        let root = &self.source.settings().root;
        self.source
            .read(root)
            .map(|text| (root.clone(), text))
            .into_iter()
            .collect()
    }
}
