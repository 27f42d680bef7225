//! Finding impls by trait or by type.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::intern::Name;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::front::types::{Head, Ty, TypeLowerer};

#[derive(Default)]
pub struct ImplIndex {
    by_trait: FxHashMap<DefId, Rc<Vec<DefId>>>,
    inherent: FxHashMap<Head, Rc<Vec<DefId>>>,
    /// The traits and types whose impls have been read.
    sought: FxHashSet<(Option<DefId>, Head)>,
    /// The types whose crates' impls are known.
    involved: FxHashSet<Ty>,
}

fn without_references(mut ty: Ty) -> Ty {
    while let Head::Ref(_) = ty.head() {
        ty = ty.args()[0];
    }
    ty
}

/// The ADTs and traits that appear in `types`, leaving out the parts that are in `seen`.
fn definitions_in(types: &[Ty], seen: &mut FxHashSet<Ty>) -> Vec<DefId> {
    let (mut found, mut queue) = (Vec::new(), Vec::new());
    let mut next = types.iter().copied();
    while let Some(ty) = next.next().or_else(|| queue.pop()) {
        let def = match ty.head() {
            Head::Adt(def) | Head::Existential(def) => Some(def),
            _ => None,
        };
        if (def.is_some() || !ty.args().is_empty()) && seen.insert(ty) {
            found.extend(def);
            queue.extend(ty.args());
        }
    }
    found
}

impl Program {
    /// Impls of the trait `def`: at least those that may match the known parts of `args`.
    pub fn trait_impls(&self, def: DefId, args: &[Ty]) -> Rc<Vec<DefId>> {
        self.need_impls(self.def(def).krate);
        self.need_impls_of(args);
        let adts = args.iter().enumerate();
        let adts = adts.filter_map(|(position, &ty)| match without_references(ty).head() {
            Head::Adt(adt) => Some((position, adt)),
            _ => None,
        });
        if self.def(def).krate.is_dependency() {
            for (position, adt) in adts.clone() {
                if let Some(krate) = self.real_crate(adt) {
                    self.need_impls(krate);
                    self.read_bodies();
                    self.load_trait_impls_at(def, &[position]);
                }
            }
        }
        self.read_bodies();
        self.load_trait_impls(def, adts);
        self.index_impls(Some(def), args[0].head());
        let index = self.caches.impls.borrow();
        index.by_trait.get(&def).cloned().unwrap_or_default()
    }

    /// The same, with those that would decide an argument that is not known.
    pub(super) fn all_trait_impls(&self, def: DefId, args: &[Ty]) -> Rc<Vec<DefId>> {
        let is_open = |ty: Ty| ty.is_open() || ty.is_unknown();
        let open = (0..args.len()).filter(|&at| is_open(without_references(args[at])));
        self.load_trait_impls_at(def, &Vec::from_iter(open));
        self.trait_impls(def, args)
    }

    /// Notes that the impls of the crates which define the parts of `types` are needed.
    pub fn need_impls_of(&self, types: &[Ty]) {
        let defs = definitions_in(types, &mut self.caches.impls.borrow_mut().involved);
        (defs.into_iter()).for_each(|def| self.need_impls(self.def(def).krate));
    }

    /// Whether `krate` defines a type or trait that appears in `types`.
    pub(super) fn defines_part_of(&self, krate: CrateId, types: &[Ty]) -> bool {
        let mut defs = definitions_in(types, &mut FxHashSet::default()).into_iter();
        defs.any(|def| self.real_crate(def).unwrap_or(self.def(def).krate) == krate)
    }

    pub fn inherent_impls(&self, subject: Head) -> Rc<Vec<DefId>> {
        if let Head::Adt(adt) = subject {
            self.need_impls(self.def(adt).krate);
        }
        self.read_bodies();
        self.index_impls(None, subject);
        let index = self.caches.impls.borrow();
        index.inherent.get(&subject).cloned().unwrap_or_default()
    }

    /// What `#[wanted_by]` and `#[each]` in the library call a type.
    pub fn impl_key(&self, subject: Head) -> Option<Name> {
        Some(Name::new(match subject {
            Head::Adt(adt) => return Some(self.def(adt).name),
            Head::Var(..) => return None,
            _ if Ty::from(subject).is_primitive() => {
                return Some(Name::new(&self.show(subject.into())));
            }
            Head::Str => "str",
            Head::Tuple => "tuple",
            Head::Array => "array",
            Head::Slice => "slice",
            Head::Ptr(_) => "pointer",
            Head::FnPtr => "fn",
            Head::Dyn => "dyn",
            _ => return None,
        }))
    }

    /// Reads the impls that a question needs, and adds all that have been found since the last one.
    fn index_impls(&self, of: Option<DefId>, subject: Head) {
        if self.caches.impls.borrow_mut().sought.insert((of, subject)) {
            let name = of.map(|def| self.def(def).name);
            for key in name.into_iter().chain(self.impl_key(subject)) {
                self.load_library_impls(key);
            }
            if let Head::Adt(adt) = subject {
                self.load_impls_of(adt, name);
            }
        }
        // Reading one impl may find more.
        loop {
            self.read_bodies();
            let found = self.take_new_impls();
            if found.is_empty() {
                return;
            }
            self.add_impls(&found);
        }
    }

    fn add_impls(&self, impls: &[DefId]) {
        let path = |&def: &DefId| self.impl_trait_path(def).map(std::ptr::from_ref);
        // The copies that the library's `#[each]` makes follow one another, and share a path.
        for copies in impls.chunk_by(|a, b| path(a).is_some() && path(a) == path(b)) {
            let first = copies[0];
            let Some(path) = self.impl_trait_path(first) else {
                if self.is_shimmed_impl(first, None) {
                    continue;
                }
                let head = self.type_of(first).head();
                let index = &mut self.caches.impls.borrow_mut().inherent;
                Rc::make_mut(index.entry(head).or_default()).push(first);
                continue;
            };
            let lowerer = TypeLowerer::for_item(self, first);
            if let Ok(of) = lowerer.trait_def(path, path.segments.len())
                && !self.is_shimmed_impl(first, Some(of))
            {
                let index = &mut self.caches.impls.borrow_mut().by_trait;
                Rc::make_mut(index.entry(of).or_default()).extend(copies);
            }
        }
    }
}
