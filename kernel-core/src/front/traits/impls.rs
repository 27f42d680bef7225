//! The index of impls, by trait and by type.
//!
//! It answers rustc's queries `trait_impls_of` and `inherent_impls`. rustc knows every impl up
//! front. Here each lookup first has name resolution read the impls that could bear on it, which by
//! the orphan rules are in the crates that define the trait or a part of its arguments.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::intern::Name;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::front::types::{Head, Ty, TypeLowerer};

#[derive(Default)]
pub(super) struct ImplIndex {
    by_trait: FxHashMap<DefId, Rc<Vec<DefId>>>,
    inherent: FxHashMap<Head, Rc<Vec<DefId>>>,
    /// The pairs of a trait, or `None` for inherent impls, and a type whose impls have been read.
    sought: FxHashSet<(Option<DefId>, Head)>,
    /// The types whose defining crates have been marked as needed.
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
    fn impl_index(&self) -> &RefCell<ImplIndex> {
        &self.tables().traits.impls
    }

    /// Returns impls of the trait `def`, including all that may match the known parts of `args`.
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
        let index = self.impl_index().borrow();
        index.by_trait.get(&def).cloned().unwrap_or_default()
    }

    /// Like [`Program::trait_impls`], but also with the impls for whatever an unknown argument may
    /// be.
    pub(super) fn all_trait_impls(&self, def: DefId, args: &[Ty]) -> Rc<Vec<DefId>> {
        let is_open = |ty: Ty| ty.is_ty_var() || ty.is_error();
        let open = (0..args.len()).filter(|&at| is_open(without_references(args[at])));
        self.load_trait_impls_at(def, &Vec::from_iter(open));
        self.trait_impls(def, args)
    }

    /// Notes that the impls of the crates which define the parts of `types` are needed.
    pub fn need_impls_of(&self, types: &[Ty]) {
        let defs = definitions_in(types, &mut self.impl_index().borrow_mut().involved);
        (defs.into_iter()).for_each(|def| self.need_impls(self.def(def).krate));
    }

    /// Whether `krate` defines a type or trait that appears in `types`.
    pub(super) fn defines_part_of(&self, krate: CrateId, types: &[Ty]) -> bool {
        let mut defs = definitions_in(types, &mut FxHashSet::default()).into_iter();
        defs.any(|def| self.real_crate(def).unwrap_or(self.def(def).krate) == krate)
    }

    pub fn inherent_impls(&self, self_ty: Head) -> Rc<Vec<DefId>> {
        if let Head::Adt(adt) = self_ty {
            self.need_impls(self.def(adt).krate);
        }
        self.read_bodies();
        self.index_impls(None, self_ty);
        let index = self.impl_index().borrow();
        index.inherent.get(&self_ty).cloned().unwrap_or_default()
    }

    /// The name of a type in the library's `#[wanted_by]` and `#[each]` attributes.
    pub fn impl_key(&self, self_ty: Head) -> Option<Name> {
        Some(Name::new(match self_ty {
            Head::Adt(adt) => return Some(self.def(adt).name),
            Head::Var(..) => return None,
            _ if Ty::from(self_ty).is_primitive() => {
                return Some(Name::new(&self.show(self_ty.into())));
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

    /// Reads the impls of the trait `of` for the type `self_ty`, and indexes every newly found
    /// impl.
    fn index_impls(&self, of: Option<DefId>, self_ty: Head) {
        if self.impl_index().borrow_mut().sought.insert((of, self_ty)) {
            let name = of.map(|def| self.def(def).name);
            for key in name.into_iter().chain(self.impl_key(self_ty)) {
                self.load_library_impls(key);
            }
            if let Head::Adt(adt) = self_ty {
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
                let index = &mut self.impl_index().borrow_mut().inherent;
                Rc::make_mut(index.entry(head).or_default()).push(first);
                continue;
            };
            let lowerer = TypeLowerer::for_item(self, first);
            if let Ok(of) = lowerer.trait_def(path, path.segments.len())
                && !self.is_shimmed_impl(first, Some(of))
            {
                let index = &mut self.impl_index().borrow_mut().by_trait;
                Rc::make_mut(index.entry(of).or_default()).extend(copies);
            }
        }
    }
}
