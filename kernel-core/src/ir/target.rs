//! What the passes and the device library know about a target.
//!
//! Neither asks which target it is compiling for. They ask whether it has a [`Capability`], so a
//! new target describes itself in its own folder under `target` and needs no change to a pass.

/// Describes a target. The default has no capabilities, so code for it is valid everywhere; the CPU
/// and the constant evaluator use it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TargetInfo {
    /// What the target can do beyond the operations that every target has.
    pub capabilities: &'static [Capability],
    /// The newest architecture whose inline PTX the target runs, as 80 for `sm_80`.
    pub ptx_arch: Option<u32>,
    /// The bytes that one thread can load or store with one aligned vector instruction, if that is
    /// faster than scalar accesses.
    pub vector_access_bytes: Option<u64>,
}

/// A feature that only some targets have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Capability {
    /// The lanes of a warp run side by side in hardware, so an explicit-SIMD thread becomes a warp.
    /// It provides [`GpuOp::WholeWarp`](super::GpuOp) and `GpuOp::MatchAny`.
    HardwareWarps,
    /// Global, shared and stack memory are separate address spaces, and atomic instructions cannot
    /// reach the stack. It provides [`GpuOp::InSpace`](super::GpuOp).
    AddressSpaces,
    /// It has fast, approximate float instructions. It provides [`UnaryOp::Estimate`](super::UnaryOp).
    ApproximateMath,
    /// Swapping the operands of an `f32` sum, minimum or maximum never changes the bits of the result,
    /// not even the sign of a zero or a NaN. For `f64`, only a NaN's bits may change.
    CommutativeFloats,
}

/// A question about the target, which constant folding answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetQuery {
    /// `Bool`: true in all compiled code, as opposed to rustc's build of the same source.
    IsDevice,
    /// `I32`: what `arch()` returns, which is [`TargetInfo::ptx_arch`] or zero.
    PtxArch,
    /// `Bool`: whether the target has this capability.
    Has(Capability),
}

impl TargetInfo {
    /// Whether the target has `capability`.
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// The value of `query` on this target.
    pub fn answer(&self, query: TargetQuery) -> u32 {
        match query {
            TargetQuery::IsDevice => 1,
            TargetQuery::PtxArch => self.ptx_arch.unwrap_or(0),
            TargetQuery::Has(capability) => self.has(capability).into(),
        }
    }
}
