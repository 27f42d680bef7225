//! Attribute macros and procedural derives.
//!
//! rustc takes an item's attributes in order. A derive sees the item and leaves it in place. An attribute
//! macro replaces it, and is handed the attributes that are left. Each is gone once it has run.

use proc_macro2::{Group, TokenStream};

use super::pending::Attempt;
use super::procedural::{Use, cannot_expand};
use super::*;
use crate::MacroKind;
use crate::front::syntax::attrs::WrittenAttr;
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::{Item, ItemKind};
use crate::front::syntax::tokens::split_commas;

/// What the path of an attribute or derive refers to.
#[derive(Clone, Copy)]
pub(super) enum Target {
    BuiltIn(Name),
    Macro(DefId),
    /// Something out of sight, which may be a macro.
    Unseen(DeferredError),
    Missing,
}

/// A derive, and the index of the attribute that lists it.
struct Derive {
    at: usize,
    path: syn::Path,
    target: Target,
}

/// An item's attributes, resolved as far as the first that is a macro.
pub(super) struct Resolution {
    attrs: Vec<WrittenAttr>,
    derives: Vec<Derive>,
    /// The index of `#[kernel]`.
    kernel: Option<usize>,
    /// The index and path of that macro.
    rewriter: Option<(usize, syn::Path, Result<DefId, DeferredError>)>,
}

/// What the macros that have run on an item tell of their output.
#[derive(Clone, Default)]
pub(super) struct Rewriting {
    /// Whether a derive has run, whose helper attributes may be left.
    has_helpers: bool,
    /// The name of the function, and the body that it had under `#[kernel]`.
    kernel: Option<(Name, Group)>,
}

impl DefMap {
    /// What `path` names as an attribute or derive. No `macro_rules!` hides those.
    pub(super) fn attribute_target(&self, scope: &Scope, path: &syn::Path) -> Target {
        let scope = &scope.without_macros();
        let name = expand::last_name(path);
        match self.resolve_path(scope, path, Namespace::Macro) {
            Some(Res::Def(def)) if self.macro_kind(def) != MacroKind::Call => Target::Macro(def),
            Some(Res::Unavailable(Unavailable::Std, name)) => Target::BuiltIn(name),
            Some(Res::Unavailable(why, name)) => Target::Unseen(why.error(name)),
            _ if is_built_in_macro(name) => Target::BuiltIn(name),
            _ => Target::Missing,
        }
    }

    /// `None` if an expansion may yet change what a path refers to.
    pub(super) fn resolve_attributes(
        &self,
        item: &Item,
        scope: &Scope,
        rewriting: &Rewriting,
        attempt: Attempt,
    ) -> Option<Resolution> {
        let attrs = self.cfg(scope.module).written_attrs(&item.written_attrs);
        let (mut derives, mut kernel, mut rewriter) = (Vec::<Derive>::new(), None, None);
        let resolve = |path: &syn::Path, may_be_helper: bool| {
            let target = self.attribute_target(scope, path);
            let waits = attempt == Attempt::Early
                && (matches!(target, Target::Missing) && !may_be_helper
                    || self.is_undetermined(&scope.without_macros(), path));
            (!waits).then_some(target)
        };
        for (at, written) in attrs.iter().enumerate() {
            let Some(attr) = &written.attr else { continue };
            if attr.name == "derive" && attr.macro_path.is_none() {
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
            let may_be_helper = is_lone && (item.attrs.has("derive") || rewriting.has_helpers);
            let mut owners = (derives.iter().map(|derive| derive.target))
                .filter(|target| is_lone && !matches!(target, Target::BuiltIn(_)));
            let def = match resolve(&path, may_be_helper)? {
                Target::BuiltIn(name) => {
                    kernel = kernel.or((name == "kernel").then_some(at));
                    continue;
                }
                Target::Missing if may_be_helper => continue,
                Target::Unseen(_) if owners.next().is_some() => continue,
                Target::Missing => Err(DeferredError::invalid("it cannot be found")),
                Target::Unseen(error) => Err(error),
                Target::Macro(def) if self.macro_kind(def) == MacroKind::Derive => continue,
                // A helper hides a macro of its name.
                Target::Macro(def) => match self.any_has_helper(owners, attr.name) {
                    Ok(true) => continue,
                    is_helper => is_helper.map(|_| def),
                },
            };
            let def = def.map_err(|cause| cannot_expand(attr.name, MacroKind::Attribute, cause));
            rewriter = Some((at, path, def));
            break;
        }
        Some(Resolution {
            attrs,
            derives,
            kernel,
            rewriter,
        })
    }

    fn any_has_helper(
        &self,
        mut derives: impl Iterator<Item = Target>,
        name: Name,
    ) -> Result<bool, DeferredError> {
        derives.try_fold(false, |found, derive| match derive {
            _ if found => Ok(true),
            Target::Macro(def) => self.has_helper(def, name),
            Target::Unseen(error) => Err(error),
            _ => Ok(false),
        })
    }

    /// What the first attribute macro of `item` makes of it, if it has one.
    pub(super) fn rewrite(
        &self,
        item: &Item,
        resolution: &Resolution,
        scope: &Scope,
        budget: &Budget,
    ) -> Option<Result<(TokenStream, Budget), DeferredError>> {
        let (at, path, def) = resolution.rewriter.as_ref()?;
        let written = &resolution.attrs[*at];
        let used = Use {
            path,
            span: written.span,
            input: item.with_attrs(&resolution.attrs_after_running(*at)),
            arguments: written.attr.as_ref().map(|attr| attr.args.clone()),
        };
        Some(def.and_then(|def| self.run_macro(def, used, scope, budget)))
    }
}

impl Resolution {
    /// The attributes that are left when the one at `index` has begun to run.
    fn attrs_after_running(&self, index: usize) -> Vec<&WrittenAttr> {
        let has_run = |at: usize, written: &WrittenAttr| {
            at == index || at < index && (written.is("derive") || Some(at) == self.kernel)
        };
        let attrs = self.attrs.iter().enumerate();
        let left = attrs.filter(|&(at, written)| !has_run(at, written) && !written.is("cfg"));
        left.map(|(_, written)| written).collect()
    }
}

impl Collector<'_> {
    fn resolve_attributes(&self, item: &Item, attempt: Attempt) -> Option<Resolution> {
        let context = &self.context;
        (self.map).resolve_attributes(item, &context.scope, &context.rewriting, attempt)
    }

