//! Explicit SIMD: finds the kernels that use it, and takes their code to ordinary operations.
//!
//! On the CPU a vector is an array, and `native` has LLVM vectorise the library's loops. On a GPU each
//! thread becomes a warp. All of its lanes run the scalar code alike, each with a copy of the stack.
//!
//! | step | what it does |
//! | --- | --- |
//! | `classify` | Decides whether the kernel is explicit-SIMD, and refuses what such a kernel cannot have. |
//! | `attempts` | Lets lanes run an element's code side by side, where nobody can tell. |
//! | `elements` | Turns accesses through an element's address into accesses of its vector. |
//! | `rows` | Leaves each lane only its own elements of a local vector. |
//! | `arrays` | Does that for an array of vectors that a variable indexes. |
//! | `effects` | Makes each write happen once, and orders it with the other lanes' accesses. |
//! | `geometry` | Answers a thread's questions about the launch from the GPU's indices. |

mod arrays;
mod attempts;
mod classify;
mod code;
mod effects;
mod elements;
mod geometry;
mod homes;
mod native;
mod rows;

pub use geometry::{add_block_params, physical_block};

use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use super::remarks::Remarks;
use super::{Settings, late, properties};
use crate::abi::Spread;
use crate::analysis::CallGraph;
use crate::ir::*;
use crate::{Diagnostic, Properties};

/// A round frees the vectors whose addresses only those of the last round held.
const SPLIT_ROUNDS: usize = 8;

/// What is settled about an explicit-SIMD kernel before inlining, and so alike in every mode.
pub struct Class(Properties);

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
) -> Result<Option<Class>, Vec<Diagnostic>> {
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
        attempts::run(kernel, &graph, settings, remarks);
    }
    for id in kernel.module.reachable_functions(kernel.entry) {
        let function = &mut kernel.module.functions[id];
        code::rewrite(function, &mut |code, inst| match inst.op {
            Op::Simd(SimdOp::Mark, _) => {}
            Op::Simd(SimdOp::Lanewise(_), _) if is_spread => {}
            Op::Simd(SimdOp::Move { .. }, _) if properties.explicit_simd => code.push(inst),
            _ if is_spread => code.push(inst),
            _ => code.push(code::in_memory(inst)),
        });
    }
    Ok(properties.explicit_simd.then_some(Class(properties)))
}

impl Class {
    /// Lowers an inlined kernel, and gives the settings for the code that results.
    pub fn lower(
        &self,
        kernel: &mut Kernel,
        settings: &Settings,
        remarks: &mut Remarks,
    ) -> Settings {
        let Some(spread) = spread(self.0, settings) else {
            return *settings;
        };
        each_function(kernel, settings, |function, context| {
            attempts::give_up(function, context.module, remarks);
            canonicalise(function, context);
            for _ in 0..SPLIT_ROUNDS {
                late::unroll_loops(function, context);
                elements::run(function);
                if !rows::run(function) && !arrays::run(function) {
                    break;
                }
                canonicalise(function, context);
            }
        });
        effects::run(kernel, remarks);
        geometry::run(kernel, spread, settings.block);
        let physical = Settings {
            block: physical_block(spread, settings.block),
            ..*settings
        };
        each_function(kernel, &physical, canonicalise);
        physical
    }

    /// Removes what is left for the CPU after `optimise`.
    pub fn finish(&self, kernel: &mut Kernel) {
        for id in kernel.module.reachable_functions(kernel.entry) {
            native::run(&mut kernel.module.functions[id]);
        }
    }

    /// The kernel's properties, given those of its final code. How its threads cooperate stays as it
    /// was classified, as their mapping to the GPU's rests on that.
    pub fn properties(&self, last: Properties) -> Properties {
        Properties {
            may_panic: last.may_panic,
            may_spin: last.may_spin,
            // The check of a barrier adds some.
            shared_bytes: last.shared_bytes.max(self.0.shared_bytes),
            ..self.0
        }
    }
}

fn each_function(
    kernel: &mut Kernel,
    settings: &Settings,
    mut change: impl FnMut(&mut Function, &mut Context),
) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        with_function(kernel, id, |module, function, params| {
            change(function, &mut Context::new(module, settings, params))
        });
    }
}
