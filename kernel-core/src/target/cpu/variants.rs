//! Function multiversioning: defines an entry for each instruction set that is worth one.
//!
//! The first variant uses the scalar tier and runs on every processor. A later one uses the vector
//! tier if its plan succeeds. The runtime calls the best variant that the processor supports.

use rustc_hash::FxHashMap;

use super::isa::{Host, InstructionSet};
use super::layout::Layout;
use super::machine::{CpuThread, PanicFunctions};
use super::vector::{NotVectorised, Plan, Vectorise};
use super::{entry, scalar, vector};
use crate::ir::FuncId;
use crate::opt::MAX_RECURSION_DEPTH;
use crate::target::llvm::{Builder, FunctionValue};
use crate::target::lower::{Constants, KernelSummary, Program};
use crate::{Remark, Report};

/// Stack for return addresses, red zones and the C library.
const SPARE_STACK_BYTES: u64 = 8192;

/// The code for one instruction set.
pub struct Variant<'c> {
    pub isa: &'static InstructionSet,
    pub entry: FunctionValue<'c>,
    /// The lanes in a gang, if it uses the vector tier.
    pub width: Option<u32>,
    /// The most blocks whose shared memory it keeps at once.
    pub blocks: u32,
    /// The end of each called function's symbol.
    symbols: FxHashMap<FuncId, String>,
}

/// Defines the variants, with the most widely supported first, and reports which tier each uses.
pub fn define<'c>(
    b: &Builder<'c>,
    host: &Host,
    summary: &KernelSummary,
    layout: &Layout,
    policy: Vectorise,
    report: &mut Report,
) -> Vec<Variant<'c>> {
    let (constants, panics) = (Constants::define(b, summary, 0), PanicFunctions::default());
    let (mut variants, mut outcomes): (Vec<Variant>, _) = (Vec::new(), Vec::new());
    for isa in host.instruction_sets {
        let plan = isa.vectors.and_then(|vectors| {
            let plan = Plan::new(summary, layout, vectors, policy);
            outcomes.push((isa, plan.as_ref().map(describe).map_err(|why| *why)));
            plan.ok()
        });
        // The scalar tier gains from a fused multiply-add, but from wider vectors only in an
        // explicit-SIMD kernel.
        let adds_nothing = |last: &Variant| {
            last.isa.requires == isa.requires
                || last.isa.lowering.fusion == isa.lowering.fusion && !layout.explicit_simd
        };
        if plan.is_none() && variants.last().is_some_and(adds_nothing) {
            continue;
        }
        let mut thread = CpuThread::new(&summary.kernel.module, isa, layout, &panics);
        let suffix = format!("_{}", isa.name);
        let program = Program::new(b, summary, &constants, &mut thread, None, &suffix);
        let entry = entry::define(&program, &thread, |launch| match &plan {
            Some(plan) => vector::run(plan, &program, &thread, launch, variants[0].entry),
            None => scalar::run(&program, &thread, launch),
        });
        variants.push(Variant {
            isa,
            entry,
            blocks: (plan.as_ref().and_then(|plan| plan.fission.as_ref()))
                .map_or(1, |fission| fission.blocks),
            width: plan.map(|plan| plan.width),
            symbols: program.symbols(),
        });
    }
    report.remarks.extend(remark(&outcomes));
    variants
}

fn describe(plan: &Plan) -> String {
    match &plan.along_y {
        Some(along_y) => format!(
            "{} threads at a time along y, or {} along x if there are few rows",
            along_y.width, plan.width
        ),
        None => format!("{} threads at a time", plan.width),
    }
}

/// Says how the first instruction set with vectors runs the kernel, and how later ones differ.
fn remark(outcomes: &[(&InstructionSet, Result<String, NotVectorised>)]) -> Option<Remark> {
    let describe = |outcome: &Result<String, NotVectorised>| match outcome {
        Ok(how) => how.clone(),
        Err(reason) => format!("one thread at a time, as {reason}"),
    };
    let ((_, first), later) = outcomes.split_first()?;
    let mut message = format!("the CPU runs {}", describe(first));
    for (isa, outcome) in later.iter().filter(|(_, outcome)| outcome != first) {
        message += &format!("; with {}, {}", isa.name, describe(outcome));
    }
    Some(Remark {
        pass: "vectorise",
        position: None,
        message,
    })
}

/// A bound on the stack that a call of an entry needs, given the size of each function's frame.
pub fn stack_bytes(summary: &KernelSummary, variants: &[Variant], frames: &[(String, u64)]) -> u64 {
    let frame = |id| {
        let is_its = |name: &str| variants.iter().any(|one| name.ends_with(&one.symbols[&id]));
        let sizes = frames.iter().filter(|(name, _)| is_its(name));
        sizes.map(|&(_, size)| size).max().unwrap_or(0) + 16
    };
    let each_once: u64 = frames.iter().map(|(_, size)| size).sum();
    let largest = summary.recursive_functions().into_iter().map(frame).max();
    let linkage = 16 * frames.len() as u64;
    each_once + linkage + largest.unwrap_or(0) * u64::from(MAX_RECURSION_DEPTH) + SPARE_STACK_BYTES
}
