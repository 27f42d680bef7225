//! Finding a job's function in the crate's own source.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::intern::{DeferredError, Name};
use super::names::{CrateId, DefId, DefKind};
use super::program::Program;
use super::syntax::attrs::Attr;
use super::syntax::hygiene::name_of;
use super::syntax::tokens::fingerprint;
use crate::{Job, KernelItem, Origin};

fn fingerprint_of(tokens: TokenStream) -> String {
    let mut text = String::new();
    fingerprint(tokens, &mut text);
    text
}

fn lost(name: Name, why: &str) -> DeferredError {
    DeferredError::device(
        format!("the kernel compiler cannot find `{name}` in the crate's source{why}"),
        "write a kernel as a free function, outside `vec!` and any macro that the compiler cannot expand",
    )
}

impl Program {
    /// The job's function; and, if it is one of several alike, what rustc must confirm of it.
    pub(super) fn find_kernel(&self, job: &Job) -> Result<(DefId, Option<Origin>), DeferredError> {
        let (mut found, mut turn) = (self.candidates(&job.kernel)?, None);
        if self.is_site(found[0]) {
            // Its turn is among all that are alike, wherever they stand. If one of those is hidden, as
            // in a `vec!`, the last finds none left, and so no build takes another's code for it.
            let anywhere = KernelItem {
                position: None,
                ..job.kernel.clone()
            };
            let all = self.candidates(&anywhere)?;
            let given = job.generic_args.first().and_then(|turn| turn.parse().ok());
            let hidden = || lost(self.def(all[0]).name, ", or one that reads the same");
            turn = Some(given.filter(|&turn| turn < all.len()).ok_or_else(hidden)?);
            if found.len() > 1 {
                found = all;
            }
        }
        let (def, origin) = match found[..] {
            [def] => (def, None),
            _ => self
                .next_twin(found, job, turn)
                .map(|(def, origin)| (def, Some(origin)))?,
        };
        self.confirm_attributes(def)?;
        Ok((def, origin))
    }

    /// Reads the code and expands the macros whose text has a function called `name`.
    fn read_functions(&self, name: Name) {
        self.read_everywhere(name);
        while self.queue_holders_of(name) {
            self.read_bodies();
            self.read_everywhere(name);
        }
    }

    /// The functions that the item could be: at least one.
    fn candidates(&self, item: &KernelItem) -> Result<Vec<DefId>, DeferredError> {
        let ident = syn::parse2(self.lex_option(&format!("r#{}", item.name))?);
        let name = ident.map_or(Name::new(&item.name), |ident| name_of(&ident));
        // A name that a macro's own text gives has no position here, as it takes the call's.
        let is_there = |&def: &DefId| {
            item.position.as_ref().is_some_and(|wanted| {
                let own = self.position(self.def(def).pos);
                (own.line, own.column) == (wanted.line, wanted.column)
                    && Path::new(&own.file) == Path::new(&wanted.file)
            })
        };
        self.read_functions(name);
        if !(self.functions_called(name)).is_some_and(|found| found.iter().any(is_there)) {
            self.read_whole_crate(CrateId::LOCAL);
            self.read_functions(name);
        }
        let Some(mut found) = self.functions_called(name) else {
            return Err(self
                .errors
                .borrow()
                .first()
                .copied()
                .unwrap_or_else(|| lost(name, "")));
        };
        if let Some(text) = &item.body {
            let wanted = fingerprint_of(self.lex_option(text)?);
            let originals = self.bodies_under_kernel.borrow();
            found.retain(|def| match &self.def(*def).kind {
                DefKind::Fn {
                    body: Some(body), ..
                } => fingerprint_of(originals.get(def).unwrap_or(body).to_token_stream()) == wanted,
                _ => false,
            });
        }
        let tests: [&dyn Fn(&DefId) -> bool; 2] =
            [&is_there, &|&def| self.def(def).attrs.has("kernel")];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        if found.is_empty() {
            Err(lost(name, " with the body that rustc gave it"))
        } else {
            Ok(found)
        }
    }

    /// Picks among kernels that one macro made alike. rustc expands them in the order of the text,
    /// which nothing promises, so the stub checks the choice. Without a `turn`, it counts the requests.
    fn next_twin(
        &self,
        mut twins: Vec<DefId>,
        job: &Job,
        turn: Option<usize>,
    ) -> Result<(DefId, Origin), DeferredError> {
        let place = |def: DefId| {
            let modules = self
                .ancestors(self.def(def).scope.module)
                .collect::<Vec<_>>();
            let outer = modules.into_iter().rev().skip(1).chain([def]);
            outer
                .map(|def| {
                    (
                        self.position(self.def(def).pos).line,
                        self.position(self.def(def).pos).column,
                        def,
                    )
                })
                .collect::<Vec<_>>()
        };
        twins.sort_by_cached_key(|&def| place(def));
        let module = |def: DefId| {
            let named = self
                .ancestors(self.def(def).scope.module)
                .filter(|&m| self.def(m).as_module().is_some_and(|m| !m.is_block));
            let mut names: Vec<_> = named.map(|module| self.def(module).name.as_str()).collect();
            names.reverse();
            names.join("::")
        };
        let mut requests = self.caches.twin_requests.borrow_mut();
        let count = requests
            .entry((twins[0], job.generic_args.clone()))
            .or_default();
        let def = twins[turn.unwrap_or(*count) % twins.len()];
        *count += 1;
        let line = |def: DefId| self.position(self.def(def).pos).line;
        let neighbours: Vec<_> = twins
            .iter()
            .filter(|&&other| other != def && module(other) == module(def))
            .collect();
        if job.kernel.position.is_none()
            || neighbours.iter().any(|&&other| line(other) == line(def))
        {
            let message = format!(
                "several functions called `{}` are alike, and cannot be told apart",
                job.kernel.name
            );
            return Err(DeferredError::device(message, "give each its own name"));
        }
        Ok((
            def,
            Origin {
                module: module(def),
                line: (!neighbours.is_empty()).then(|| line(def)),
            },
        ))
    }

    /// Refuses a kernel that another attribute macro may change after ours has run.
    fn confirm_attributes(&self, def: DefId) -> Result<(), DeferredError> {
        let item = self.def(def);
        // If ours has been renamed, it is the first that is not built in.
        let is_ours =
            |attr: &&Attr| attr.name == "kernel" || !item.attrs.has("kernel") && attr.is_foreign();
        let mut after = item
            .attrs
            .0
            .iter()
            .skip_while(|attr| !is_ours(attr))
            .skip(1);
        item.attr_macro_error
            .filter(|_| after.any(|attr| attr.is_foreign()))
            .map_or(Ok(()), Err)
    }
}
