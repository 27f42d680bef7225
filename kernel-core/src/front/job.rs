//! A job as the front end sees it: which function, with which arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::{LineColumn, TokenStream};

use super::intern::DeferredError;
use super::lower::{Entry, Overlays, Root, lower_root};
use super::names::{CrateId, DefId, Namespace, Res};
use super::program::Program;
use super::syntax::enclosing;
use super::syntax::files::Pos;
use super::syntax::item_tree::CrateOrigin;
use super::syntax::source_file::SourceFile;
use super::types::{Args, Head, Omitted, Ty, TypeLowerer, map_args};
use crate::ir::{Blame, Location};
use crate::{CrateSettings, Diagnostic, Frame, Job, ParamKind, Position};

/// The most threads in a block, and the most along z.
const BLOCK_THREADS: u128 = 1024;
const BLOCK_DEPTH: u128 = 64;

fn diagnostic(error: DeferredError, frames: Vec<Frame>) -> Diagnostic {
    let (message, help) = (error.0.message.clone(), error.0.help.clone());
    Diagnostic {
        message,
        help,
        frames,
        defers_to_rustc: error.0.blame == Blame::Rustc,
    }
}

impl Program {
    /// The IR of a job's kernel, and its block size if that is fixed.
    pub fn lower(&self, job: &Job) -> Result<(Entry, Option<[u32; 3]>), Vec<Diagnostic>> {
        self.lower_as(job, Some(&job.param_kinds))
    }

    /// The IR of a job's function, with an entry point that only keeps it alive.
    pub fn lower_function(&self, job: &Job) -> Result<Entry, Vec<Diagnostic>> {
        self.lower_as(job, None).map(|(entry, _)| entry)
    }

    fn lower_as(
        &self,
        job: &Job,
        kinds: Option<&[ParamKind]>,
    ) -> Result<(Entry, Option<[u32; 3]>), Vec<Diagnostic>> {
        let lowered = self.lower_readable(job, kinds);
        // What could not be lexed is missing, so nothing that was worked out can be trusted.
        match self.files.fatal_error.get() {
            Some(error) => Err(vec![diagnostic(error, Vec::new())]),
            None => lowered,
        }
    }

    fn lower_readable(
        &self,
        job: &Job,
        kinds: Option<&[ParamKind]>,
    ) -> Result<(Entry, Option<[u32; 3]>), Vec<Diagnostic>> {
        let whole = |error| vec![diagnostic(error, Vec::new())];
        let at = |function: &str, errors: Vec<(DeferredError, Pos)>| {
            let frame = |pos| Frame {
                function: function.to_owned(),
                position: self.position(pos),
                dependency: None,
            };
            errors
                .into_iter()
                .map(|(error, pos)| diagnostic(error, vec![frame(pos)]))
                .collect::<Vec<_>>()
        };
        let (site, origin) = self.find_kernel(job).map_err(whole)?;
        let (def, args) = match self.instance_at(site).map_err(whole)? {
            Some(instance) => instance,
            None => (
                site,
                self.generic_args(site, &job.generic_args).map_err(whole)?,
            ),
        };
        let block = job
            .config
            .block
            .as_ref()
            .map(|sides| self.block_size(def, args, sides))
            .transpose()
            .map_err(whole)?;
        let mut root = Root {
            def,
            site,
            args,
            kinds,
            precision: job.config.precision,
            overlays: Overlays::default(),
        };
        if let Some(path) = &job.config.overlays {
            let module = self.module_at(def, path).map_err(whole)?;
            root.overlays = Overlays::of(self, module).map_err(|errors| at(path, errors))?;
            if root.overlays.is_empty() {
                let help = "mark each replacement with `#[overlay(path::of::original)]`";
                return Err(whole(DeferredError::device(
                    format!("the module `{path}` has no overlays"),
                    help,
                )));
            }
        }
        let entry =
            lower_root(self, &root).map_err(|errors| at(self.def(def).name.as_str(), errors))?;
        let assumptions = self
            .new_assumptions(self.def(site).scope.module)
            .map_err(whole)?;
        Ok((
            Entry {
                origin,
                assumptions,
                ..entry
            },
            block,
        ))
    }

