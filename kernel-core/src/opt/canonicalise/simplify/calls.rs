//! Interprocedural constant propagation. A call whose arguments are all constants is run by the
//! interpreter and removed. A result that the callee always returns as one constant is replaced,
//! and the call stays for its effects.
//!
//! ```text
//! %p = call @is_prime(97)     =>    return(true)
//! return(%p)
//! ```

use rustc_hash::FxHashMap;

use super::Simplifier;
use crate::eval::{self, BytecodeCache};
use crate::ir::*;

/// The most steps of the interpreter for one call, and for all calls of a kernel.
const STEPS_PER_CALL: u64 = 100_000;
const STEPS_PER_KERNEL: u64 = 4_000_000;

/// Evaluates calls of the functions that the `fold` stage has finished, and caches the outcomes.
#[derive(Default)]
pub struct CallFolder {
    programs: BytecodeCache,
    steps_used: u64,
    finished: FxHashMap<FuncId, Summary>,
    outcomes: FxHashMap<(FuncId, Vec<Operand>), Option<Vec<Operand>>>,
    folded: Vec<(SiteId, FuncId, Vec<Operand>)>,
}

struct Summary {
    /// Each result, if it is always one constant.
    results: Vec<Option<Operand>>,
    makes_calls: bool,
}

fn is_constant(operand: &Operand) -> bool {
    !matches!(operand, Operand::Value(_) | Operand::StackSlot(_))
}

impl CallFolder {
    /// Allows calls of a function to fold. Nothing that it can call may change afterwards.
    pub fn finish(&mut self, id: FuncId, function: &Function) {
        let mut results: Option<Vec<Option<Operand>>> = None;
        let mut makes_calls = false;
        walk(&function.body, &mut |inst| match &inst.op {
            Op::Call { .. } => makes_calls = true,
            Op::Return(args) => {
                let results = results.get_or_insert_with(|| {
                    args.iter()
                        .map(|&arg| Some(arg).filter(is_constant))
                        .collect()
                });
                results
                    .iter_mut()
                    .zip(args)
                    .for_each(|(result, arg)| *result = result.filter(|result| result == arg));
            }
            _ => {}
        });
        let results = results.unwrap_or_default();
        let summary = Summary {
            results,
            makes_calls,
        };
        self.finished.insert(id, summary);
    }

    /// Whether running this call may give a constant that inlining it would hide.
    pub fn should_try_first(&self, callee: FuncId, args: &[Operand]) -> bool {
        args.iter().all(is_constant)
            && self
                .finished
                .get(&callee)
                .is_some_and(|summary| summary.makes_calls)
    }

    /// The site, callee and results of each call that was removed since this was last called.
    pub fn take_folded(&mut self) -> Vec<(SiteId, FuncId, Vec<Operand>)> {
        std::mem::take(&mut self.folded)
    }

    fn run(&mut self, module: &Module, callee: FuncId, args: &[Operand]) -> Option<Vec<Operand>> {
        if !args.iter().all(is_constant) || !self.finished.contains_key(&callee) {
            return None;
        }
        let outcome = self
            .outcomes
            .entry((callee, args.to_vec()))
            .or_insert_with(|| {
                let allowed = STEPS_PER_CALL.min(STEPS_PER_KERNEL - self.steps_used);
                let mut left = allowed;
                let results =
                    eval::constant_call(module, &mut self.programs, callee, args, &mut left);
                self.steps_used += allowed - left;
                results
            });
        outcome.clone()
    }
}

impl Simplifier<'_> {
    pub(super) fn call(&mut self, inst: Inst) {
        if let (Op::Call { callee, args }, Some(calls)) = (&inst.op, &mut self.calls) {
            if let Some(results) = calls.run(self.module, *callee, args) {
                for (&result, &value) in inst.results.iter().zip(&results) {
                    self.replaced[index(result)] = Some(value);
                }
                return calls.folded.push((inst.site, *callee, results));
            }
            if let Some(summary) = calls.finished.get(callee) {
                for (&result, &value) in inst.results.iter().zip(&summary.results) {
                    self.replaced[index(result)] = value;
                }
            }
        }
        self.keep(inst);
    }
}
