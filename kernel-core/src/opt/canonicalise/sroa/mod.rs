//! Turns stack slots into values.
//!
//! A slot qualifies if it is only loaded, stored and copied, at constant offsets. It is cut into
//! pieces at the edges of its accesses; a wider access is put together from several.
//!
//! A slot that is also read at variable offsets keeps its stores and loses only its other loads.
//! That frees the counter of an iterator that owns an array.

mod accesses;
mod bits;
mod copies;
mod lifetimes;
mod ssa;

use crate::ir::{Function, Kernel};
use accesses::Accesses;

/// Slots that are larger, in bytes, stay in memory.
pub const MAX_PROMOTED_BYTES: u64 = 2048;

pub fn run_on_kernel(kernel: &mut Kernel) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        run(&mut kernel.module.functions[id]);
    }
}

/// Promotes all that it can, and says whether there was any.
pub fn run(function: &mut Function) -> bool {
    let mut promoted = false;
    // A slot whose address was held in another is free once that one is gone.
    while !function.slots.is_empty() {
        let mut accesses = Accesses::survey(function);
        let leaves_slots = accesses.leaves_slots;
        if leaves_slots && !accesses.has_promotable() {
            break;
        }
        // Splitting makes loads, which can qualify the slot on the other side.
        while accesses.has_promotable_copies() {
            copies::split(function, &accesses);
            accesses = Accesses::survey(function);
        }
        ssa::rewrite(function, accesses);
        promoted = true;
        if !leaves_slots {
            function.slots.clear();
        }
    }
    promoted
}
