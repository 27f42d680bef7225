//! Makes a spin loop in a recursive function panic rather than wait for ever.
//!
//! A CPU cannot suspend a thread inside a called function, so a later thread of the same block
//! would never run to end the wait. The inliner moves every other spin loop into the entry.
//!
//! ```text
//! loop 'wait {                       loop 'wait(%done = 0i32) {
//!                                      %count = add %done, 1
//!                          =>          %has_wrapped = eq %count, 0
//!                                      if %has_wrapped { panic !waited }
//!   ..                                 ..
//!   continue 'wait                     continue 'wait(%count)
//! }                                  }
//! ```

use crate::analysis::{CallGraph, Waiting, waiting_loops};
use crate::ir::*;
use crate::opt::edit::{self, Builder, const_i32};

const MESSAGE: &str = "a loop in a recursive function has waited 2^32 times for another thread; \
                       wait outside the recursion, where other threads can run meanwhile";

/// Bounds each spin loop outside the entry.
pub fn run(kernel: &mut Kernel) {
    let mut loops = waiting_loops(kernel, &CallGraph::new(kernel));
    loops.remove(&kernel.entry);
    for (id, loops) in loops {
        let spins = |label| loops.get(&label) == Some(&Waiting::Spinning);
        edit::with_function(kernel, id, |module, function, _| {
            let (template, args) = (MESSAGE.to_owned(), Vec::new());
            let message = module.messages.alloc(Message { template, args });
            edit::with_body(function, |function, body| {
                walk_mut(body, &mut |inst| {
                    if matches!(inst.op, Op::Loop { label, .. } if spins(label)) {
                        add_check(module, function, inst, message);
                    }
                })
            });
        });
    }
}

fn add_check(module: &Module, function: &mut Function, own_loop: &mut Inst, message: MessageId) {
    let (count, site) = (edit::count_iterations(function, own_loop), own_loop.site);
    let location = (module.user_sites(site).next()).map_or(function.location, |site| site.location);
    let mut check = Region::new();
    let has_wrapped = Builder::new(function, &mut check, site).equal(count, const_i32(0));
    check.push(edit::panic_if(has_wrapped, true, message, location, site));
    // The body's first instruction defines the count.
    (own_loop.op).for_each_region_mut(|body| drop(body.splice(1..1, check.drain(..))));
}
