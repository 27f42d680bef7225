//! Finding impls by trait or by type.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Head, TypeLowerer};

#[derive(Default)]
pub struct ImplIndex {
    by_trait: FxHashMap<DefId, Rc<Vec<DefId>>>,
    inherent: FxHashMap<Head, Rc<Vec<DefId>>>,
}

impl Program {
    pub fn trait_impls(&self, def: DefId) -> Rc<Vec<DefId>> {
        self.index_impls();
        self.caches
            .impls
            .borrow()
            .by_trait
            .get(&def)
            .cloned()
            .unwrap_or_default()
    }

    pub fn inherent_impls(&self, head: Head) -> Rc<Vec<DefId>> {
        self.index_impls();
        self.caches
            .impls
            .borrow()
            .inherent
            .get(&head)
            .cloned()
            .unwrap_or_default()
    }

    /// Adds the impls that were found since the last call. Reading one may find more.
    fn index_impls(&self) {
        loop {
            self.read_bodies();
            let found = self.new_impls.take();
            if found.is_empty() {
                return;
            }
            // The copies that the library's `#[each]` makes follow one another, and share a path.
            let mut last: Option<(&syn::Path, Option<DefId>)> = None;
            for def in found {
                let Some(path) = self.impl_trait_path(def) else {
                    let head = self.type_of(def).head();
                    Rc::make_mut(
                        self.caches
                            .impls
                            .borrow_mut()
                            .inherent
                            .entry(head)
                            .or_default(),
                    )
                    .push(def);
                    continue;
                };
                let resolve = || {
                    (
                        path,
                        TypeLowerer::for_item(self, def)
                            .trait_def(path, path.segments.len())
                            .ok(),
                    )
                };
                last = Some(
                    last.filter(|last| std::ptr::eq(last.0, path))
                        .unwrap_or_else(resolve),
                );
                if let Some((_, Some(of))) = last {
                    Rc::make_mut(
                        self.caches
                            .impls
                            .borrow_mut()
                            .by_trait
                            .entry(of)
                            .or_default(),
                    )
                    .push(def);
                }
            }
        }
    }
}
