//! Hopeful code, which takes every expectation as a fact once a scalar test has passed.
//!
//! It has no masks for edges, no slow paths and no panics. If a test fails it retreats, and the
//! careful copy starts from the same state. So hope ends at the first effect.

use super::Gang;
use super::values::{Lanes, Line};
use crate::ir::*;
use crate::target::cpu::vector::plan::is_expected_uniform;
use crate::target::llvm::{Join, Odds, Val};

/// The way to the careful copy.
pub struct Retreat<'c> {
    pub careful: Join<'c>,
    /// What the careful copy starts from.
    pub state: Vec<Val<'c>>,
    /// How many scopes enclose both copies.
    pub depth: usize,
    pub is_open: bool,
}

impl<'c> Gang<'_, 'c> {
    pub(super) fn is_hopeful(&self) -> bool {
        self.retreat.as_ref().is_some_and(|retreat| retreat.is_open)
    }

    pub(super) fn set_hopeful(&mut self, is_hopeful: bool) {
        if let Some(retreat) = &mut self.retreat {
            retreat.is_open = is_hopeful;
        }
    }

    /// Ends the current block.
    pub(super) fn retreat(&mut self) {
        let retreat = self.retreat.as_mut().expect("the code is hopeful");
        retreat.careful.jump(self.b, &retreat.state);
    }

    pub(super) fn retreat_unless(&mut self, condition: Val<'c>) {
        let (b, retreat) = (self.b, self.retreat.as_mut().expect("the code is hopeful"));
        if b.known(condition) != Some(1) {
            retreat
                .careful
                .jump_if(b, b.not(condition), Odds::Unlikely, &retreat.state);
        }
    }

    /// The line itself, if it is sure to hold or the gang can retreat when it does not.
    pub(super) fn rely_on(&mut self, line: Line<'c>, value: Value) -> Option<Line<'c>> {
        if self.is_hopeful() && self.plan.likely_stride(value) == Some(line.stride) {
            self.retreat_unless(line.holds);
        } else if self.b.known(line.holds) != Some(1) {
            return None;
        }
        Some(self.exact(line.base, line.stride))
    }

    /// Makes lines of the guesses that have just crossed a label.
    pub(super) fn rely_on_all(&mut self, values: &[Value]) {
        for &value in values {
            if let Lanes::Either { line, .. } = self.values[value]
                && let Some(line) = self.rely_on(line, value)
            {
                self.values.insert(value, Lanes::Linear(line));
            }
        }
    }

    /// A condition's one truth in all lanes, if the gang can retreat when they differ.
    pub(super) fn agreed(&mut self, condition: Operand) -> Option<Val<'c>> {
        if !self.is_hopeful() || !is_expected_uniform(self.plan, condition) {
            return None;
        }
        let (b, truth) = (self.b, self.surely(condition, true));
        if b.known(truth) == Some(0) {
            return None;
        }
        let mut agreed = Join::new(b);
        agreed.jump_if(b, truth, Odds::Unknown, &[b.bool(true)]);
        self.retreat_unless(self.surely(condition, false));
        agreed.jump(b, &[b.bool(false)]);
        agreed.land(b).map(|truth| truth[0])
    }
}
