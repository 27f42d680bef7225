//! Lets the early exits from a long block share their drops.
//!
//! A jump emits the drops of every scope that it leaves, so n variables followed by n exits would
//! take n² drops. rustc shares them in a *drop tree*. Here, once a block has declared a few
//! variables with destructors, its remaining statements go in an inner scope. Their jumps drop only
//! that scope, and go on through one *trampoline* for each target, which drops the rest:
//!
//! ```text
//! let a = ..; let b = ..;             let a = ..; let b = ..;
//! if p { return 1 }                   %r = block trampoline {
//! let c = ..;                  =>       if p { break trampoline(1) }
//! if q { return 2 }                     let c = ..;
//! ..                                    if q { drop c; break trampoline(2) }
//!                                       ..
//!                                     }
//!                                     drop b; drop a; return %r
//! ```

use crate::front::infer::{Pat, PatKind};
use crate::front::lower::{Builder, Exit, Join, Place, scalar_types};

/// A scope with this many drops shares them. Fewer are cheap to repeat, and need no further jump.
const MIN_SHARED_DROPS: usize = 8;

impl Builder<'_, '_> {
    /// Whether the rest of the current block should be lowered through [`Self::with_trampolines`].
    pub fn should_share_drops(&self) -> bool {
        // If a pattern may move an element out, `array_moves` has to see each exit's own drop of it.
        let is_array_pattern = |pat: &Pat| matches!(pat.kind, PatKind::Slice { .. });
        let has_array = |place: &Place| place.flags.as_ref().is_some_and(|it| it.has_array());
        (self.scopes.last()).is_some_and(|scope| scope.len() >= MIN_SHARED_DROPS)
            && !(self.scopes.iter().flatten().any(has_array)
                && self.body.pats.values().any(is_array_pattern))
    }

    /// Runs `fill` with a trampoline for `return`, and for each enclosing label from the `first` on.
    /// `fill` must not fall through.
    pub fn with_trampolines(&mut self, first: usize, fill: &mut dyn FnMut(&mut Self)) {
        let Some((label, join, again)) = self.targets.get(first).cloned() else {
            let Some(result) = self.result.clone() else {
                return fill(self);
            };
            self.trampoline_to(&result, |this, inner| {
                this.result = Some(inner);
                fill(this);
            });
            return self.result = Some(result);
        };
        self.trampoline_to(&join, |this, inner| {
            let mut rest = |this: &mut Self, again: Option<Exit>| {
                this.targets[first] = (label, inner.clone(), again);
                this.with_trampolines(first + 1, fill);
            };
            match again {
                Some(again) => {
                    this.with_exit(|this, exit| rest(this, Some(exit)));
                    this.jump(again);
                }
                None => rest(this, None),
            }
        });
        self.targets[first] = (label, join, again);
    }

    /// Gives `fill` a join that leads on to `outer`.
    fn trampoline_to(&mut self, outer: &Join, fill: impl FnOnce(&mut Self, Join)) {
        let depth = self.scopes.len();
        let scalars = self.block(&scalar_types(&outer.layout), |this, label| {
            let inner = Join {
                label: Some(label),
                depth,
                ..outer.clone()
            };
            fill(this, inner);
        });
        self.leave(outer, scalars);
    }
}
