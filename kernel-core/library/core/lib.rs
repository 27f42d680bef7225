//! `core`, `alloc` and `std` as kernels see them. docs/internals/architecture.md explains the dialect.
//!
//! Each item mirrors the one with the same path in std, so std's documentation applies to it.

#[wanted_by(alloc)]
pub mod alloc;
pub mod any;
#[wanted_by(arch)]
#[no_overflow_checks]
pub mod arch;
pub mod array;
pub mod ascii;
pub mod borrow;
pub mod cell;
pub mod char;
pub mod clone;
pub mod cmp;
pub mod convert;
pub mod default;
#[wanted_by(error, Display)]
pub mod error;
#[wanted_by(ffi)]
pub mod ffi;
pub mod float;
pub mod fmt;
#[wanted_by(future)]
pub mod future;
pub mod hash;
pub mod hint;
pub mod intrinsics;
#[wanted_by(io)]
#[no_overflow_checks]
pub mod io;
pub mod iter;
#[exact_floats]
pub mod lang;
pub mod marker;
pub mod mem;
#[wanted_by(net)]
pub mod net;
pub mod num;
pub mod ops;
pub mod option;
#[wanted_by(panic)]
pub mod panic;
#[wanted_by(pin)]
pub mod pin;
#[no_implicit_prelude]
pub mod prelude;
pub mod primitive;
pub mod ptr;
#[wanted_by(range)]
pub mod range;
pub mod result;
pub mod slice;
pub mod str;
#[wanted_by(sync)]
pub mod sync;
#[wanted_by(task)]
pub mod task;
#[wanted_by(time)]
pub mod time;

mod boolean;
mod heap;
mod int;
mod macros;
mod tuple;

pub use self::float::modules::{f32, f64};
pub use self::heap::{boxed, rc, string, vec};
pub use self::int::modules::{i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize};
