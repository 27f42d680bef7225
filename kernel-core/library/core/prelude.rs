//! The names in scope in every module. Those of `core_*` are for crates with `#![no_std]`.

mod core_v1 {
    pub use crate::cfg_select;
    pub use crate::clone::Clone;
    pub use crate::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use crate::convert::{AsMut, AsRef, From, Into};
    pub use crate::default::Default;
    pub use crate::iter::{DoubleEndedIterator, ExactSizeIterator, Extend, IntoIterator, Iterator};
    pub use crate::marker::{Copy, Send, Sized, Sync, Unpin};
    pub use crate::mem::{align_of, align_of_val, drop, size_of, size_of_val};
    pub use crate::ops::{Drop, Fn, FnMut, FnOnce};
    pub use crate::option::Option::{self, None, Some};
    pub use crate::result::Result::{self, Err, Ok};
}

mod core_2021 {
    pub use super::core_v1::*;
    pub use crate::convert::{TryFrom, TryInto};
    pub use crate::iter::FromIterator;
}

mod core_2024 {
    pub use super::core_2021::*;
    pub use crate::future::{Future, IntoFuture};
}

pub mod v1 {
    pub use super::core_v1::*;
    pub use crate::borrow::ToOwned;
    pub use crate::dbg;
    pub use crate::heap::boxed::Box;
    pub use crate::heap::string::{String, ToString};
    pub use crate::heap::vec::Vec;
}

pub mod rust_2021 {
    pub use super::core_2021::*;
    pub use super::v1::*;
}

pub mod rust_2024 {
    pub use super::core_2024::*;
    pub use super::v1::*;
}

pub use self::v1 as rust_2015;
pub use self::v1 as rust_2018;
