//! Lowers a simple loop over a `Simd`'s elements straight to vector instructions.
//!
//! LLVM's loop vectoriser would make the same code. But an explicit-SIMD kernel has a loop for each
//! operation, and the time that LLVM takes for a loop grows with the number of loops before it.
//!
//! ```text
//! loop 'next(%i = 0) {
//!   %more = lt.u %i, 8
//!   if %more {} else { break 'done }
//!   %p = offset $a, %i, 4                     %x = load <8 x float>, $a
//!   %x: f32 = load %p                =>       %y = fmul %x, splat(%scale)
//!   %y = fmul %x, %scale                      store $b, %y
//!   %q = offset $b, %i, 4                     break 'done
//!   store %q, %y
//!   %j = add %i, 1
//!   continue 'next(%j)
//! }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Arithmetic, from_memory, in_memory, operands, to_memory};
use crate::analysis::{Flat, Memory, Provenance, as_conditional_exit, contains, jumps_to};
use crate::ir::*;
use crate::target::llvm::{Builder, Val};

/// A loop that counts from zero to a constant, whose iterations are independent and do not branch.
pub struct ElementLoop<'f> {
    function: &'f Function,
    pub counter: Value,
    pub count: u64,
    /// The comparison of the counter with `count`.
    pub test: Value,
    /// What runs after the last iteration.
    pub exit: &'f [Inst],
    steps: &'f [Inst],
    /// The array and element size behind each address.
    arrays: FxHashMap<Operand, (Operand, u64)>,
}

impl<'f> ElementLoop<'f> {
    /// Recognises the body of a loop whose one parameter, `counter`, starts at zero.
    pub fn new(
        function: &'f Function,
        provenance: &Provenance,
        (label, counter): (Label, Value),
        body: &'f [Inst],
    ) -> Option<Self> {
        let [test, branch, steps @ .., last] = body else {
            return None;
        };
        let index = Operand::from(counter);
        let Op::Compare(Comparison::Less(Sign::Unsigned), tested, Operand::Const(Type::I64, count)) =
            test.op
        else {
            return None;
        };
        let (exit, test) = (as_conditional_exit(&branch.op)?, test.results[0]);
        let increment = Op::Binary(BinaryOp::Add, index, Operand::usize(1));
        let next = steps.iter().find(|inst| inst.op == increment)?.results[0];
        let is_counted = tested == index
            && (exit.condition, exit.truth) == (test.into(), false)
            && !contains(exit.arm, &|op| jumps_to(op, label))
            && last.op
                == Op::Continue {
                    label,
                    args: vec![next.into()],
                };
        let found = ElementLoop {
            function,
            counter,
            count: count as u64,
            test,
            exit: exit.arm,
            steps,
            arrays: FxHashMap::from_iter(steps.iter().filter_map(|inst| match inst.op {
                Op::Offset {
                    base,
                    index: own,
                    stride,
                    ..
                } if own == index => Some((inst.results[0].into(), (base, stride))),
                _ => None,
            })),
        };
        let is_simple = steps.iter().all(|inst| found.has_vector_form(inst));
        (is_counted && is_simple && found.has_independent_iterations(provenance)).then_some(found)
    }

    fn has_vector_form(&self, inst: &Inst) -> bool {
        let is_lane = |operand| {
            operand != self.test.into()
                && !matches!(self.function.type_of(operand), Type::Ptr | Type::I128)
        };
        let is_element = |address, element| {
            let size = in_memory(self.function.type_of(element)).size();
            is_lane(element) && (self.arrays.get(&address)).is_some_and(|array| array.1 == size)
        };
        let result = || Operand::from(inst.results[0]);
        match inst.op {
            Op::Offset { base, .. } => {
                self.arrays.contains_key(&result()) && !self.arrays.contains_key(&base)
            }
            Op::Load {
                address,
                access: Access::Plain,
                ..
            } => is_element(address, result()),
            Op::Store {
                address,
                value,
                access: Access::Plain,
                ..
            } => is_element(address, value),
            Op::Query(_) => false,
            ref op => op.is_pure() && is_lane(result()) && operands(op).into_iter().all(is_lane),
        }
    }

    /// Whether each array that is written is either the same as each other array, or apart from it.
    fn has_independent_iterations(&self, provenance: &Provenance) -> bool {
        let is_off_stack = |base| !provenance.memory(base).intersects(Memory::Stack);
        let are_apart = |a, b| match (provenance.object(a), provenance.object(b)) {
            (Flat::One(Operand::StackSlot(a)), Flat::One(Operand::StackSlot(b))) => a != b,
            (Flat::One(Operand::StackSlot(_)), _) => is_off_stack(b),
            (_, Flat::One(Operand::StackSlot(_))) => is_off_stack(a),
            _ => false,
        };
        self.steps.iter().all(|inst| {
            let Op::Store { address, .. } = inst.op else {
                return true;
            };
            let written = self.arrays[&address];
            (self.arrays.values()).all(|&other| other == written || are_apart(other.0, written.0))
        })
    }

    /// Emits the `width` iterations from `first` on. `outer` gives the operands that are defined
    /// outside the loop.
    pub fn emit<'c>(
        &self,
        b: &Builder<'c>,
        arithmetic: &Arithmetic<'_, 'c>,
        (first, width): (u64, u32),
        outer: &FxHashMap<Operand, Val<'c>>,
    ) {
        let indices = (first..first + u64::from(width)).map(|index| b.i64(index));
        let mut vectors = FxHashMap::default();
        vectors.insert(Operand::from(self.counter), b.constant_vector(indices));
        let start = |address| {
            let (base, size) = self.arrays[&address];
            b.offset(outer[&base], b.i64(first), size)
        };
        for inst in self.steps {
            let vector = |operand| match vectors.get(&operand) {
                Some(&vector) => vector,
                None => b.splat(outer[&operand], width),
            };
            let ty = || self.function.values[inst.results[0]];
            let result = match inst.op {
                Op::Offset { .. } => continue,
                Op::Store {
                    address,
                    value,
                    align,
                    ..
                } => {
                    b.store(start(address), to_memory(b, vector(value)), align);
                    continue;
                }
                Op::Load { address, align, .. } => {
                    let stored = b.vector_ty(b.ty(in_memory(ty())), width);
                    from_memory(b, b.load(stored, start(address), align), ty())
                }
                ref op => {
                    let args = Vec::from_iter(operands(op).into_iter().map(vector));
                    arithmetic.compute(op, &args, ty())
                }
            };
            vectors.insert(inst.results[0].into(), result);
        }
    }

    /// The operands that are defined outside the loop.
    pub fn inputs(&self) -> Vec<Operand> {
        let results = self.steps.iter().flat_map(|inst| &inst.results);
        let own = FxHashSet::from_iter(
            results
                .chain([&self.counter])
                .map(|&own| Operand::from(own)),
        );
        let used = self.steps.iter().flat_map(|inst| operands(&inst.op));
        used.filter(|operand| !own.contains(operand)).collect()
    }
}
