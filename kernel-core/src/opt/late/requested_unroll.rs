//! Unrolls the loops that `unroll!` asks to have unrolled fully, and checks the sizes that its factors lead to.
//!
//! `full_unroll` needs an exit test that constants decide. This pass finds no trip count at all. It peels some
//! iterations off the loop, canonicalises, and repeats with twice as many until the loop is unreachable. So it
//! succeeds wherever the simplifier can decide an exit, also from value ranges, as for `0..n.min(2)`:
//!
//! ```text
//! %end = min.u %n, 2                    %end = min.u %n, 2
//! loop (i = 0) {                        if !(0 < %end) { break }
//!     if !(i < %end) { break }    =>    use(0)
//!     use(i)                            if !(1 < %end) { break }
//!     continue (i + 1)                  use(1)
//! }                                     break
//! ```
//!
//! Outer loops go first, because an inner loop's bounds may depend on their variables.

use rustc_hash::FxHashMap;

use super::full_unroll::first_iterations;
use super::unroll_loops;
use crate::Diagnostic;
use crate::analysis::{CallChains, size};
use crate::ir::*;
use crate::opt::Settings;
use crate::opt::canonicalise::{Context, canonicalise};
use crate::opt::edit;

const MAX_ITERATIONS: usize = 1024;
/// The most instructions that unrolling may leave in a function.
const MAX_SIZE: usize = 100_000;

/// A loop that cannot be unrolled.
struct Refusal {
    site: SiteId,
    reason: Reason,
}

enum Reason {
    /// It may go on after this many iterations.
    MayGoOn(usize),
    TooManyCopies,
}

/// Handles every function that the entry reaches.
pub fn run(kernel: &mut Kernel, settings: &Settings) -> Result<(), Vec<Diagnostic>> {
    for id in kernel.module.reachable_functions(kernel.entry) {
        let outcome = edit::with_function(kernel, id, |module, function, params| {
            if function.loop_requests.is_empty() {
                return Ok(());
            }
            unroll_fully(function, &mut Context::new(module, settings, params))?;
            size_with_factors(function, &function.body).map(drop)
        });
        outcome.map_err(|refusal| vec![refusal.diagnostic(kernel, id)])?;
    }
    Ok(())
}

fn unroll_fully(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    let mut peeled = FxHashMap::default();
    loop {
        unroll_loops(function, context);
        let mut room = MAX_SIZE.saturating_sub(size(&function.body));
        let changed = edit::with_body(function, |function, body| {
            peel(function, body, &mut peeled, &mut room)
        })?;
        if !changed {
            return Ok(());
        }
        canonicalise(function, context);
    }
}

/// Peels more iterations off each outermost marked loop, and returns whether there was any. `peeled` counts
/// the iterations so far, and `room` the instructions that may still be added.
fn peel(
    function: &mut Function,
    region: &mut Region,
    peeled: &mut FxHashMap<Label, usize>,
    room: &mut usize,
) -> Result<bool, Refusal> {
    let is_marked = |inst: &mut Inst| match inst.op {
        Op::Loop { label, .. } => function.loop_request(label) == Some(LoopRequest::MustUnroll),
        _ => false,
    };
    let marked = region.pop_if(is_marked);
    let mut outcome = Ok(false);
    for inst in region.iter_mut() {
        inst.op.for_each_region_mut(|inner| {
            if let Ok(changed) = outcome {
                outcome = peel(function, inner, peeled, room).map(|inner| inner || changed);
            }
        });
    }
    let changed = outcome?;
    let Some(mut inst) = marked else {
        return Ok(changed);
    };
    let Op::Loop { label, body, .. } = &inst.op else {
        unreachable!("only a loop is marked");
    };
    // The last copy only takes the exit, so it is not an iteration of the source. Each round doubles
    // the iterations, so that a loop whose length is a power of two gets no spare copies.
    let (done, each) = (peeled.entry(*label).or_default(), size(body));
    let count = (done.saturating_sub(1).max(3))
        .min(MAX_ITERATIONS + 1 - *done)
        .min(*room / each);
    if count == 0 {
        let (site, reason) = (inst.site, Reason::MayGoOn(done.saturating_sub(1)));
        return Err(Refusal { site, reason });
    }
    *done += count;
    *room -= count * each;
    let (code, values) = first_iterations(function, &inst, count);
    if let Op::Loop { init, .. } = &mut inst.op {
        *init = values;
    }
    region.extend(code);
    region.push(inst);
    Ok(true)
}

/// The instructions of a region once its loops are unrolled by their factors.
fn size_with_factors(function: &Function, region: &[Inst]) -> Result<usize, Refusal> {
    let mut total = 0;
    for inst in region {
        let mut inside = Ok(0);
        inst.op.for_each_region(|inner| {
            if let Ok(before) = inside {
                inside = size_with_factors(function, inner).map(|size| before + size);
            }
        });
        let mut inside = inside?;
        if let Op::Loop { label, .. } = inst.op
            && let Some(LoopRequest::UnrollBy(factor @ 2..)) = function.loop_request(label)
        {
            inside *= factor as usize;
            if inside > MAX_SIZE {
                let (site, reason) = (inst.site, Reason::TooManyCopies);
                return Err(Refusal { site, reason });
            }
        }
        total += inside + 1;
    }
    Ok(total)
}

impl Refusal {
    fn diagnostic(&self, kernel: &Kernel, function: FuncId) -> Diagnostic {
        let (why, help) = match self.reason {
            Reason::MayGoOn(MAX_ITERATIONS) => (
                format!("fully, because it is not known to end within {MAX_ITERATIONS} iterations"),
                "give it a constant length or limit, or unroll it by a factor, as in `unroll!(4, for ..)`",
            ),
            Reason::MayGoOn(count) => (
                format!(
                    "fully, because it is not known to end within {count} iterations, and more would make over {MAX_SIZE} instructions"
                ),
                "give it a small constant length or limit, or unroll it by a factor, as in `unroll!(4, for ..)`",
            ),
            Reason::TooManyCopies => (
                format!("by that factor, which would make over {MAX_SIZE} instructions"),
                "use a smaller factor",
            ),
        };
        Diagnostic {
            help: Some(help.to_owned()),
            frames: CallChains::new(kernel).frames(function, self.site),
            ..Diagnostic::new(format!("`unroll!` cannot unroll this loop {why}"))
        }
    }
}
