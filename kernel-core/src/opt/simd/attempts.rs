//! Decides which element-wise code the lanes may run side by side.
//!
//! The library first attempts each row in all lanes at once, and falls back on a loop over the
//! elements in order. An attempt may only succeed if it has no effect, so that the order cannot be
//! seen. A lane that would panic makes it fail, and the loop then panics at the right element.

use super::code::{self, Code, word};
use crate::analysis::{CallGraph, MemorySet, Provenance, contains, size};
use crate::ir::*;
use crate::opt::Settings;
use crate::opt::canonicalise::{Context, canonicalise};
use crate::opt::edit::{self, with_function};
use crate::opt::inline::{Expander, Reason};
use crate::opt::remarks::Remarks;

/// The most instructions of an element's code, with all that it calls.
const MAX_SIZE: usize = 50_000;

const ATTEMPT: Op = Op::Simd(SimdOp::Attempt, Vec::new());

pub fn run(kernel: &mut Kernel, graph: &CallGraph, settings: &Settings, remarks: &mut Remarks) {
    let functions = &kernel.module.functions;
    let is_recursive = graph.spread_up(|id| graph.is_recursive(id));
    let mut sizes = vec![0usize; functions.len()];
    let mut attempts = Vec::new();
    for id in graph.bottom_up() {
        let (body, callees) = (&functions[id].body, graph.callees(id).iter());
        sizes[index(id)] =
            callees.fold(size(body), |sum, &id| sum.saturating_add(sizes[index(id)]));
        attempts.extend(
            body.iter()
                .position(|inst| inst.op == ATTEMPT)
                .map(|at| (id, at)),
        );
    }
    for (id, position) in attempts {
        with_function(kernel, id, |module, function, params| {
            let attempt = function.body.remove(position);
            let binding = vec![Operand::bool(true)];
            let binding = edit::bind(function, attempt.results, binding, attempt.site);
            function.body.insert(position, binding);
            // A call would hide where its stores go, and be lowered for a whole warp.
            let is_whole = !is_recursive[index(id)] && sizes[index(id)] <= MAX_SIZE;
            if is_whole {
                Expander::new(module, remarks, &|_, _| Some(Reason::Lanes)).expand(function);
                canonicalise(function, &mut Context::new(module, settings, params));
            }
            match is_whole && has_no_effect(module, function) {
                true => allow(function, attempt.site),
                false => refuse(function, attempt.site),
            }
        });
    }
}

fn has_no_effect(module: &Module, function: &Function) -> bool {
    let provenance = Provenance::new(module, function, &[]);
    !contains(&function.body, &|op| match *op {
        Op::Store { address: to, .. } | Op::Copy { to, .. } => provenance
            .memory(to)
            .intersects(MemorySet::WRITABLE_OFF_STACK),
        Op::Load { access, .. } => access == Access::Atomic,
        Op::Simd(op, _) => !matches!(op, SimdOp::Row(_) | SimdOp::Lane),
        Op::Block { .. } | Op::If { .. } => false,
        _ => !op.is_pure() && !op.is_terminator(),
    })
}

fn zeros(types: &[Type]) -> Vec<Operand> {
    types.iter().map(|&ty| Operand::Const(ty, 0)).collect()
}

/// Turns each panic into a vote against the attempt.
fn allow(function: &mut Function, site: SiteId) {
    let (label, mut may_panic) = (function.new_label(), false);
    let failure = zeros(&function.results);
    walk_mut(&mut function.body, &mut |inst| {
        inst.op = match &mut inst.op {
            Op::Return(args) => Op::Break {
                label,
                args: std::mem::take(args),
            },
            Op::Panic { .. } => {
                may_panic = true;
                let args = failure.clone();
                Op::Break { label, args }
            }
            &mut Op::Load {
                address,
                align,
                access: Access::Racy,
            } => Op::Simd(SimdOp::Load { align }, vec![address]),
            _ => return,
        }
    });
    let results: Vec<Value> = (function.results.iter())
        .map(|&ty| function.values.alloc(ty))
        .collect();
    let mut values = edit::operands(&results);
    let body = std::mem::take(&mut function.body);
    let mut body = vec![edit::block(label, body, results, site)];
    let mut code = Code::new(function, &mut body, site);
    if let Some(succeeded) = values.last_mut().filter(|_| may_panic) {
        let votes = code.value(Op::Simd(SimdOp::Ballot, vec![*succeeded]));
        *succeeded = code.equal(votes, word(u32::MAX));
    }
    code.perform(Op::Return(values));
    function.body = body;
}

/// Leaves only the `Attempt`, for [`give_up`] to find where the user's code has it.
fn refuse(function: &mut Function, site: SiteId) {
    let (mut body, mut values) = (Region::new(), zeros(&function.results));
    let mut code = Code::new(function, &mut body, site);
    values.pop();
    values.push(code.value(ATTEMPT));
    code.perform(Op::Return(values));
    function.body = body;
}

/// Fails the attempts that were refused.
pub fn give_up(function: &mut Function, module: &Module, remarks: &mut Remarks) {
    code::rewrite(function, &mut |code, inst| match inst.op {
        Op::Simd(SimdOp::Attempt, _) => {
            let message = "a GPU takes these elements one at a time, as their code has effects, \
                           uses `Simd`, is recursive or is very large";
            remarks.note(module, "simd", inst.site, message.to_owned());
            code.define(inst.results, Operand::bool(false));
        }
        Op::Simd(SimdOp::Lane, _) => code.push(Inst {
            op: Op::Query(Query::Lane),
            ..inst
        }),
        _ => code.push(inst),
    });
}
