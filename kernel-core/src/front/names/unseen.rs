//! Names that may come from a macro that cannot be expanded, or from a glob that cannot be listed.

use proc_macro2::Span;

use super::resolve::Search;
use super::*;
use crate::MissingItem;
use crate::front::syntax::hygiene::{cannot_be_raw, name_of};
use crate::front::syntax::tokens::{any_ident, as_name};

/// Words that the name of a new item follows.
const DEFINERS: &[&str] = &[
    "const", "enum", "fn", "mod", "mut", "ref", "static", "struct", "trait", "type", "union",
];

/// A macro among a module's items whose output cannot be seen.
pub(super) struct Unexpanded {
    pub error: DeferredError,
    /// For a call, the names that its input suggests it defines.
    pub likely: Option<FxHashSet<Name>>,
}

impl Unexpanded {
    /// What `name` is if this macro may define it.
    pub(super) fn ambiguity(&self, name: Name) -> Res {
        let cause = &self.error.0.message;
        doubtful(name, format!("a macro might define `{name}`, and {cause}"))
    }
}

pub(super) fn maybe_shadowed(name: Name, by: String) -> Res {
    let message =
        format!("`{name}` might be defined by {by}, which the kernel compiler cannot see into");
    doubtful(name, message)
}

fn doubtful(name: Name, message: String) -> Res {
    let help = format!("name the `{name}` that you mean in a `use`, or by its full path");
    Res::Unavailable(
        Unavailable::Error(DeferredError::device(message, help)),
        name,
    )
}

impl Collector<'_> {
    /// Notes that the output of a call, or else of an attribute or derive, cannot be seen.
    pub(super) fn leave_unexpanded(&self, error: DeferredError, span: Span, call: Option<&Call>) {
        let likely = call.map(|call| {
            let (mut defined, mut mentioned) = (FxHashSet::default(), FxHashSet::default());
            any_ident(call.input.clone(), &mut |ident, next| {
                let name = name_of(ident);
                defined.extend(as_name(next).filter(|_| DEFINERS.contains(&name.as_str())));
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
        let unexpanded = Unexpanded { error, likely };
        self.module().unexpanded.borrow_mut().push(unexpanded);
    }
}

impl Search<'_> {
    /// The source of a glob in `module` whose names cannot be listed.
    pub(super) fn foreign_glob(&mut self, module: DefId) -> Option<(Unavailable, Name)> {
        self.map.read_scope(module);
        let globs = self.map.module(module).globs.borrow().clone();
        globs.iter().find_map(|glob| match self.glob_source(glob)? {
            Res::Unavailable(why, name) => Some((why, name)),
            Res::Def(_) => None,
        })
    }

    /// What a name that `module` lacks in some namespace may still be.
    pub(super) fn missing(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Res> {
        if self
            .map
            .krate(self.map.def(module).krate)
            .macros
            .get()
            .is_some()
        {
            let unlisted =
                (namespace == Namespace::Macro).then(|| self.map.list_macros(module, name));
            return Some(unlisted??.0);
        }
        let namespaces = [Namespace::Type, Namespace::Value, Namespace::Macro];
        if namespaces
            .into_iter()
            .any(|namespace| self.binding(module, name, namespace).is_some())
        {
            return None;
        }
        if let Some(real) = self.map.real_module(module) {
            return Some(self.binding(real, name, namespace)?.0);
        }
        if self.map.def(module).krate.is_library() {
            return Some(Res::Unavailable(Unavailable::Std, name));
        }
        self.unavailable_source(module, name)
    }

    /// A glob or macro in `module` that a name which is nowhere else may come from.
    fn unavailable_source(&mut self, module: DefId, name: Name) -> Option<Res> {
        if let Some((why, _)) = self.foreign_glob(module) {
            return Some(why.child(name));
        }
        if self.may_be_intrinsic(module, name) {
            return Some(Res::Unavailable(Unavailable::Std, name));
        }
        let namespaces = [Namespace::Type, Namespace::Value];
        if let Some(res) =
            (namespaces.into_iter()).find_map(|ns| self.only_in_std(module, name, ns))
        {
            return Some(res);
        }
        let unexpanded = self.map.module(module).unexpanded.borrow();
        Some(Res::Unavailable(
            Unavailable::Error(unexpanded.first()?.error),
            name,
        ))
    }
}

impl DefMap {
    /// Where a name that is not in scope in `module` might still come from.
    pub fn unavailable_source(&self, module: DefId, name: Name) -> Option<Res> {
        (self.scopes(module)).find_map(|scope| Search::new(self).unavailable_source(scope, name))
    }

    /// A full path by which the local crate's `module` may name the type, trait or module `def`.
    pub fn path_from(&self, module: DefId, def: DefId) -> Option<String> {
        let item = self.def(def);
        if item.krate.is_library() {
            return Some(self.std_path(def)?.as_str().replacen("std", "core", 1));
        }
        if def == self.krate(item.krate).root {
            let is_2015 = self.edition(module) == Edition::E2015;
            return match self.extern_names.borrow().get(&item.krate) {
                Some(name) if is_2015 => Some(format!("r#{name}")),
                Some(name) => Some(format!("::r#{name}")),
                None => (item.krate == CrateId::LOCAL).then(|| "crate".to_owned()),
            };
        }
        // An item of a private module is mostly exported again by one around it.
        let exports = |outer: DefId| {
            let (res, visibility) = Search::new(self).binding(outer, item.name, Namespace::Type)?;
            let is_it = matches!(res, Res::Def(found) if found == def);
            (is_it && self.is_visible(visibility, module)).then_some(())?;
            Some(format!(
                "{}::r#{}",
                self.path_from(module, outer)?,
                item.name
            ))
        };
        let is_block = item.as_module().is_some_and(|module| module.is_block);
        (self.ancestors(item.scope.module).filter(|_| !is_block)).find_map(exports)
    }

    /// Notes that a lookup from `module` relies on no unexpanded macro there defining `name`.
    pub(super) fn assume_absent(
        &self,
        module: DefId,
        name: Name,
        namespace: Namespace,
        is_found: bool,
    ) {
        let named = self.named_module(module);
        let Some(error) = self
            .module(named)
            .unexpanded
            .borrow()
            .first()
            .map(|first| first.error)
        else {
            return;
        };
        let has_it = |scope| Search::new(self).binding(scope, name, namespace).is_some();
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
