//! Scalar replacement of aggregates (SROA), followed by mem2reg: turns stack slots into SSA values.
//!
//! A stack slot is promoted if it is only loaded, stored and copied, at constant offsets.
//! `partitions` divides it at the edges of its accesses, whatever their types, so enums and unions
//! qualify. `copies` splits each copy into loads and stores. `mem2reg` then replaces each partition
//! by SSA values, and `bits` assembles an access that spans several.
//!
//! ```text
//! slot $pair size 8 align 4
//! %second = offset $pair, 4, 1                %y: i32 = block 'merge {
//! store %second, %a                     =>      if %c { break 'merge(%b) }
//! if %c { store %second, %b }                   break 'merge(%a)
//! %y: i32 = load %second                      }
//! ```
//!
//! A stack slot that is also read at variable offsets keeps its stores, and loses only its loads at
//! constant offsets. That frees the counter of an iterator that owns an array.

mod bits;
mod copies;
mod liveness;
mod mem2reg;
mod partitions;

use crate::ir::{Function, Kernel};
use partitions::Partitions;

/// Stack slots that are larger, in bytes, stay in memory.
pub const MAX_PROMOTED_BYTES: u64 = 2048;

/// Runs on every function that the entry reaches.
pub fn run_on_kernel(kernel: &mut Kernel) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        run(&mut kernel.module.functions[id]);
    }
}

/// Promotes every stack slot that it can, and returns whether there was any.
pub fn run(function: &mut Function) -> bool {
    let mut promoted = false;
    // Promoting a stack slot that held the address of another stops that one from escaping.
    while !function.slots.is_empty() {
        let mut partitions = Partitions::new(function);
        let leaves_slots = partitions.leaves_slots;
        if leaves_slots && !partitions.has_promotable() {
            break;
        }
        // Splitting makes loads, which can make the stack slot at the other end promotable.
        while partitions.has_promotable_copies() {
            copies::split(function, &partitions);
            partitions = Partitions::new(function);
        }
        mem2reg::rewrite(function, partitions);
        promoted = true;
        if !leaves_slots {
            function.slots.clear();
        }
    }
    promoted
}
