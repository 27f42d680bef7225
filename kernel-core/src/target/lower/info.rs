//! How a target's instructions differ, as far as the shared lowering must know.

use crate::ir::{Op, Type};
use crate::target::llvm::{AtomicScope, Builder, Val};

/// A target's choices for the shared lowering, like LLVM's `TargetLowering`.
pub struct LoweringInfo {
    pub panics: PanicStrategy,
    /// The scope that makes an access atomic for every thread of a launch.
    pub atomic_scope: AtomicScope,
    pub fusion: Fusion,
    /// Whether `fast_math` lets LLVM approximate `f32` division and square roots.
    pub approximates_f32: bool,
    /// Whether a loop over a `Simd`'s elements is vectorised even if it accesses memory under a
    /// condition. Without masked instructions, that makes a branch for each element.
    pub vectorises_conditional_accesses: bool,
    /// Lowers a pure operation to the target's own instructions, or declines with `None`.
    pub custom: for<'c> fn(&Builder<'c>, &Op, &[Val<'c>], Type) -> Option<Val<'c>>,
}

/// How a panic ends its thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PanicStrategy {
    /// An instruction ends the thread on the spot.
    Exit,
    /// Each function returns a flag that says whether it panicked, and its caller then returns too.
    ReturnFlag,
}

/// What combines a product and a sum into a fused multiply-add, where the kernel allows that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fusion {
    /// The target has no such instruction.
    Never,
    /// LLVM decides, as the operations carry its `contract` flag.
    ByLlvm,
    /// The lowering decides, so that every copy of the code rounds alike, whichever one a thread runs.
    InLowering,
}
