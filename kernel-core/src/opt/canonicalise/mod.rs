//! Runs the basic passes on a function until it settles. Folding, inlining and optimising share it.

pub mod dce;
mod jump_threading;
mod simplify;
pub mod sroa;

pub use simplify::{CallFolder, Context};

use crate::ir::Function;
use simplify::{Recurrences, simplify};

/// Every round leaves correct code, so this only bounds the effort.
const MAX_ROUNDS: usize = 24;

pub fn canonicalise(function: &mut Function, context: &mut Context) {
    let mut recurrences = Recurrences::default();
    let mut unsettled = true;
    for round in 1..=MAX_ROUNDS {
        unsettled |= sroa::run(function);
        if !unsettled {
            break;
        }
        unsettled = simplify(function, context, &mut recurrences);
        unsettled |= dce::run(function);
        unsettled |= round < MAX_ROUNDS && jump_threading::run(function);
    }
}
