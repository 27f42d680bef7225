//! Lowering: from THIR and concrete generic arguments to IR.
//!
//! This does in one pass what rustc does in `rustc_mir_build`, `rustc_monomorphize` and
//! `rustc_codegen_ssa`. There is no generic MIR: each instance is lowered from THIR with concrete
//! types. Variables get stack slots and every drop gets a flag, and the optimiser cleans both up.
//!
//! | part | job |
//! | --- | --- |
//! | `entry` | Builds the kernel's entry point. Start here. |
//! | `collector` | Keeps the module, and the worklist of functions to lower. |
//! | `function` | Holds the state of one function, and defines the calling convention. |
//! | `emit` | Emits instructions, regions and deferred errors. |
//! | `expr` | Lowers expressions, places, patterns and calls. |
//! | `drop` | Handles scopes, temporaries, drop flags and drop glue. |
//! | `constant` | Evaluates constants and statics. |
//! | `dispatch` | Turns indirect calls into direct ones. |
//! | `fmt` | Lowers the messages of panics and prints. |
//! | `intrinsic` | Lowers the primitives that the device library is written over. |
//! | `implicit` | Passes launch-wide addresses to every function. |
//! | `overlay` | Redirects calls to the user's replacements. |
//!
//! Code that cannot run on a device becomes an `Unsupported` instruction where it stands, and is an
//! error only if that instruction survives constant folding.

mod collector;
mod constant;
mod dispatch;
mod drop;
mod emit;
mod entry;
mod expr;
mod fmt;
mod function;
mod implicit;
mod intrinsic;
mod overlay;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::collector::{CallContext, ModuleBuilder, MonoItem, Symbol};
use self::constant::{Constant, ConstantKey};
use self::dispatch::Dispatch;
use self::emit::{ErrorEmitted, Lowered, Value, scalar_types};
pub use self::entry::{Entry, Root, lower_root};
use self::expr::{Exit, Join, Place, align_at, sign_of};
use self::function::{Builder, build, build_shim};
pub use self::implicit::ImplicitParam;
pub use self::overlay::Overlays;
use super::error::DeferredError;
use super::query::QueryCache;
use super::types::Ty;

/// What all the kernels of a crate share.
#[derive(Default)]
pub struct Tables {
    constants: QueryCache<ConstantKey, Result<Rc<Constant>, DeferredError>>,
    /// The number that stands for each type's `TypeId`.
    type_ids: RefCell<FxHashMap<Ty, u64>>,
}
