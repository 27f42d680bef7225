//! Iterators.
//!
//! Side effects reveal which methods an adapter overrides, so each one overrides the same methods as in
//! std: those that skip (`nth`, `count`, `last`), those that trust a length (`zip`, `eq`), and those that
//! are forwarded to an inner iterator, which may be the user's (`fold`, `find`).

mod accumulate;
mod adapters;
mod collect;
mod iterator;
mod range;
mod search;
mod sources;
mod traits;

pub use self::accumulate::{Product, Sum};
pub use self::adapters::chain::{Chain, Cycle, chain};
pub use self::adapters::enumerate::Enumerate;
pub use self::adapters::filter::{Filter, FilterMap, MapWhile, Scan, SkipWhile, TakeWhile};
pub use self::adapters::flatten::{FlatMap, Flatten};
pub use self::adapters::fuse::Fuse;
pub use self::adapters::map::{Cloned, Copied, Inspect, Map};
pub use self::adapters::peekable::Peekable;
pub use self::adapters::rev::Rev;
pub use self::adapters::skip::{Skip, Take};
pub use self::adapters::step_by::StepBy;
pub use self::adapters::zip::{Zip, zip};
pub use self::collect::{Extend, FromIterator};
pub use self::iterator::Iterator;
pub use self::range::Step;
pub use self::sources::{
    Empty, FromFn, Once, OnceWith, Repeat, RepeatN, RepeatWith, Successors, empty, from_fn, once,
    once_with, repeat, repeat_n, repeat_with, successors,
};
pub use self::traits::{DoubleEndedIterator, ExactSizeIterator, FusedIterator, IntoIterator};

/// The size hint of `len` items.
pub(crate) fn exactly(len: usize) -> (usize, Option<usize>) {
    (len, Some(len))
}
