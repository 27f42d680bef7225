//! Decides which element-wise closures the lanes may run in parallel, speculatively.
//!
//! For `map` and `from_fn` the library first speculates: it runs the closure on a whole row at
//! once. If that fails, it falls back on a loop over the elements in order. Speculation is allowed
//! only for code without effects, so the order cannot be observed. A lane that would panic votes to
//! bail out instead, and the fallback then panics at the right element.
//!
//! ```text
//! %ok = simd.speculate                  %y: f32, %ok: bool = block 'b {
//! if %bad { panic !m }          =>        if %bad { break 'b(0.0, false) }
//! return(%x, %ok)                         break 'b(%x, true)
//!                                       }
//!                                       %votes = simd.ballot %ok
//!                                       %all = eq %votes, -1
//!                                       return(%y, %all)
//! ```

use crate::analysis::{CallGraph, MemorySet, Provenance, contains, size};
use crate::ir::*;
use crate::opt::Settings;
use crate::opt::canonicalise::{Context, canonicalise};
use crate::opt::edit::{self, Builder, const_i32, with_function};
use crate::opt::inline::{Expander, Reason};
use crate::opt::remarks::Remarks;

/// The most instructions of an element's code, with all that it calls.
const MAX_SIZE: usize = 50_000;

const SPECULATE: Op = Op::Simd(SimdOp::Speculate, Vec::new());

/// Allows or refuses the speculation of each function that starts one.
pub fn run(kernel: &mut Kernel, graph: &CallGraph, settings: &Settings, remarks: &mut Remarks) {
    let functions = &kernel.module.functions;
    let is_recursive = graph.spread_up(|id| graph.is_recursive(id));
    let mut sizes = vec![0usize; functions.len()];
    let mut speculations = Vec::new();
    for id in graph.bottom_up() {
        let (body, callees) = (&functions[id].body, graph.callees(id).iter());
        sizes[index(id)] =
            callees.fold(size(body), |sum, &id| sum.saturating_add(sizes[index(id)]));
        speculations.extend(
            body.iter()
                .position(|inst| inst.op == SPECULATE)
                .map(|at| (id, at)),
        );
    }
    for (id, position) in speculations {
        with_function(kernel, id, |module, function, params| {
            let marker = function.body.remove(position);
            let binding = vec![Operand::bool(true)];
            let binding = edit::bind(function, marker.results, binding, marker.site);
            function.body.insert(position, binding);
            // A call would hide where its stores go, and be lowered for a whole warp.
            let can_inline = !is_recursive[index(id)] && sizes[index(id)] <= MAX_SIZE;
            if can_inline {
                Expander::new(module, remarks, &|_, _| Some(Reason::Lanes)).expand(function);
                canonicalise(function, &mut Context::new(module, settings, params));
            }
            match can_inline && has_no_effect(module, function) {
                true => allow(function, marker.site),
                false => refuse(function, marker.site),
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

/// Turns each panic into a vote to bail out, and returns success only if no lane voted so.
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
    let mut code = Builder::new(function, &mut body, site);
    if let Some(succeeded) = values.last_mut().filter(|_| may_panic) {
        let votes = code.emit(Op::Simd(SimdOp::Ballot, vec![*succeeded]));
        *succeeded = code.equal(votes, const_i32(u32::MAX));
    }
    code.statement(Op::Return(values));
    function.body = body;
}

/// Leaves only the marker, so that after inlining [`fail_refused`] can remark on it at the user's
/// call.
fn refuse(function: &mut Function, site: SiteId) {
    let (mut body, mut values) = (Region::new(), zeros(&function.results));
    let mut code = Builder::new(function, &mut body, site);
    values.pop();
    values.push(code.emit(SPECULATE));
    code.statement(Op::Return(values));
    function.body = body;
}

/// Makes each speculation that was refused fail, and lowers `Lane`.
pub fn fail_refused(function: &mut Function, module: &Module, remarks: &mut Remarks) {
    edit::rewrite(function, |code, inst| match inst.op {
        Op::Simd(SimdOp::Speculate, _) => {
            let message = "a GPU takes these elements one at a time, as their code has effects, \
                           uses `Simd`, is recursive or is very large";
            remarks.note(module, "simd", inst.site, message.to_owned());
            code.bind(inst.results, Operand::bool(false));
        }
        Op::Simd(SimdOp::Lane, _) => code.push(Inst {
            op: Op::Query(Query::Lane),
            ..inst
        }),
        _ => code.push(inst),
    });
}
