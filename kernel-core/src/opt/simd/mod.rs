//! Explicit SIMD: finds the kernels that use `Simd`, and lowers its operations to ordinary ones.
//!
//! On a target without hardware warps a vector is an array, and `vectorise_hints` has LLVM
//! vectorise the library's loops over it. On one with them, each thread becomes a warp. Every lane
//! runs the scalar code redundantly, with its own copy of the stack, and holds one element of each
//! *row* of `WARP_SIZE` elements. A lane's elements of a vector are its *fragment*.
//!
//! | step | what it does |
//! | --- | --- |
//! | `classify` | Refuses what an explicit-SIMD kernel cannot have, before inlining. |
//! | `speculation` | Lets the lanes run a closure on their elements in parallel, if it has no effects. |
//! | `elements` | Turns accesses through an element's address into extracts and inserts. |
//! | `distribute` | Replaces a local vector by a fragment in each lane, which SROA puts in registers. |
//! | `distribute_arrays` | Does that for an array of vectors that a variable indexes. |
//! | `memory` | Makes each write happen once, and orders it with the other lanes' accesses. |
//! | `launch_queries` | Computes the thread's indices and dimensions from those of the hardware. |

mod classify;
mod distribute;
mod distribute_arrays;
mod elements;
mod fragments;
mod lanes;
mod launch_queries;
mod memory;
mod speculation;
mod vectorise_hints;

pub use launch_queries::{add_block_params, physical_block};

use super::canonicalise::{Context, canonicalise};
use super::edit;
use super::remarks::Remarks;
use super::{Settings, late, properties};
use crate::abi::Spread;
use crate::analysis::CallGraph;
use crate::ir::*;
use crate::{Diagnostic, Properties};

/// Distributing some vectors can stop the addresses of others from escaping, so it is repeated.
const MAX_DISTRIBUTE_ITERATIONS: usize = 8;

/// What is decided about an explicit-SIMD kernel before inlining, so that no mode changes it.
pub struct ExplicitSimd(Properties);

/// How threads become warps, if they do on this target.
fn spread(properties: Properties, settings: &Settings) -> Option<Spread> {
    properties
        .spread()
        .filter(|_| settings.target.has(Capability::HardwareWarps))
}

/// Classifies a folded kernel, and removes its marks.
pub fn prepare(
    kernel: &mut Kernel,
    settings: &Settings,
    remarks: &mut Remarks,
) -> Result<Option<ExplicitSimd>, Vec<Diagnostic>> {
    let graph = CallGraph::new(kernel);
    if !graph.reaching(&kernel.module, |op| matches!(op, Op::Simd(..)))[index(kernel.entry)] {
        return Ok(None);
    }
    let properties = properties::derive(kernel);
    if properties.explicit_simd {
        classify::check(kernel, properties, settings)?;
        classify::favour_inlining(kernel, &graph);
    }
    let is_spread = spread(properties, settings).is_some();
    if is_spread {
        speculation::run(kernel, &graph, settings, remarks);
    }
    for id in kernel.module.reachable_functions(kernel.entry) {
        let function = &mut kernel.module.functions[id];
        edit::rewrite(function, |code, inst| match inst.op {
            Op::Simd(SimdOp::Mark, _) => {}
            Op::Simd(SimdOp::Lanewise(_), _) if is_spread => {}
            Op::Simd(SimdOp::Move { .. }, _) if properties.explicit_simd => code.push(inst),
            _ if is_spread => code.push(inst),
            _ => code.push(in_memory(inst)),
        });
    }
    Ok(properties.explicit_simd.then_some(ExplicitSimd(properties)))
}

impl ExplicitSimd {
    /// Lowers an inlined kernel, and returns the settings for the code that results.
    pub fn lower(
        &self,
        kernel: &mut Kernel,
        settings: &Settings,
        remarks: &mut Remarks,
    ) -> Settings {
        let Some(spread) = spread(self.0, settings) else {
            return *settings;
        };
        edit::each_function(kernel, |module, function, params| {
            speculation::fail_refused(function, module, remarks);
            let context = &mut Context::new(module, settings, params);
            canonicalise(function, context);
            for _ in 0..MAX_DISTRIBUTE_ITERATIONS {
                late::unroll_loops(function, context);
                elements::run(function);
                if !distribute::run(function) && !distribute_arrays::run(function) {
                    break;
                }
                canonicalise(function, context);
            }
        });
        memory::run(kernel, remarks);
        launch_queries::run(kernel, spread, settings.block);
        let physical = Settings {
            block: physical_block(spread, settings.block),
            ..*settings
        };
        edit::each_function(kernel, |module, function, params| {
            canonicalise(function, &mut Context::new(module, &physical, params))
        });
        physical
    }

    /// Removes the operations that a target without warps keeps through the late optimisations.
    pub fn finish(&self, kernel: &mut Kernel) {
        for id in kernel.module.reachable_functions(kernel.entry) {
            vectorise_hints::run(&mut kernel.module.functions[id]);
        }
    }

    /// The kernel's properties, given those of its final code. How its threads cooperate stays as
    /// it was classified, as their mapping to the GPU's rests on that.
    pub fn properties(&self, last: Properties) -> Properties {
        Properties {
            may_panic: last.may_panic,
            may_spin: last.may_spin,
            // The run-time check of a barrier adds shared memory.
            shared_bytes: last.shared_bytes.max(self.0.shared_bytes),
            ..self.0
        }
    }
}

/// Lowers a `Move` or `Element` for a vector that is a plain array. Other instructions stay.
fn in_memory(inst: Inst) -> Inst {
    let op = match inst.op {
        Op::Simd(SimdOp::Move { align }, args) => Op::Copy {
            to: args[0],
            from: args[1],
            size: args[2],
            align,
        },
        Op::Simd(SimdOp::Element(vector), args) => Op::Offset {
            base: args[0],
            index: args[1],
            stride: vector.element.size(),
            in_bounds: true,
        },
        op => op,
    };
    Inst { op, ..inst }
}
