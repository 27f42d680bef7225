//! A job as the front end sees it: which function, with which arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::intern::{Fault, Name};
use super::lower::{Entry, Overlays, Root, lower_root};
use super::names::{CrateId, DefId, DefKind, Namespace, Res};
use super::program::Program;
use super::syntax::files::Pos;
use super::syntax::hygiene::name_of;
use super::syntax::tokens::fingerprint;
use super::types::{Args, Head, Omitted, Ty, TypeLowerer, map_args};
use crate::ir::{Blame, Location};
use crate::{Diagnostic, Frame, Job, KernelItem, ParamKind, Position};

/// The most threads in a block, and the most along z.
const BLOCK_THREADS: u128 = 1024;
const BLOCK_DEPTH: u128 = 64;

fn diagnostic(fault: Fault, frames: Vec<Frame>) -> Diagnostic {
    let (message, help) = (fault.0.message.clone(), fault.0.help.clone());
    Diagnostic {
        message,
        help,
        frames,
        defers_to_rustc: fault.0.blame == Blame::Rustc,
    }
}

fn outline(tokens: TokenStream) -> String {
    let mut text = String::new();
    fingerprint(tokens, &mut text);
    text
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
        let whole = |fault| vec![diagnostic(fault, Vec::new())];
        let at = |function: &str, faults: Vec<(Fault, Pos)>| {
            let frame = |pos| Frame {
                function: function.to_owned(),
                position: self.position(pos),
            };
            faults
                .into_iter()
                .map(|(fault, pos)| diagnostic(fault, vec![frame(pos)]))
                .collect::<Vec<_>>()
        };
        let def = self.find_kernel(&job.kernel).map_err(whole)?;
        let args = self.generic_args(def, &job.generic_args).map_err(whole)?;
        let block = job
            .config
            .block
            .as_ref()
            .map(|sides| self.block_size(def, args, sides))
            .transpose()
            .map_err(whole)?;
        let mut root = Root {
            def,
            args,
            kinds,
            precision: job.config.precision,
            overlays: Overlays::default(),
        };
        if let Some(path) = &job.config.overlays {
            let module = self.module_at(def, path).map_err(whole)?;
            root.overlays = Overlays::of(self, module).map_err(|faults| at(path, faults))?;
            if root.overlays.is_empty() {
                let help = "mark each replacement with `#[overlay(path::of::original)]`";
                return Err(whole(Fault::device(
                    format!("the module `{path}` has no overlays"),
                    help,
                )));
            }
        }
        Ok((
            lower_root(self, &root).map_err(|faults| at(&job.kernel.name, faults))?,
            block,
        ))
    }

    /// The module that `text` names beside the function `def`.
    fn module_at(&self, def: DefId, text: &str) -> Result<DefId, Fault> {
        let path: syn::Path = syn::parse2(self.lex_option(text)?)?;
        let idents: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        match self.resolve_prefix(
            &self.def(def).scope,
            path.leading_colon.is_some(),
            &idents,
            Namespace::Type,
        ) {
            Some((Res::Def(module), used))
                if used == idents.len() && self.def(module).as_module().is_some() =>
            {
                Ok(module)
            }
            Some((Res::Foreign(why, name), _)) => Err(why.fault(name)),
            _ => Err(Fault::device(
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

    fn position(&self, pos: Pos) -> Position {
        let Location {
            file, line, column, ..
        } = self.files.location(pos);
        Position {
            file: file.to_string(),
            line,
            column,
        }
    }

    /// A location as a panic prints it.
    pub fn panic_position(&self, location: &Location) -> Position {
        Position {
            file: location.file.to_string(),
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
        self.krate(CrateId::LOCAL).texts.borrow().clone()
    }

    fn lex_option(&self, text: &str) -> Result<TokenStream, Fault> {
        self.files.lex(Path::new("<attribute>"), text, false)
    }

    /// The one function in the source that has the item's name and body.
    fn find_kernel(&self, item: &KernelItem) -> Result<DefId, Fault> {
        if self.krate(CrateId::LOCAL).source.settings().edition < 2021 {
            return Err(Fault::device(
                "kernels need Rust 2021 or later",
                "set `edition` in Cargo.toml",
            ));
        }
        self.read_bodies();
        let name = syn::parse2(self.lex_option(&format!("r#{}", item.name))?)
            .map_or(Name::new(&item.name), |ident| name_of(&ident));
        let mut found = self
            .functions
            .borrow()
            .get(&name)
            .cloned()
            .unwrap_or_default();
        let is_named = !found.is_empty();
        if let Some(text) = &item.body {
            let wanted = outline(self.lex_option(text)?);
            found.retain(|&def| matches!(&self.def(def).kind, DefKind::Fn { body: Some(body), .. } if outline(body.to_token_stream()) == wanted));
        }
        let is_there = |&def: &DefId| {
            item.position.as_ref().is_some_and(|wanted| {
                let own = self.position(self.def(def).pos);
                (own.line, own.column) == (wanted.line, wanted.column)
                    && Path::new(&own.file).file_name() == Path::new(&wanted.file).file_name()
            })
        };
        let is_in_file = |&def: &DefId| {
            item.position
                .as_ref()
                .is_some_and(|wanted| self.files.path(self.def(def).pos) == Path::new(&wanted.file))
        };
        let tests: [&dyn Fn(&DefId) -> bool; 3] = [&is_there, &is_in_file, &|&def| {
            self.def(def).attrs.has("kernel")
        }];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        let lost = |why: &str| {
            let message =
                format!("the kernel compiler cannot find `{name}` in the crate's source{why}");
            Fault::device(
                message,
                "write a kernel as a free function, or make it with `macro_rules!`; a procedural macro's output cannot be seen",
            )
        };
        match found[..] {
            [def] => self.confirm_attributes(def).map(|()| def),
            [] if is_named => Err(lost(" with the body that rustc gave it")),
            [] => Err(self
                .faults
                .borrow()
                .first()
                .copied()
                .unwrap_or_else(|| lost(""))),
            _ => Err(Fault::device(
                format!(
                    "several kernels called `{name}` come from one place in the source, so they cannot be told apart"
                ),
                "pass each its own name",
            )),
        }
    }

    /// Refuses a kernel that another attribute macro may change after ours has run.
    fn confirm_attributes(&self, def: DefId) -> Result<(), Fault> {
        let item = self.def(def);
        // If ours has been renamed, it is the first that is not built in.
        let is_ours = |attr: &&super::syntax::attrs::Attr| {
            attr.name == "kernel" || !item.attrs.has("kernel") && attr.is_foreign()
        };
        let mut after = item
            .attrs
            .0
            .iter()
            .skip_while(|attr| !is_ours(attr))
            .skip(1);
        item.rewrite_fault()
            .filter(|_| after.any(|attr| attr.is_foreign()))
            .map_or(Ok(()), Err)
    }

    fn generic_args(&self, def: DefId, written: &[String]) -> Result<Args, Fault> {
        let list = syn::parse2(self.lex_option(&format!("<{}>", written.join(", ")))?)?;
        let args = TypeLowerer::for_item(self, def).args(
            def,
            &[],
            &syn::PathArguments::AngleBracketed(list),
            Omitted::Default,
        );
        let args = map_args(args, |ty| self.instantiate(ty, &[]));
        args.iter().find_map(|ty| ty.fault()).map_or(Ok(args), Err)
    }

    fn block_size(&self, def: DefId, args: Args, sides: &[String]) -> Result<[u32; 3], Fault> {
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
            return Err(Fault::limit(format!(
                "a block has from 1 to {BLOCK_THREADS} threads, at most {BLOCK_DEPTH} of them along z, and `block` asks for {x} by {y} by {z}"
            )));
        }
        Ok(size.map(|side| side as u32))
    }
}
