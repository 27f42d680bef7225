//! Calls: of a gang's version of the function if it has one, and otherwise of a thread's for each lane.
//!
//! A version takes its arguments in the forms that cross a label, then its implicit_param values and the
//! mask. It returns a vector or mask for each result, and whether it panicked.

use super::{Gang, Start};
use crate::ir::*;
use crate::target::cpu::vector::plan::Callee;
use crate::target::llvm::{FunctionValue, Odds, Place, Ty, Val};
use crate::target::lower::ImplicitArgs;

impl<'a, 'c> Gang<'a, 'c> {
    pub(super) fn call(
        &self,
        function: FuncId,
        args: &[Operand],
        results: &[Type],
    ) -> Vec<Val<'c>> {
        let Some(callee) = self.plan.callee(function, args) else {
            return self.each_lane(args, results, |lane, args| {
                let (results, panicked) = self
                    .program
                    .call(function, args, |name| self.implicit_arg(name, lane));
                panicked
                    .into_iter()
                    .for_each(|panicked| self.leave_if(panicked));
                results
            });
        };
        let pass = |(&param, &arg): (&Value, &Operand)| match callee.plan.shape(param).stride() {
            Some(_) => self.line(arg).expect("the plan found it linear").base,
            None => self.whole(arg),
        };
        let hidden = self
            .program
            .implicit_params(function)
            .iter()
            .map(|&name| self.implicit.get(name));
        let args = callee.plan.function.params.iter().zip(args).map(pass);
        let args: Vec<_> = args.chain(hidden).chain([self.mask]).collect();
        let mut results = self.b.call(self.version(function, callee, &args), &args);
        let panicked = results.pop().expect("the flag comes last");
        if self.program.survey.needs(function).may_panic {
            self.leave_if(panicked);
        }
        results
    }

    fn leave_if(&self, panicked: Val<'c>) {
        self.panicked
            .borrow_mut()
            .jump_if(self.b, panicked, Odds::Unlikely, &[]);
    }

    /// All lanes of a value.
    fn whole(&self, operand: Operand) -> Val<'c> {
        match self.type_of(operand) {
            Type::Bool => self.bits(operand),
            _ => self.vector(operand),
        }
    }

    /// Defines a version when it is first called, with `model` for its arguments.
    fn version(&self, id: FuncId, callee: &Callee, model: &[Val<'c>]) -> FunctionValue<'c> {
        let (b, source) = (self.b, &callee.plan.function);
        let name = format!("gang{}_{}", callee.number, self.thread.isa.name);
        if let Some(function) = b.module.get_function(&name) {
            return function;
        }
        let whole_ty = |&ty: &Type| {
            if ty == Type::Bool {
                self.mask.get_type()
            } else {
                self.vector_ty(ty)
            }
        };
        let params: Vec<Ty> = model.iter().map(|arg| arg.get_type()).collect();
        let results: Vec<Ty> = source.results.iter().map(whole_ty).collect();
        let function = b.function(
            &name,
            &params,
            &[&results[..], &[b.ty(Type::Bool)]].concat(),
        );
        b.attribute(function, Place::Function, "noinline", 0);
        self.thread.isa.prepare(b, function);
        b.aside(|| {
            let mut args = b.define(function);
            let mask = args.pop().expect("the mask comes last");
            let hidden = self
                .program
                .implicit_params(id)
                .iter()
                .copied()
                .zip(args.split_off(source.params.len()));
            let start = Start {
                implicit: ImplicitArgs(hidden.collect()),
                mask,
                divided: Vec::new(),
            };
            let mut gang = Gang::new(&callee.plan, self.program, self.thread, start);
            gang.bind(&source.params, &args);
            if gang.region(&source.body) {
                let values = callee.results.iter().map(|&value| gang.whole(value.into()));
                b.ret(&Vec::from_iter(values.chain([b.bool(false)])));
            }
            let exits = gang.exits();
            // Only a gang with no lanes left would go there, and every lane returns or panics.
            if exits.returned.land(b).is_some() {
                b.unreachable();
            }
            if exits.panicked.land(b).is_some() {
                b.ret(&Vec::from_iter(
                    results.iter().map(|&ty| b.undef(ty)).chain([b.bool(true)]),
                ));
            }
        });
        function
    }
}
