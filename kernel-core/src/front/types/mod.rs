//! Types, and the types and bounds that definitions declare.
//!
//! `ty` and `display` mirror `rustc_middle::ty`. The rest mirrors `rustc_hir_analysis`, but reads
//! `syn` trees where rustc reads HIR. Lifetimes are dropped as soon as they are read.
//!
//! - `ty` represents and interns types, and `display` prints them.
//! - `lower` turns the syntax of a type into a type, with `paths` and `dyn_trait` for the hard
//!   cases.
//! - `generics`, `bounds` and `signature` are the queries for what a definition declares.

mod bounds;
mod display;
mod dyn_trait;
mod generics;
mod lower;
mod paths;
mod signature;
mod ty;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::bounds::{Predicate, TraitRef};
pub use self::dyn_trait::is_auto_trait;
pub use self::generics::{GenericParamKind, Generics, is_relaxed};
pub use self::lower::TypeLowerer;
pub use self::paths::{Omitted, Prefix};
pub use self::signature::Signature;
pub use self::ty::*;
use super::names::DefId;
use super::query::QueryCache;

/// The results of this module's queries.
#[derive(Default)]
pub struct Tables {
    generics: QueryCache<DefId, Rc<Generics>>,
    predicates: QueryCache<DefId, Rc<[Predicate]>>,
    item_bounds: QueryCache<DefId, Rc<[Predicate]>>,
    existential_bounds: QueryCache<(Ty, Ty), Rc<[Predicate]>>,
    may_be_unsized: QueryCache<DefId, bool>,
    type_of: QueryCache<DefId, Ty>,
    field_types: QueryCache<DefId, Args>,
    signatures: QueryCache<DefId, Signature>,
    impl_traits: QueryCache<DefId, Option<TraitRef>>,
    /// The type of each anonymous constant, which is known from where it is written.
    anon_const_types: RefCell<FxHashMap<DefId, Ty>>,
    /// The depth of the recursion in which type syntax is being lowered.
    lowering_depth: Cell<u32>,
}
