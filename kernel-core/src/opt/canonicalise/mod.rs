//! Canonicalisation: repeats the basic passes on a function until none finds anything more to do.
//! Every stage of the pipeline runs it after a change.
//!
//! | pass | what it does |
//! | --- | --- |
//! | [`sroa`] | Turns stack slots into values. Inlining and unrolling keep freeing more. |
//! | [`simplify`](mod@simplify) | Folds constants, numbers values, forwards stores, and decides tests from value ranges. |
//! | [`dce`] | Removes unused instructions, block results and loop parameters. |
//! | [`jump_threading`] | Lets a `break` skip a later test that it decides, which removes `Option` tags. |
//!
//! No pass here reorders or rewrites floating-point arithmetic, moves a convergent operation, or
//! copies one onto another path.

pub mod dce;
mod jump_threading;
mod simplify;
pub mod sroa;

pub use simplify::{CallFolder, Context};

use crate::ir::Function;
use simplify::{Recurrences, simplify};

/// Every iteration leaves correct code, so this only bounds the effort.
const MAX_ITERATIONS: usize = 24;

/// Brings a function into canonical form.
pub fn canonicalise(function: &mut Function, context: &mut Context) {
    let mut recurrences = Recurrences::default();
    let mut may_find_more = true;
    for iteration in 1..=MAX_ITERATIONS {
        may_find_more |= sroa::run(function);
        if !may_find_more {
            break;
        }
        may_find_more = simplify(function, context, &mut recurrences);
        may_find_more |= dce::run(function);
        // Threading leaves code that is not canonical, so it never comes last.
        may_find_more |= iteration < MAX_ITERATIONS && jump_threading::run(function);
    }
}