    /// The module that `text` names beside the function `def`.
    fn module_at(&self, def: DefId, text: &str) -> Result<DefId, DeferredError> {
        let path: syn::Path = syn::parse2(self.lex_option(text)?)?;
        match self.resolve_path(&self.def(def).scope, &path, Namespace::Type) {
            Some(Res::Def(module)) if self.def(module).as_module().is_some() => Ok(module),
            Some(Res::Unavailable(why, name)) => Err(why.error(name)),
            _ => Err(DeferredError::device(
                format!("`{text}` is not a module"),
                "`overlays` takes the path of a module",
            )),
        }
    }

    pub fn has_debug_assertions(&self) -> bool {
        self.krate(CrateId::LOCAL)
            .source
            .settings()
            .cfg
            .contains(&("debug_assertions".to_owned(), None))
    }

    pub(super) fn position(&self, pos: Pos) -> Position {
        let Location {
            file, line, column, ..
        } = self.files.location(pos);
        Position {
            file: file.to_string(),
            line,
            column,
        }
    }

    /// Says of each frame which dependency it is in.
    pub fn name_dependencies(&self, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for frame in errors.iter_mut().flat_map(|error| &mut error.frames) {
            frame.dependency =
                (self.dependency_holding(&frame.position.file)).map(CrateSettings::label);
        }
        errors
    }

    /// Whether the local crate's token at `position` stands among the members of an impl or a trait.
    pub fn is_among_members(&self, position: &Position) -> Result<bool, DeferredError> {
        let place = LineColumn {
            line: position.line as usize,
            column: position.column as usize - 1,
        };
        let file = self.lex(CrateId::LOCAL, position.file.as_ref())?;
        Ok(enclosing::is_among_members(file, place))
    }

    /// A location as a panic prints it.
    pub fn panic_position(&self, location: &Location) -> Position {
        Position {
            file: self.remapping(&location.file).macros.apply(&location.file),
            line: location.line,
            column: self.files.display_column(location),
        }
    }

    /// Each `cfg` option of the crate that was looked at, and whether it held.
    pub fn cfgs_used(&self) -> Vec<(String, bool)> {
        self.krate(CrateId::LOCAL)
            .cfg
            .asked
            .borrow()
            .clone()
            .into_iter()
            .collect()
    }

    /// The text of every file of the crate.
    pub fn source_files(&self) -> BTreeMap<PathBuf, String> {
        self.read_whole_crate(CrateId::LOCAL);
        self.local_texts()
    }

    pub(super) fn lex_option(&self, text: &str) -> Result<TokenStream, DeferredError> {
        let file = SourceFile::new(
            Path::new("<attribute>"),
            text.to_owned(),
            CrateOrigin::Local,
        );
        let edition = self.krate(CrateId::LOCAL).edition();
        self.files.lex_whole(self.files.add(Rc::new(file), edition))
    }

    fn generic_args(&self, def: DefId, written: &[String]) -> Result<Args, DeferredError> {
        let list = syn::parse2(self.lex_option(&format!("<{}>", written.join(", ")))?)?;
        self.written_args(def, def, &syn::PathArguments::AngleBracketed(list))
    }

    /// The generic arguments of `def`, as they are written beside the function `site`.
    pub(super) fn written_args(
        &self,
        def: DefId,
        site: DefId,
        written: &syn::PathArguments,
    ) -> Result<Args, DeferredError> {
        let args = TypeLowerer::for_item(self, site).args(def, &[], written, Omitted::Default);
        let args = map_args(args, |ty| self.instantiate(ty, &[]));
        args.iter().find_map(|ty| ty.error()).map_or(Ok(args), Err)
    }

    fn block_size(
        &self,
        def: DefId,
        args: Args,
        sides: &[String],
    ) -> Result<[u32; 3], DeferredError> {
        let mut size = [1; 3];
        for (side, text) in size.iter_mut().zip(sides) {
            let expr = syn::parse2(self.lex_option(&format!("({text}) as usize"))?)?;
            if let Head::Unevaluated(constant) = TypeLowerer::for_item(self, def)
                .constant(&expr, Ty::usize())
                .head()
            {
                *side = self.integer(constant, args)?;
            }
        }
        let threads = size
            .iter()
            .fold(1, |product: u128, &side| product.saturating_mul(side));
        if threads == 0 || threads > BLOCK_THREADS || size[2] > BLOCK_DEPTH {
            let [x, y, z] = size;
            return Err(DeferredError::limit(format!(
                "a block has from 1 to {BLOCK_THREADS} threads, at most {BLOCK_DEPTH} of them along z, and `block` asks for {x} by {y} by {z}"
            )));
        }
        Ok(size.map(|side| side as u32))
    }
}
