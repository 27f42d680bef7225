//! `use` items.

use std::rc::Rc;

use proc_macro2::Ident;

use super::resolve::PathStart;
use super::*;
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::items::Item;

/// One leaf of a `use` tree.
pub(super) struct Import {
    pub scope: Scope,
    pub start: PathStart,
    pub path: Vec<Ident>,
    pub visibility: Visibility,
    /// Whether it is `path::{self}`, which imports no value or macro.
    pub types_only: bool,
    /// What a glob's path refers to, once that is settled.
    pub source: std::cell::OnceCell<Res>,
}

impl Collector<'_> {
    pub(super) fn imports(&self, item: &Item) {
        if let Ok(parsed) = syn::parse2::<syn::ItemUse>(item.tokens()) {
            self.use_tree(
                &parsed.tree,
                &parsed,
                Vec::new(),
                self.visibility(item.visibility),
            );
        }
    }

    fn use_tree(
        &self,
        tree: &syn::UseTree,
        item: &syn::ItemUse,
        mut path: Vec<Ident>,
        visibility: Visibility,
    ) {
        let import = |path: Vec<Ident>, types_only| {
            let start = match path.first().map(|first| self.map.absolute_start(first)) {
                Some(PathStart::Extern) if item.leading_colon.is_none() => PathStart::Scope,
                start => start.unwrap_or(PathStart::Root),
            };
            Rc::new(Import {
                scope: self.context.scope.clone(),
                start,
                path,
                visibility,
                types_only,
                source: Default::default(),
            })
        };
        let (last, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.clone());
                return self.use_tree(&step.tree, item, path, visibility);
            }
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.use_tree(tree, item, path.clone(), visibility));
            }
            syn::UseTree::Glob(_) => {
                return self.module().globs.borrow_mut().push(import(path, true));
            }
            syn::UseTree::Name(leaf) => (&leaf.ident, None),
            syn::UseTree::Rename(leaf) => (&leaf.ident, Some(&leaf.rename)),
        };
        let types_only = last == "self" && !path.is_empty();
        if !types_only {
            path.push(last.clone());
        }
        if let Some(name) = alias.or(path.last()).map(name_of) {
            self.module()
                .imports
                .borrow_mut()
                .entry(name)
                .or_default()
                .push(import(path, types_only));
        }
    }
}
