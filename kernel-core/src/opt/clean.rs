//! Runs the basic passes on a function until it settles. Folding, inlining and optimising share it.

use super::simplify::{Context, Recurrences, simplify};
use super::{dead_code, promote, thread_jumps};
use crate::ir::Function;

/// Every round leaves correct code, so this only bounds the effort.
const MAX_ROUNDS: usize = 24;

pub fn clean(function: &mut Function, context: &mut Context) {
    let mut recurrences = Recurrences::default();
    let mut unsettled = true;
    for round in 1..=MAX_ROUNDS {
        unsettled |= promote::promote(function);
        if !unsettled {
            break;
        }
        unsettled = simplify(function, context, &mut recurrences);
        unsettled |= dead_code::remove(function);
        unsettled |= round < MAX_ROUNDS && thread_jumps::run(function);
    }
}
