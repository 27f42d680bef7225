//! Expands attribute macros and procedural derives, in the order that `rustc_expand::expand` does.
//!
//! An item's attributes are taken from first to last. A derive sees the item and leaves it in
//! place. An attribute macro replaces the item, and receives it with the attributes that have not
//! run yet:
//!
//! ```text
//! #[derive(A)] #[wrap] #[derive(B)] struct S;
//! ```
//!
//! Here `A` runs first, on the original struct. `wrap` then receives `#[derive(B)] struct S;`, and
//! its output is collected like any other item, so `B` runs only if `wrap` keeps it.

use proc_macro2::Group;

use super::invocations::Attempt;
use super::proc_macros::{ProcMacroCall, cannot_expand};
use super::*;
use crate::MacroKind;
use crate::front::syntax::attrs::RawAttr;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::items::{Item, ItemKind};
use crate::front::syntax::tokens::split_commas;

/// The resolution of the path of an attribute or a derive.
#[derive(Clone, Copy)]
pub(super) enum AttrRes {
    BuiltIn(Name),
    Macro(DefId),
    /// The definition is unavailable, and may be a macro.
    Unavailable(DeferredError),
    Missing,
}

/// A derive, and the index of the attribute that lists it.
struct Derive {
    at: usize,
    path: syn::Path,
    target: AttrRes,
}

/// An item's attributes, resolved up to the first attribute macro.
pub(super) struct ResolvedAttrs {
    attrs: Vec<RawAttr>,
    derives: Vec<Derive>,
    /// The index of `#[kernel]`.
    kernel: Option<usize>,
    /// The index, path and definition of the first attribute macro.
    attr_macro: Option<(usize, syn::Path, Result<DefId, DeferredError>)>,
}

/// What the macros that have already run on an item imply for the items in their output.
#[derive(Clone, Default)]
pub(super) struct AttrHistory {
    /// Whether a derive has run, so that its helper attributes may remain.
    has_helpers: bool,
    /// The name of a function that had `#[kernel]`, and the body that `#[kernel]` saw.
    kernel: Option<(Name, Group)>,
}

impl DefMap {
    /// Resolves the path of an attribute or a derive. A `macro_rules!` cannot shadow those.
    pub(super) fn resolve_attribute(&self, scope: &Scope, path: &syn::Path) -> AttrRes {
        let scope = &scope.without_macros();
        let name = expand::last_name(path);
        match self.resolve_path(scope, path, Namespace::Macro) {
            Some(Res::Def(def)) if self.macro_kind(def) != MacroKind::Call => AttrRes::Macro(def),
            Some(Res::Unavailable(Unavailable::Std, name)) => AttrRes::BuiltIn(name),
            Some(Res::Unavailable(why, name)) => AttrRes::Unavailable(why.error(name)),
            _ if is_built_in_macro(name) => AttrRes::BuiltIn(name),
            _ => AttrRes::Missing,
        }
    }

    /// Resolves the attributes of `item`. Returns `None` if the attempt may be retried and a path
    /// is still undetermined.
    pub(super) fn resolve_attributes(
        &self,
        item: &Item,
        scope: &Scope,
        attr_history: &AttrHistory,
        attempt: Attempt,
    ) -> Option<ResolvedAttrs> {
        let attrs = self.cfg(scope.module).raw_attrs(&item.raw_attrs);
        let (mut derives, mut kernel, mut attr_macro) = (Vec::<Derive>::new(), None, None);
        let resolve = |path: &syn::Path, may_be_helper: bool| {
            let target = self.resolve_attribute(scope, path);
            let waits = attempt == Attempt::MayRetry
                && (matches!(target, AttrRes::Missing) && !may_be_helper
                    || self.is_undetermined(&scope.without_macros(), path));
            (!waits).then_some(target)
        };
        for (at, written) in attrs.iter().enumerate() {
            let Some(attr) = &written.attr else { continue };
            if attr.is("derive") {
                for path in split_commas(attr.args.clone()) {
                    let Ok(path) = syn::parse2(path) else {
                        continue;
                    };
                    let target = resolve(&path, false)?;
                    derives.push(Derive { at, path, target });
                }
            }
            let Some(Ok(path)) = attr.macro_path.clone().map(syn::parse2::<syn::Path>) else {
                continue;
            };
            let is_lone = path.get_ident().is_some();
            let may_be_helper = is_lone && (item.attrs.has("derive") || attr_history.has_helpers);
            let mut owners = (derives.iter().map(|derive| derive.target))
                .filter(|target| is_lone && !matches!(target, AttrRes::BuiltIn(_)));
            let def = match resolve(&path, may_be_helper)? {
                AttrRes::BuiltIn(name) => {
                    kernel = kernel.or((name == "kernel").then_some(at));
                    continue;
                }
                AttrRes::Missing if may_be_helper => continue,
                AttrRes::Unavailable(_) if owners.next().is_some() => continue,
                AttrRes::Missing => Err(DeferredError::invalid("it cannot be found")),
                AttrRes::Unavailable(error) => Err(error),
                AttrRes::Macro(def) if self.macro_kind(def) == MacroKind::Derive => continue,
                // A derive's helper attribute shadows a macro of the same name.
                AttrRes::Macro(def) => match self.any_has_helper(owners, attr.name) {
                    Ok(true) => continue,
                    is_helper => is_helper.map(|_| def),
                },
            };
            let def = def.map_err(|cause| cannot_expand(attr.name, MacroKind::Attribute, cause));
            attr_macro = Some((at, path, def));
            break;
        }
        Some(ResolvedAttrs {
            attrs,
            derives,
            kernel,
            attr_macro,
        })
    }

