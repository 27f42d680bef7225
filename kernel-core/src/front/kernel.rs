//! Finds a job's function in the crate's own source.
//!
//! rustc gives an attribute macro the tokens of its item, but not the module that it is in. So the
//! function is found by its name, and then by its body and position. One macro may make several
//! kernels that agree in all three, and those are told apart by the order in which they are
//! requested.

use std::cell::RefCell;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::ToTokens;
use rustc_hash::FxHashMap;

use super::error::DeferredError;
use super::intern::Name;
use super::names::{CrateId, DefId};
use super::program::Program;
use super::syntax::attrs::Attr;
use super::syntax::hygiene::name_of;
use super::syntax::tokens::canonical_text;
use crate::{Job, KernelItem, Origin};

fn canonical_text_of(tokens: TokenStream) -> String {
    let mut text = String::new();
    canonical_text(tokens, &mut text);
    text
}

/// The kernels that have been looked up so far.
#[derive(Default)]
pub struct Tables {
    /// How often each set of identical kernels, named by its first, was requested with these
    /// arguments.
    requests: RefCell<FxHashMap<(DefId, Vec<String>), usize>>,
}

fn not_found(name: Name, why: &str) -> DeferredError {
    DeferredError::device(
        format!("the kernel compiler cannot find `{name}` in the crate's source{why}"),
        "write a kernel as a free function, outside `vec!` and any macro that the compiler cannot expand",
    )
}

impl Program {
    /// Finds the job's function. If several are identical, this also returns what the stub must
    /// confirm about the choice.
    pub(super) fn find_kernel(&self, job: &Job) -> Result<(DefId, Option<Origin>), DeferredError> {
        let (mut found, mut index) = (self.candidates(&job.kernel)?, None);
        if self.is_site(found[0]) {
            // The job gives this function's index among all identical ones, wherever they are. If
            // one of those is hidden from us, as inside `vec!`, the last index is out of range. The
            // build then fails, and no function gets another's code.
            let anywhere = KernelItem {
                position: None,
                ..job.kernel.clone()
            };
            let all = self.candidates(&anywhere)?;
            let given = job.generic_args.first().and_then(|arg| arg.parse().ok());
            let hidden = || not_found(self.def(all[0]).name, ", or one that reads the same");
            index = Some(
                given
                    .filter(|&index| index < all.len())
                    .ok_or_else(hidden)?,
            );
            if found.len() > 1 {
                found = all;
            }
        }
        let (def, origin) = match found[..] {
            [def] => (def, None),
            _ => self
                .pick_duplicate(found, job, index)
                .map(|(def, origin)| (def, Some(origin)))?,
        };
        self.confirm_attributes(def)?;
        Ok((def, origin))
    }

    /// Loads every item and body, and expands every macro, whose text has a function called `name`.
    fn load_functions(&self, name: Name) {
        self.load_everywhere(name);
        while self.queue_holders_of(name) {
            self.read_bodies();
            self.load_everywhere(name);
        }
    }

    /// The functions that match `item`. The list is never empty.
    fn candidates(&self, item: &KernelItem) -> Result<Vec<DefId>, DeferredError> {
        let ident = syn::parse2(self.lex_option(&format!("r#{}", item.name))?);
        let name = ident.map_or(Name::new(&item.name), |ident| name_of(&ident));
        // A name that is written in a macro's definition never matches, because here it takes the
        // position of the call.
        let is_there = |&def: &DefId| {
            item.position.as_ref().is_some_and(|wanted| {
                let own = self.position(self.def(def).pos);
                (own.line, own.column) == (wanted.line, wanted.column)
                    && Path::new(&own.file) == Path::new(&wanted.file)
            })
        };
        self.load_functions(name);
        if !(self.functions_called(name)).is_some_and(|found| found.iter().any(is_there)) {
            self.read_whole_crate(CrateId::LOCAL);
            self.load_functions(name);
        }
        let Some(mut found) = self.functions_called(name) else {
            let cause = self.collection_errors().first().copied();
            return Err(cause.unwrap_or_else(|| not_found(name, "")));
        };
        if let Some(text) = &item.body {
            let wanted = canonical_text_of(self.lex_option(text)?);
            let text_of = |def| {
                Some(canonical_text_of(
                    self.original_body(def)?.to_token_stream(),
                ))
            };
            found.retain(|&def| text_of(def).as_ref() == Some(&wanted));
        }
        let tests: [&dyn Fn(&DefId) -> bool; 2] =
            [&is_there, &|&def| self.def(def).attrs.has("kernel")];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        if found.is_empty() {
            Err(not_found(name, " with the body that rustc gave it"))
        } else {
            Ok(found)
        }
    }

    /// Chooses among identical kernels that one macro made. rustc expands them in source order, but
    /// does not promise to, so the stub confirms the choice. Without an `index`, the nth request
    /// gets the nth kernel.
    fn pick_duplicate(
        &self,
        mut duplicates: Vec<DefId>,
        job: &Job,
        index: Option<usize>,
    ) -> Result<(DefId, Origin), DeferredError> {
        let place = |def: DefId| {
            let modules = Vec::from_iter(self.ancestors(self.def(def).scope.module));
            let outer = modules.into_iter().rev().skip(1).chain([def]);
            let key = |def| (self.def(def).pos.line(), self.def(def).pos.column(), def);
            Vec::from_iter(outer.map(key))
        };
        duplicates.sort_by_cached_key(|&def| place(def));
        let module = |def: DefId| self.module_path(self.def(def).scope.module);
        let mut requests = self.tables().kernel.requests.borrow_mut();
        let count = requests
            .entry((duplicates[0], job.generic_args.clone()))
            .or_default();
        let def = duplicates[index.unwrap_or(*count) % duplicates.len()];
        *count += 1;
        let line = |def: DefId| self.position(self.def(def).pos).line;
        let in_same_module: Vec<_> = duplicates
            .iter()
            .filter(|&&other| other != def && module(other) == module(def))
            .collect();
        if job.kernel.position.is_none()
            || in_same_module
                .iter()
                .any(|&&other| line(other) == line(def))
        {
            let message = format!(
                "several functions called `{}` are alike, and cannot be told apart",
                job.kernel.name
            );
            return Err(DeferredError::device(message, "give each its own name"));
        }
        let origin = Origin {
            module: module(def),
            line: (!in_same_module.is_empty()).then(|| line(def)),
        };
        Ok((def, origin))
    }

    /// Refuses a kernel if an attribute macro that cannot be expanded comes after `#[kernel]`, as
    /// it may change the function.
    fn confirm_attributes(&self, def: DefId) -> Result<(), DeferredError> {
        let item = self.def(def);
        // If `kernel` was imported under another name, it is taken to be the first attribute that
        // is not built in.
        let is_ours = |attr: &&Attr| {
            attr.name == "kernel" || !item.attrs.has("kernel") && attr.may_be_other_macro()
        };
        let attrs = item.attrs.0.iter();
        let mut after = attrs.skip_while(|attr| !is_ours(attr)).skip(1);
        item.attr_macro_error
            .filter(|_| after.any(|attr| attr.may_be_other_macro()))
            .map_or(Ok(()), Err)
    }
}