    /// Adds an item, or what its attribute macro makes of it.
    pub(super) fn attributes(
        &mut self,
        item: &Item,
        site: DefinitionSite,
        attempt: Attempt,
    ) -> Option<()> {
        let resolution = self.resolve_attributes(item, attempt)?;
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        match self.map.rewrite(item, &resolution, scope, budget) {
            None => self.plain_item(item, site),
            Some(Err(error)) => {
                self.leave_unexpanded(error, item.span, None);
                self.context.attr_macro_error = Some(error);
                self.plain_item(item, site);
            }
            Some(Ok((tokens, budget))) => {
                self.run_derives(item, &resolution);
                let built_in = resolution.derives.iter().filter_map(|d| match d.target {
                    Target::BuiltIn(name) => Some((d.at, name, d.path.segments[0].ident.span())),
                    _ => None,
                });
                self.derive_now(item, &Vec::from_iter(built_in));
                let rewriting = &mut self.context.rewriting;
                rewriting.has_helpers |= !resolution.derives.is_empty();
                if resolution.kernel.is_some() {
                    rewriting.kernel = item.name.as_ref().map(name_of).zip(item.body.clone());
                }
                self.context.budget = budget;
                self.collect(tokens, site);
            }
        }
        Some(())
    }

    /// The body that the function `item` had under `#[kernel]`, if a macro has run on it since.
    pub(super) fn body_under_kernel(&self, item: &Item) -> Option<Group> {
        let (name, body) = self.context.rewriting.kernel.as_ref()?;
        let is_it = item.kind == ItemKind::Fn && item.name.as_ref().map(name_of) == Some(*name);
        is_it.then(|| body.clone())
    }

    /// Adds what the procedural derives of a type make.
    pub(super) fn derives(&mut self, item: &Item, attempt: Attempt) -> Option<()> {
        let resolution = self.resolve_attributes(item, attempt)?;
        self.run_derives(item, &resolution);
        Some(())
    }

    fn run_derives(&mut self, item: &Item, resolution: &Resolution) {
        let map = self.map;
        for Derive { at, path, target } in &resolution.derives {
            let unseen = |cause| cannot_expand(expand::last_name(path), MacroKind::Derive, cause);
            let expansion = match *target {
                Target::BuiltIn(_) => continue,
                Target::Missing => Err(unseen(DeferredError::invalid("it cannot be found"))),
                Target::Unseen(cause) => Err(unseen(cause)),
                Target::Macro(def) => {
                    let (scope, budget) = (&self.context.scope, &self.context.budget);
                    let input = item.with_attrs(&resolution.attrs_after_running(*at));
                    let used = Use {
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
                    let mut collector = Collector::resume(map, self.context.clone());
                    collector.context.budget = budget;
                    collector.collect(tokens, DefinitionSite::default());
                }
                Err(error) => self.leave_unexpanded(error, path.segments[0].ident.span(), None),
            }
        }
    }
}
