//! Derives a kernel's [`Properties`] from the operations that it reaches. They are recomputed from
//! the code, so no pass has to keep them up to date.

use crate::Properties;
use crate::analysis::{CallGraph, spins, waiting_loops};
use crate::ir::*;

pub fn derive(kernel: &Kernel) -> Properties {
    let module = &kernel.module;
    let functions = module.reachable_functions(kernel.entry);
    let loops = waiting_loops(kernel, &CallGraph::new(kernel));
    let mut properties = Properties {
        may_spin: functions.iter().any(|&id| spins(&loops, id)),
        ..Properties::default()
    };
    for &id in &functions {
        walk(&module.functions[id].body, &mut |inst| match inst.op {
            Op::Barrier(Scope::Block) => properties.uses_barrier = true,
            Op::Barrier(Scope::Warp) | Op::Shuffle { .. } | Op::Ballot(_) => {
                properties.uses_warp = true
            }
            Op::Gpu { ref op, .. } => properties.uses_warp |= op.is_convergent(),
            Op::Query(Query::DynamicSharedBytes) => properties.uses_dynamic_shared = true,
            Op::Simd(SimdOp::Mark, _) => properties.explicit_simd = true,
            Op::Panic { .. } => properties.may_panic = true,
            _ => {}
        });
    }
    for global in module.reachable_globals(&functions) {
        match module.globals[global] {
            Global::Shared { size } => {
                properties.shared_bytes = properties
                    .shared_bytes
                    .saturating_add(size.next_multiple_of(SHARED_ALIGN) as usize)
            }
            Global::DynamicShared => properties.uses_dynamic_shared = true,
            Global::Constant(_) | Global::Symbol => {}
        }
    }
    properties
}
