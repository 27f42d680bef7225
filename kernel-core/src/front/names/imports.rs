//! `use` items.

use std::rc::Rc;

use proc_macro2::{Delimiter, Ident, TokenStream};
use quote::quote;

use super::resolve::PathStart;
use super::*;
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::items::Item;
use crate::front::syntax::tokens::{as_group, split_commas};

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
        let tree = item.head.iter().skip(1).cloned().collect();
        self.outer_tree(tree, self.visibility(item.visibility));
    }

    /// Takes apart `{::a, {::b}}`, as `syn` allows `::` only before a whole tree.
    fn outer_tree(&self, tree: TokenStream, visibility: Visibility) {
        if let [only] = &Vec::from_iter(tree.clone())[..]
            && let Some(list) = as_group(Some(only), Delimiter::Brace)
        {
            for tree in split_commas(list.stream()) {
                self.outer_tree(tree, visibility);
            }
        } else if let Ok(parsed) = syn::parse2::<syn::ItemUse>(quote!(use #tree;)) {
            self.use_tree(&parsed.tree, &parsed, Vec::new(), visibility);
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
            let is_2015 = |first: &Ident| self.map.files.edition(first.span()) == Edition::E2015;
            let start = match item.leading_colon {
                None if path.first().is_none_or(is_2015) => PathStart::Root,
                colons => self.map.path_start(colons),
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
