//! Flattens `use` trees into single imports, as `rustc_resolve::build_reduced_graph` does.
//!
//! Nothing is resolved here. `resolve` resolves an import when a lookup reaches it.

use proc_macro2::{Delimiter, Ident, TokenStream};
use quote::quote;

use super::paths::PathStart;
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
    /// Whether it imports only from the type namespace, as `path::{self}` does.
    pub types_only: bool,
    /// For a glob, the resolution of its path, once that is final.
    pub source: OnceCell<Res>,
}

impl DefCollector<'_> {
    pub(super) fn imports(&self, item: &Item) {
        let tree = item.head.iter().skip(1).cloned().collect();
        self.outer_tree(tree, self.visibility(item.visibility));
    }

    /// Splits a tree such as `{::a, {::b}}` first, because `syn` allows `::` only before a whole
    /// tree.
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
                let add = |tree| self.use_tree(tree, item, path.clone(), visibility);
                return group.items.iter().for_each(add);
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
            let mut imports = self.module().imports.borrow_mut();
            let import = import(path, types_only);
            imports.entry(name).or_default().push(import);
        }
    }
}