    fn any_has_helper(
        &self,
        mut derives: impl Iterator<Item = AttrRes>,
        name: Name,
    ) -> Result<bool, DeferredError> {
        derives.try_fold(false, |found, derive| match derive {
            _ if found => Ok(true),
            AttrRes::Macro(def) => self.has_helper(def, name),
            AttrRes::Unavailable(error) => Err(error),
            _ => Ok(false),
        })
    }

    /// Runs the first attribute macro of `item`, if it has one.
    pub(super) fn expand_attr_macro(
        &self,
        item: &Item,
        resolved: &ResolvedAttrs,
        scope: &Scope,
        budget: &Budget,
    ) -> Option<Result<Expansion, DeferredError>> {
        let (at, path, def) = resolved.attr_macro.as_ref()?;
        let written = &resolved.attrs[*at];
        let used = ProcMacroCall {
            path,
            span: written.span,
            input: item.with_attrs(&resolved.attrs_after_running(*at)),
            arguments: written.attr.as_ref().map(|attr| attr.args.clone()),
        };
        Some(def.and_then(|def| self.run_macro(def, used, scope, budget)))
    }
}

impl ResolvedAttrs {
    /// The attributes that rustc leaves on the item when it runs the one at `index`.
    fn attrs_after_running(&self, index: usize) -> Vec<&RawAttr> {
        let has_run = |at: usize, written: &RawAttr| {
            at == index || at < index && (written.is("derive") || Some(at) == self.kernel)
        };
        let attrs = self.attrs.iter().enumerate();
        let left = attrs.filter(|&(at, written)| !has_run(at, written) && !written.is("cfg"));
        left.map(|(_, written)| written).collect()
    }
}

impl DefCollector<'_> {
    fn resolve_attributes(&self, item: &Item, attempt: Attempt) -> Option<ResolvedAttrs> {
        let context = &self.context;
        (self.map).resolve_attributes(item, &context.scope, &context.attr_history, attempt)
    }

    /// Adds an item, or the output of its attribute macro. Returns `None` if that must be retried.
    pub(super) fn attributes(
        &mut self,
        item: &Item,
        site: DefinitionSite,
        attempt: Attempt,
    ) -> Option<()> {
        let resolved = self.resolve_attributes(item, attempt)?;
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        match self.map.expand_attr_macro(item, &resolved, scope, budget) {
            None => self.plain_item(item, site),
            Some(Err(error)) => {
                self.leave_unexpanded(error, item.span, None);
                self.context.attr_macro_error = Some(error);
                self.plain_item(item, site);
            }
            Some(Ok((tokens, budget))) => {
                self.run_derives(item, &resolved);
                let built_in = resolved.derives.iter().filter_map(|d| match d.target {
                    AttrRes::BuiltIn(name) => Some((d.at, name, d.path.segments[0].ident.span())),
                    _ => None,
                });
                self.derive_now(item, &Vec::from_iter(built_in));
                let attr_history = &mut self.context.attr_history;
                attr_history.has_helpers |= !resolved.derives.is_empty();
                if resolved.kernel.is_some() {
                    attr_history.kernel = item.name.zip(item.body.clone());
                }
                self.context.budget = budget;
                self.collect(tokens, site);
            }
        }
        Some(())
    }

    /// The body that `#[kernel]` saw, if `item` is a kernel that a later attribute macro has
    /// rewritten.
    pub(super) fn body_under_kernel(&self, item: &Item) -> Option<Group> {
        let (name, body) = self.context.attr_history.kernel.as_ref()?;
        let is_it = item.kind == ItemKind::Fn && item.name == Some(*name);
        is_it.then(|| body.clone())
    }

    /// Adds the output of a type's procedural derives. Returns `None` if that must be retried.
    pub(super) fn derives(&mut self, item: &Item, attempt: Attempt) -> Option<()> {
        let resolved = self.resolve_attributes(item, attempt)?;
        self.run_derives(item, &resolved);
        Some(())
    }

    fn run_derives(&mut self, item: &Item, resolved: &ResolvedAttrs) {
        let map = self.map;
        for Derive { at, path, target } in &resolved.derives {
            let failure = |cause| cannot_expand(expand::last_name(path), MacroKind::Derive, cause);
            let expansion = match *target {
                AttrRes::BuiltIn(_) => continue,
                AttrRes::Missing => Err(failure(DeferredError::invalid("it cannot be found"))),
                AttrRes::Unavailable(cause) => Err(failure(cause)),
                AttrRes::Macro(def) => {
                    let (scope, budget) = (&self.context.scope, &self.context.budget);
                    let input = item.with_attrs(&resolved.attrs_after_running(*at));
                    let used = ProcMacroCall {
                        path,
                        span: path.segments[0].ident.span(),
                        input: map.cfg(scope.module).derive_input(input),
                        arguments: None,
                    };
                    map.run_macro(def, used, scope, budget)
                }
            };
            match expansion {
                Ok((tokens, budget)) => {
                    let mut collector = DefCollector::resume(map, self.context.clone());
                    collector.context.budget = budget;
                    collector.collect(tokens, DefinitionSite::default());
                }
                Err(error) => self.leave_unexpanded(error, path.segments[0].ident.span(), None),
            }
        }
    }
}
