//! Calls a function's SIMD clone if it has one, and otherwise its scalar code for each active lane.
//!
//! A clone takes the base of each affine argument and a vector or mask for each varying one. Lane
//! 0's implicit arguments and the execution mask follow. It returns a vector or mask for each
//! result, and then whether it panicked.

use super::{Emitter, GangStart};
use crate::ir::*;
use crate::target::cpu::vector::plan::SimdClone;
use crate::target::llvm::{AttributeLoc, FunctionValue, Likelihood, Ty, Val};
use crate::target::lower::ImplicitArgs;

impl<'a, 'c> Emitter<'a, 'c> {
    pub(super) fn call(
        &self,
        function: FuncId,
        args: &[Operand],
        results: &[Type],
    ) -> Vec<Val<'c>> {
        let Some(callee) = self.plan.callee(function, args) else {
            return self.scalarise(args, results, |lane, args| {
                let implicit = |name| self.implicit_arg(name, lane);
                let (results, panicked) = self.program.call(function, args, implicit);
                if let Some(panicked) = panicked {
                    self.leave_if(panicked);
                }
                results
            });
        };
        let pass = |(&param, &arg): (&Value, &Operand)| match callee.plan.shape(param).stride() {
            Some(_) => self.affine(arg).expect("the plan found it affine").base,
            None => self.vector_or_mask(arg),
        };
        let implicit = self.program.implicit_params(function).iter();
        let implicit = implicit.map(|&name| self.implicit.get(name));
        let args = callee.plan.function.params.iter().zip(args).map(pass);
        let args: Vec<_> = args.chain(implicit).chain([self.mask]).collect();
        let mut results = self
            .b
            .call(self.define_clone(function, callee, &args), &args);
        let panicked = results.pop().expect("the flag comes last");
        if self.program.summary.needs(function).may_panic {
            self.leave_if(panicked);
        }
        results
    }

    fn leave_if(&self, panicked: Val<'c>) {
        self.panicked
            .borrow_mut()
            .jump_if(self.b, panicked, Likelihood::Unlikely, &[]);
    }

    /// All lanes of a value, as a mask if it is a `Bool` and otherwise as a vector.
    fn vector_or_mask(&self, operand: Operand) -> Val<'c> {
        match self.type_of(operand) {
            Type::Bool => self.mask_of(operand),
            _ => self.vector(operand),
        }
    }

    /// The LLVM function of a clone. The first call defines it, with parameters of the same types
    /// as `model`.
    fn define_clone(&self, id: FuncId, callee: &SimdClone, model: &[Val<'c>]) -> FunctionValue<'c> {
        let (b, source) = (self.b, &callee.plan.function);
        let name = format!("gang{}_{}", callee.number, self.thread.isa.name);
        if let Some(function) = b.module.get_function(&name) {
            return function;
        }
        let result_ty = |&ty: &Type| match ty {
            Type::Bool => self.mask.get_type(),
            _ => self.vector_ty(ty),
        };
        let params: Vec<Ty> = model.iter().map(|arg| arg.get_type()).collect();
        let results: Vec<Ty> = source.results.iter().map(result_ty).collect();
        let with_flag = [&results[..], &[b.ty(Type::Bool)]].concat();
        let function = b.function(&name, &params, &with_flag);
        b.attribute(function, AttributeLoc::Function, "noinline", 0);
        self.thread.isa.prepare(b, function);
        b.aside(|| {
            let mut args = b.define(function);
            let mask = args.pop().expect("the mask comes last");
            let implicit = self.program.implicit_params(id).iter().copied();
            let implicit = implicit.zip(args.split_off(source.params.len()));
            let start = GangStart {
                implicit: ImplicitArgs(implicit.collect()),
                mask,
                div_rems: Vec::new(),
            };
            let mut gang = Emitter::new(&callee.plan, self.program, self.thread, start);
            gang.bind(&source.params, &args);
            if gang.region(&source.body) {
                let values = callee
                    .results
                    .iter()
                    .map(|&value| gang.vector_or_mask(value.into()));
                b.ret(&Vec::from_iter(values.chain([b.bool(false)])));
            }
            let exits = gang.exits();
            // Control would get here if no lane were left, but every lane of a callee reaches its
            // end or panics.
            if exits.returned.land(b).is_some() {
                b.unreachable();
            }
            if exits.panicked.land(b).is_some() {
                let values = results.iter().map(|&ty| b.undef(ty));
                b.ret(&Vec::from_iter(values.chain([b.bool(true)])));
            }
        });
        function
    }
}
