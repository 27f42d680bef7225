//! The intrinsic that `unroll!` puts at the start of a loop's body. It emits no code.

use crate::front::lower::Builder;
use crate::ir::{InlineHint, LoopRequest, Operand};

impl Builder<'_, '_> {
    /// Marks the innermost loop for unrolling by `factor`, or for full unrolling if that is zero.
    pub fn request_unrolling(&mut self, factor: Operand) {
        let innermost = (self.targets.iter().rev()).find_map(|(_, _, again)| again.as_ref());
        let (Some(again), Operand::Const(_, factor)) = (innermost, factor) else {
            // The factor's constant failed to evaluate, which has its own error.
            return;
        };
        let request = match factor {
            0 => LoopRequest::MustUnroll,
            _ => LoopRequest::UnrollBy(factor.try_into().unwrap_or(u32::MAX)),
        };
        self.function.loop_requests.push((again.label, request));
        // The number of iterations may be a constant only in the caller.
        if factor == 0 && self.function.inline != InlineHint::Never {
            self.function.inline = InlineHint::Always;
        }
    }
}
