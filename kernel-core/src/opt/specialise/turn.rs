//! What the text of one loop shows.

use rustc_hash::FxHashMap;

use crate::ir::*;

pub struct Turn<'a> {
    pub params: &'a [Value],
    pub init: &'a [Operand],
    pub body: &'a [Inst],
    /// The arguments of each `Continue`.
    pub continues: Vec<&'a [Operand]>,
    /// Every value that is defined inside.
    inner: FxHashMap<Value, Option<&'a Op>>,
}

impl<'a> Turn<'a> {
    pub fn new(own: Label, params: &'a [Value], init: &'a [Operand], body: &'a [Inst]) -> Turn<'a> {
        let mut inner: FxHashMap<_, _> = params.iter().map(|&param| (param, None)).collect();
        let mut continues = Vec::new();
        walk(body, &mut |inst| {
            inner.extend(inst.results.iter().map(|&result| (result, Some(&inst.op))));
            match &inst.op {
                Op::Loop { params, .. } => inner.extend(params.iter().map(|&param| (param, None))),
                Op::Continue { label, args } if *label == own => continues.push(&args[..]),
                _ => {}
            }
        });
        Turn {
            params,
            init,
            body,
            continues,
            inner,
        }
    }

    pub fn is_invariant(&self, operand: Operand) -> bool {
        !matches!(operand, Operand::Value(value) if self.inner.contains_key(&value))
    }

    /// The operation inside the loop that gives an operand.
    pub fn definition(&self, operand: Operand) -> Option<&'a Op> {
        let Operand::Value(value) = operand else {
            return None;
        };
        *self.inner.get(&value)?
    }

    /// Which parameter an operand is.
    pub fn position(&self, operand: Operand) -> Option<usize> {
        self.params
            .iter()
            .position(|&param| operand == param.into())
    }

    /// The invariant that is added to or subtracted from a parameter to give `next`.
    pub fn step_to(&self, position: usize, next: Operand) -> Option<(BinaryOp, Operand)> {
        match *self.definition(next)? {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), from, by)
            | Op::Binary(op @ BinaryOp::Add, by, from)
                if from == self.params[position].into() && self.is_invariant(by) =>
            {
                Some((op, by))
            }
            _ => None,
        }
    }

    /// The step that every `Continue` makes.
    pub fn step(&self, position: usize) -> Option<(BinaryOp, Operand)> {
        let mut steps = self
            .continues
            .iter()
            .map(|args| self.step_to(position, args[position]));
        let first = steps.next()?;
        first.filter(|_| steps.all(|step| step == first))
    }
}
