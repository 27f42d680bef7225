//! Types, and the types and bounds that definitions declare.

mod bounds;
mod display;
mod generics;
mod lower;
mod object;
mod paths;
mod signature;
mod ty;

pub use self::bounds::{Predicate, TraitRef};
pub use self::generics::{Generics, ParamKind, is_relaxed};
pub use self::lower::TypeLowerer;
pub use self::object::is_auto_trait;
pub use self::paths::{Omitted, Prefix};
pub use self::signature::Signature;
pub use self::ty::*;
