//! Reads the files of each crate, and remembers which crate each file belongs to.
//!
//! This is the part of `rustc_span::source_map` that loads files. They come from the crate's
//! [`CrateSource`], never straight from the disk.

use std::io;

use proc_macro2::TokenStream;

use super::res::unreadable_help;
use super::*;
use crate::front::syntax::files::{FileId, cannot_read};
use crate::front::syntax::item_tree::CrateOrigin;
use crate::front::syntax::source_file::SourceFile;

/// The bookkeeping for the source files of all crates.
#[derive(Default)]
pub(super) struct SourceFiles {
    /// The files of the modules that are being collected, which detects a module that contains
    /// itself.
    pub open: RefCell<FxHashSet<PathBuf>>,
    /// The dependency that each file was read for.
    of_dependencies: RefCell<FxHashMap<PathBuf, CrateId>>,
}

impl DefMap {
    /// Reads a file of `krate`, and records that it was read.
    pub(super) fn read(&self, krate: CrateId, path: &Path) -> Result<String, DeferredError> {
        let Crate { source, texts, .. } = self.krate(krate);
        let text = (source.read(path)).map_err(|why| self.read_failure(krate, path, why))?;
        if krate == CrateId::LOCAL {
            texts.borrow_mut().insert(path.to_owned(), text.clone());
        } else if krate.is_dependency() {
            let mut files = self.source_files.of_dependencies.borrow_mut();
            files.insert(path.to_owned(), krate);
        }
        Ok(text)
    }

    /// The error for a file that could not be read. It is fatal if rustc compiled the file into a
    /// dependency, because the file may hold any impl.
    pub(super) fn read_failure(
        &self,
        krate: CrateId,
        path: &Path,
        why: io::Error,
    ) -> DeferredError {
        if !krate.is_dependency() || why.kind() == io::ErrorKind::NotFound {
            return cannot_read(path, &why);
        }
        let settings = self.krate(krate).source.settings();
        let message = format!("the crate {} cannot be read: {why}", settings.label());
        let error = DeferredError::device(message, unreadable_help(&settings.name));
        self.files.fatal_error.set(Some(error));
        error
    }

    /// The settings of the dependency that `file` was read for.
    pub fn dependency_holding(&self, file: &str) -> Option<&CrateSettings> {
        let krate = *self
            .source_files
            .of_dependencies
            .borrow()
            .get(Path::new(file))?;
        Some(self.krate(krate).source.settings())
    }

    /// The `--remap-path-prefix` rules that apply to `file`.
    pub fn remapping(&self, file: &str) -> &crate::Remapping {
        let local = self.krate(CrateId::LOCAL).source.settings();
        &self.dependency_holding(file).unwrap_or(local).remapping
    }

    /// The text of each file of the local crate that has been read.
    pub fn local_texts(&self) -> BTreeMap<PathBuf, String> {
        let Crate { modules, texts, .. } = self.krate(CrateId::LOCAL);
        let modules = modules.iter().flat_map(|modules| modules.texts());
        modules.chain(texts.borrow().clone()).collect()
    }

    fn source_file(&self, krate: CrateId, path: &Path) -> Result<Rc<SourceFile>, DeferredError> {
        let origin = match krate {
            CrateId::LOCAL => CrateOrigin::Local,
            _ if krate.is_library() => CrateOrigin::DeviceLibrary,
            _ => CrateOrigin::Dependency,
        };
        let text = self.read(krate, path)?;
        Ok(Rc::new(SourceFile::new(path, text, origin)))
    }

    /// Reads and lexes a whole file of `krate`.
    pub fn lex(&self, krate: CrateId, path: &Path) -> Result<TokenStream, DeferredError> {
        let file = self.source_file(krate, path)?;
        self.files
            .lex_whole(self.files.add(file, self.krate(krate).edition()))
    }

    pub(super) fn module_file(&self, krate: CrateId, path: &Path) -> Result<FileId, DeferredError> {
        let file = match &self.krate(krate).modules {
            Some(modules) => modules.open(path)?,
            None => self.source_file(krate, path)?,
        };
        Ok(self.files.add(file, self.krate(krate).edition()))
    }
}
