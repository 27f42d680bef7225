//! Speculative copies of a kernel or of a loop, which bail out to the general code when an
//! assumption fails.
//!
//! As in a JIT compiler, a *speculation check* lets the code after it treat an assumption as a
//! fact. A speculated stride becomes a proved one, a likely uniform branch becomes uniform, and the
//! kernel's own checks become speculation checks, so the copy has no panics.
//!
//! ```text
//! %j = min.u %i, %last          if !(i + 15 <= last) { bail out }
//! %fits = lt.u %j, %len    =>   if !(i + 15 < len) { bail out }
//! if %fits {} else { panic }    x = load data[i .. i + 16]
//! %x = load data[%j]
//! ```
//!
//! To bail out is to start the same gang, or the same iteration, again in the *fallback*. No state
//! is transferred, so that is correct only until the first side effect. After that, the copy goes
//! on with the same code that the fallback has.

use super::Emitter;
use super::values::{Affine, Repr};
use crate::ir::*;
use crate::target::llvm::{Join, Likelihood, Val};

/// Where a speculative copy bails out to.
pub struct Fallback<'c> {
    entry: Join<'c>,
    /// The values that the fallback starts from.
    state: Vec<Val<'c>>,
    /// How many constructs enclose both the copy and its fallback.
    pub depth: usize,
    /// Whether the code at the insertion point may still bail out.
    is_allowed: bool,
}

impl<'c> Emitter<'_, 'c> {
    /// Emits a speculative copy through `emit`. It bails out by jumping with `state` to `entry`,
    /// which this returns.
    pub(super) fn speculate(
        &mut self,
        entry: Join<'c>,
        state: Vec<Val<'c>>,
        emit: impl FnOnce(&mut Self),
    ) -> Join<'c> {
        self.fallback = Some(Fallback {
            entry,
            state,
            depth: self.constructs.len(),
            is_allowed: true,
        });
        emit(self);
        self.fallback.take().expect("it was just set").entry
    }

    pub(super) fn can_bail_out(&self) -> bool {
        self.fallback
            .as_ref()
            .is_some_and(|fallback| fallback.is_allowed)
    }

    pub(super) fn set_can_bail_out(&mut self, can_bail_out: bool) {
        if let Some(fallback) = &mut self.fallback {
            fallback.is_allowed = can_bail_out;
        }
    }

    /// Bails out, which ends the current basic block.
    pub(super) fn bail_out(&mut self) {
        let fallback = self.fallback.as_mut().expect("it is speculative");
        fallback.entry.jump(self.b, &fallback.state);
    }

    /// Emits a speculation check.
    pub(super) fn bail_out_unless(&mut self, condition: Val<'c>) {
        let Fallback { entry, state, .. } = self.fallback.as_mut().expect("it is speculative");
        if self.b.known(condition) != Some(1) {
            entry.jump_if(self.b, self.b.not(condition), Likelihood::Unlikely, state);
        }
    }

    /// Turns a speculated affine form of `value` into a proved one, if its test is constant or the
    /// code can bail out on it.
    pub(super) fn assume_affine(&mut self, affine: Affine<'c>, value: Value) -> Option<Affine<'c>> {
        if self.can_bail_out() && self.plan.likely_stride(value) == Some(affine.stride) {
            self.bail_out_unless(affine.holds);
        } else if self.b.known(affine.holds) != Some(1) {
            return None;
        }
        Some(self.proved(affine.base, affine.stride))
    }

    /// Applies [`Emitter::assume_affine`] to values that have just been passed to a label.
    pub(super) fn assume_all_affine(&mut self, values: &[Value]) {
        for &value in values {
            if let Repr::Speculated { affine, .. } = self.values[value]
                && let Some(affine) = self.assume_affine(affine, value)
            {
                self.values.insert(value, Repr::Affine(affine));
            }
        }
    }

    /// Turns a likely uniform condition into a scalar, if the code can bail out where the lanes
    /// differ.
    pub(super) fn assume_uniform(&mut self, condition: Operand) -> Option<Val<'c>> {
        if !self.can_bail_out() || !self.plan.is_likely_uniform(condition) {
            return None;
        }
        let (b, truth) = (self.b, self.all_lanes_are(condition, true));
        if b.known(truth) == Some(0) {
            return None;
        }
        let mut agreed = Join::new(b);
        agreed.jump_if(b, truth, Likelihood::Unknown, &[b.bool(true)]);
        self.bail_out_unless(self.all_lanes_are(condition, false));
        agreed.jump(b, &[b.bool(false)]);
        agreed.land(b).map(|truth| truth[0])
    }
}
