//! Handles the names that a macro which cannot be expanded might define. rustc has no such macros.
//!
//! A name that the macro's input suggests it defines resolves to an error. So does a user's name
//! from a glob, which the output could shadow. Any other lookup that passes the module assumes that
//! the macro does not define the name, and `front::assumptions` has rustc confirm that.

use proc_macro2::Span;

use super::*;
use crate::MissingItem;
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::keywords::cannot_be_raw;
use crate::front::syntax::tokens::{any_ident, as_name};

/// The keywords that the name of a new item may follow.
const ITEM_KEYWORDS: &[&str] = &[
    "const", "enum", "fn", "mod", "mut", "ref", "static", "struct", "trait", "type", "union",
];

/// A name that a module is assumed to lack, with the error of an unexpanded macro there.
pub type AssumedName = (DefId, MissingItem, DeferredError);

/// An invocation among a module's items that could not be expanded.
pub(super) struct UnexpandedMacro {
    pub error: DeferredError,
    /// For a function-like macro, the names that its input suggests it defines.
    pub likely_names: Option<FxHashSet<Name>>,
}

impl UnexpandedMacro {
    /// The error resolution for a `name` that this macro may define.
    pub(super) fn ambiguity(&self, name: Name) -> Res {
        let cause = &self.error.0.message;
        ambiguous_res(name, format!("a macro might define `{name}`, and {cause}"))
    }
}

pub(super) fn maybe_shadowed(name: Name, by: String) -> Res {
    let message =
        format!("`{name}` might be defined by {by}, which the kernel compiler cannot see into");
    ambiguous_res(name, message)
}

fn ambiguous_res(name: Name, message: String) -> Res {
    let help = format!("name the `{name}` that you mean in a `use`, or by its full path");
    Res::Unavailable(
        Unavailable::Error(DeferredError::device(message, help)),
        name,
    )
}

impl DefCollector<'_> {
    /// Records that an invocation could not be expanded. `call` is `None` for an attribute or a
    /// derive.
    pub(super) fn leave_unexpanded(
        &self,
        error: DeferredError,
        span: Span,
        call: Option<&MacroCall>,
    ) {
        let likely_names = call.map(|call| {
            let (mut defined, mut mentioned) = (FxHashSet::default(), FxHashSet::default());
            any_ident(call.input.clone(), &mut |ident, next| {
                let name = name_of(ident);
                defined.extend(as_name(next).filter(|_| ITEM_KEYWORDS.contains(&name.as_str())));
                mentioned.insert(name);
                false
            });
            if defined.is_empty() {
                mentioned
            } else {
                defined
            }
        });
        self.map.note_unexpanded(&self.context.scope, span, error);
        let unexpanded = UnexpandedMacro {
            error,
            likely_names,
        };
        self.module().unexpanded.borrow_mut().push(unexpanded);
    }
}

impl DefMap {
    /// The names that modules have been assumed to lack so far, oldest first.
    pub fn assumed_names(&self) -> Vec<AssumedName> {
        self.assumed_names.borrow().clone()
    }

    /// Records that a lookup from `module` is right only if no unexpanded macro there defines
    /// `name`.
    pub(super) fn assume_undefined(
        &self,
        module: DefId,
        name: Name,
        namespace: Namespace,
        is_found: bool,
    ) {
        let named = self.named_module(module);
        let unexpanded = &self.module(named).unexpanded;
        let Some(error) = unexpanded.borrow().first().map(|first| first.error) else {
            return;
        };
        let has_it = |scope| {
            Resolver::new(self)
                .binding(scope, name, namespace)
                .is_some()
        };
        if !cannot_be_raw(name) && !self.scopes(module).any(has_it) {
            let missing = match namespace {
                Namespace::Type => MissingItem::Type,
                _ if is_found => MissingItem::Value,
                _ => MissingItem::Constant,
            };
            let assumed = (named, missing(name.to_string()), error);
            if !self.assumed_names.borrow().contains(&assumed) {
                self.assumed_names.borrow_mut().push(assumed);
            }
        }
    }
}
