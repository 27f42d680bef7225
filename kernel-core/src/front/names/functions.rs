//! Indexes the free functions that must be found without a path: kernels and overlays.
//!
//! rustc needs no such index. `#[kernel]` is not told which module it is in, so `front::kernel`
//! looks its function up by name.

use proc_macro2::{Group, TokenStream};

use super::*;
use crate::front::syntax::tokens::{any_ident, as_name};

#[derive(Default)]
pub(super) struct FunctionIndex {
    /// The free functions of the local crate that are loaded.
    by_name: RefCell<FxHashMap<Name, Vec<DefId>>>,
    /// The bodies and modules of the local crate whose unexpanded text has a function of each name.
    holders: RefCell<FxHashMap<Name, Vec<DefId>>>,
    original_bodies: RefCell<FxHashMap<DefId, Group>>,
    overlays: RefCell<Vec<DefId>>,
}

impl DefMap {
    /// Records a free function. `original` is its body before any attribute macro after `#[kernel]`
    /// ran.
    pub(super) fn index_function(&self, id: DefId, original: Option<Group>) {
        let (def, index) = (self.def(id), &self.functions);
        (index.original_bodies.borrow_mut()).extend(original.map(|body| (id, body)));
        if def.attrs.has("overlay") {
            index.overlays.borrow_mut().push(id);
        }
        if def.krate == CrateId::LOCAL {
            let mut by_name = index.by_name.borrow_mut();
            by_name.entry(def.name).or_default().push(id);
        }
    }

    /// The loaded functions that have the `overlay` attribute.
    pub fn overlay_functions(&self) -> Vec<DefId> {
        self.functions.overlays.borrow().clone()
    }

    /// The body of a function as `#[kernel]` saw it, before any later attribute macro rewrote it.
    pub fn original_body(&self, def: DefId) -> Option<Group> {
        let DefKind::Fn { body, .. } = &self.def(def).kind else {
            return None;
        };
        let originals = self.functions.original_bodies.borrow();
        body.as_ref()
            .map(|body| originals.get(&def).unwrap_or(body).clone())
    }

    /// The loaded free functions of the local crate that have this name.
    pub fn functions_called(&self, name: Name) -> Option<Vec<DefId>> {
        self.functions.by_name.borrow().get(&name).cloned()
    }

    /// Records that `holder`, a body or a module with queued macros, may contain each function that
    /// is named in `tokens`.
    pub(super) fn note_functions(&self, holder: DefId, tokens: TokenStream) {
        if self.def(holder).krate != CrateId::LOCAL {
            return;
        }
        any_ident(tokens, &mut |word, next| {
            if word == "fn"
                && let Some(name) = as_name(next)
            {
                let mut holders = self.functions.holders.borrow_mut();
                holders.entry(name).or_default().push(holder);
            }
            false
        });
    }

    /// Queues every body and module that may contain a function called `name`, and returns whether
    /// there was any.
    pub fn queue_holders_of(&self, name: Name) -> bool {
        let holders = self.functions.holders.borrow_mut().remove(&name);
        (self.impl_queue.bodies.borrow_mut()).extend(holders.iter().flatten());
        holders.is_some()
    }
}
