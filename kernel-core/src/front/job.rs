//! Resolves a job to a function instance, and lowers it.
//!
//! A job names its function, generic arguments, block size and overlays as text from an attribute.
//! This file parses that text and resolves it in the function's scope. rustc has no counterpart,
//! because it finds its own roots.

use std::path::Path;
use std::rc::Rc;

use proc_macro2::TokenStream;

use super::error::DeferredError;
use super::lower::{Entry, Overlays, Root, lower_root};
use super::names::{CrateId, DefId, Namespace, Res};
use super::program::Program;

use super::syntax::files::Pos;
use super::syntax::item_tree::CrateOrigin;
use super::syntax::source_file::SourceFile;
use super::types::{Args, Head, Omitted, Ty, TypeLowerer, map_args};
use crate::ir::Blame;
use crate::{Diagnostic, Frame, Job, ParamKind, Position};

/// The most threads that a block may have in all, and along z.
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
    /// Returns the IR of a job and its block size. `kinds` is `None` for a plain function.
    pub(super) fn lower_job(
        &self,
        job: &Job,
        kinds: Option<&[ParamKind]>,
    ) -> Result<(Entry, Option<[u32; 3]>), Vec<Diagnostic>> {
        let lowered = self.lower_readable(job, kinds);
        // The items of a file that could not be lexed are missing, so no result can be trusted.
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
        let block = (job.config.block.as_ref()).map(|sides| self.block_size(def, args, sides));
        let block = block.transpose().map_err(whole)?;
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
                let message = format!("the module `{path}` has no overlays");
                let help = "mark each replacement with `#[overlay(path::of::original)]`";
                return Err(whole(DeferredError::device(message, help)));
            }
        }
        let name = self.def(def).name.as_str();
        let mut entry = lower_root(self, &root).map_err(|errors| at(name, errors))?;
        let stub_module = self.def(site).scope.module;
        entry.assumptions = self.new_assumptions(stub_module).map_err(whole)?;
        entry.origin = origin;
        Ok((entry, block))
    }

    /// Resolves the module path `text` in the scope of the function `def`.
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

    pub(super) fn position(&self, pos: Pos) -> Position {
        let location = self.files.location(pos);
        Position {
            file: location.file.to_string(),
            line: location.line,
            column: location.column,
        }
    }

    /// Lexes text from the kernel's attribute as if it were a file of the crate.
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

    /// Lowers the generic arguments of `def` that are `written` in the scope of the function
    /// `site`.
    pub(super) fn written_args(
        &self,
        def: DefId,
        site: DefId,
        written: &syn::PathArguments,
    ) -> Result<Args, DeferredError> {
        let args = TypeLowerer::for_item(self, site).args(def, &[], written, Omitted::Default);
        let args = map_args(args, |ty| self.monomorphize(ty, &[]));
        args.iter().find_map(|ty| ty.error()).map_or(Ok(args), Err)
    }

    /// Evaluates the constant expressions `sides`, which may use the generic parameters of `def`.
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
