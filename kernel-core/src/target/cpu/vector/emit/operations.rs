//! Every instruction that is not control flow.

use super::Gang;
use super::values::{Lanes, Line};
use crate::ir::*;
use crate::target::cpu::coroutine::shuffle_source;
use crate::target::cpu::vector::plan::{Shape, has_effect};
use crate::target::llvm::{Odds, Opcode, Val};
use crate::target::lower::{ImplicitParam, operands};

/// The most operations that each use of a deferred value may repeat.
const MAX_DEFERRED_SIZE: u32 = 16;
/// The same for 128-bit integers, which vectors cannot hold and lanes compute one by one.
const MAX_WIDE_SIZE: u32 = 100;

impl<'a, 'c> Gang<'a, 'c> {
    pub(super) fn operation(&mut self, inst: &'a Inst) {
        let (b, op) = (self.b, &inst.op);
        if self.is_hopeful() && has_effect(inst) {
            self.set_hopeful(false);
        }
        if let Some(name) = inst.results.first() {
            if let Some(&cache) = self.plan.locality.prefetched.get(name) {
                return self.prefetch(op, cache);
            }
            if let Some(field) = self.plan.fields.get(name)
                && self.is_known_full()
            {
                return self.access_record(op, field);
            }
        }
        let types: Vec<_> = inst
            .results
            .iter()
            .map(|&value| self.plan.function.values[value])
            .collect();
        let varies = inst
            .results
            .first()
            .is_some_and(|&value| self.plan.shape(value) == Shape::Varying);
        let bases = || {
            Vec::from_iter(
                operands(op)
                    .into_iter()
                    .filter_map(|arg| Some(self.line(arg)?.base)),
            )
        };
        let results = match *op {
            _ if let Some(division) = inst
                .results
                .first()
                .and_then(|value| self.plan.divisions.get(value)) =>
            {
                vec![self.divided[2 * division.cut + usize::from(division.is_remainder)]]
            }
            Op::Query(query) if varies => {
                let lanes =
                    self.points(self.exact(self.implicit.get(ImplicitParam::Query(query)), 1));
                vec![b.and(lanes, b.int_like(lanes, u128::from(WARP_SIZE - 1)))]
            }
            Op::Query(query) => vec![self.implicit.get(ImplicitParam::Query(query))],
            _ if op.is_pure() && varies => {
                let lanes = self.varying(op, inst.results[0]);
                self.values.insert(inst.results[0], lanes);
                return;
            }
            _ if op.is_pure() => vec![self.compute(op, &bases(), types[0])],
            Op::Load { .. } if !varies => {
                Vec::from_iter(self.program.access(op, &bases(), Some(types[0])))
            }
            Op::Load {
                address,
                align,
                access,
            } if access != Access::Atomic => vec![self.load(address, types[0], align)],
            Op::Call { callee, ref args } => self.call(callee, args, &types),
            Op::Shuffle { kind, value, lane } => vec![self.shuffle(kind, value, lane, varies)],
            Op::Ballot(vote) => vec![b.and(self.bits(vote), self.mask)],
            Op::Store {
                address,
                value,
                align,
                access,
            } if access != Access::Atomic => {
                return self.store(address, value, align);
            }
            Op::Fence => return b.fence(),
            Op::Barrier(Scope::Warp) => return,
            Op::Barrier(Scope::Block) => return self.thread.member().wait_for_block(b),
            _ => self.access_by_lane(inst),
        };
        self.bind(&inst.results, &results);
    }

    /// A pure operation whose result is not known to be linear.
    fn varying(&mut self, op: &'a Op, result: Value) -> Lanes<'a, 'c> {
        let ty = self.plan.function.values[result];
        // Floats stay vectors, so that every copy of the code fuses the same products.
        if !ty.is_float()
            && let Some(args) = operands(op)
                .into_iter()
                .map(|arg| self.uniform(arg))
                .collect::<Option<Vec<_>>>()
        {
            return Lanes::Linear(self.exact(self.compute(op, &args, ty), 0));
        }
        let guess = self.guess(op, ty).filter(|_| ty != Type::Bool);
        if let Some(line) = guess.and_then(|guess| self.rely_on(guess, result)) {
            return Lanes::Linear(line);
        }
        let mut size = 1;
        op.for_each_operand(|&arg| match self.lanes(arg) {
            Lanes::Deferred { size: more, .. } => size += more,
            Lanes::Mask(_) => size += 1,
            Lanes::Linear(_) | Lanes::Vector { .. } | Lanes::Either { .. } => {}
        });
        let can_wait = match *op {
            // Beside its gather, an address can be folded into the instruction.
            Op::Offset { .. } => true,
            _ if ty == Type::I128 => true,
            // A bounds check can look through it.
            Op::Cast(Cast::Extend(Sign::Unsigned), narrow)
                if self.type_of(narrow) != Type::Bool =>
            {
                true
            }
            // Work for single lanes takes a word apart sooner than vectors can.
            Op::Cast(Cast::Truncate, word)
            | Op::Binary(BinaryOp::Shr(_), word, Operand::Const(..))
                if ty != Type::Bool && self.type_of(word) == Type::I32 =>
            {
                true
            }
            Op::Binary(..) | Op::Select(..) if ty == Type::Bool => size > 1,
            Op::Compare(_, x, y) | Op::Overflows(_, _, x, y) => {
                self.line(x).and(self.line(y)).is_some()
            }
            _ => guess.is_some(),
        };
        let limit = if ty == Type::I128 {
            MAX_WIDE_SIZE
        } else {
            MAX_DEFERRED_SIZE
        };
        match can_wait && size <= limit {
            true => Lanes::Deferred { op, guess, size },
            false => Lanes::Vector {
                vector: self.compute_vector(op, ty),
                guess,
            },
        }
    }

    pub(super) fn compute_vector(&self, op: &Op, ty: Type) -> Val<'c> {
        let (b, args) = (self.b, operands(op));
        let plainly = || {
            self.compute(
                op,
                &Vec::from_iter(args.iter().map(|&arg| self.vector(arg))),
                ty,
            )
        };
        let by_lane =
            || self.each_lane(&args, &[ty], |_, args| vec![self.compute(op, &args, ty)])[0];
        let is_wide = ty == Type::I128 || args.iter().any(|&arg| self.type_of(arg) == Type::I128);
        match *op {
            _ if is_wide => by_lane(),
            Op::Offset { base, index, .. } if let Some(base) = self.uniform(base) => {
                self.compute(op, &[base, self.vector(index)], ty)
            }
            Op::Select(test, yes, no) if let Some(test) = self.uniform(test) => {
                b.select(test, self.vector(yes), self.vector(no))
            }
            Op::Binary(op @ (BinaryOp::Div(sign) | BinaryOp::Rem(sign)), x, y) => {
                let slowly = || match y {
                    Operand::Const(_, divisor) if ty.sign_extend(divisor) > 0 => plainly(),
                    _ if ty == Type::I64 => by_lane(),
                    _ => self.divide(op, self.vector(x), self.vector(y)),
                };
                match self.line(x).zip(self.uniform(y)) {
                    Some((line, divisor)) if (ty, sign) == (Type::I64, Sign::Unsigned) => {
                        self.divide_line(op, line, divisor, slowly)
                    }
                    _ => slowly(),
                }
            }
            Op::Overflows(OverflowOp::Mul, _, x, _) if self.type_of(x) == Type::I64 => by_lane(),
            // Vectors convert only 32-bit integers quickly.
            Op::Cast(Cast::IntToFloat(_), x)
                if self.type_of(x) == Type::I64
                    && let Some(line) = self.line(x) =>
            {
                let narrow = Line {
                    base: b.uresize(line.base, b.ty(Type::I32)),
                    ..line
                };
                let convert = || b.cast(Opcode::SIToFP, self.points(narrow), self.vector_ty(ty));
                let is_small = |point| b.ult(point, b.i64(1 << 31));
                let ends_fit = b.and(is_small(line.base), is_small(self.last_point(line)));
                let fits = self.both(b.bool(self.span(narrow).is_some()), ends_fit);
                b.choose(self.both(line.holds, fits), Odds::Likely, convert, by_lane)
            }
            Op::Compare(Comparison::Less(Sign::Unsigned), x, y)
                if let Some(narrow) = self.narrowed(x)
                    && let Some(limit) = self.uniform(y) =>
            {
                let ty = self.type_of(narrow);
                let below = b.ult(
                    self.vector(narrow),
                    b.splat(b.uresize(limit, b.ty(ty)), self.plan.width),
                );
                let is_beyond = b.ult(b.int_like(limit, ty.truncate(u128::MAX)), limit);
                b.or(below, b.splat(is_beyond, self.plan.width))
            }
            _ => plainly(),
        }
    }

    /// The integer that a value was extended from with zeros.
    fn narrowed(&self, operand: Operand) -> Option<Operand> {
        match self.lanes(operand) {
            Lanes::Deferred {
                op: &Op::Cast(Cast::Extend(Sign::Unsigned), narrow),
                ..
            } => Some(narrow),
            _ => None,
        }
    }

    /// A line that is no longer than the divisor passes at most one multiple of it, so it takes one scalar division.
    fn divide_line(
        &self,
        op: BinaryOp,
        line: Line<'c>,
        divisor: Val<'c>,
        otherwise: impl FnOnce() -> Val<'c>,
    ) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        let Some(span) = self.span(line).filter(|_| line.stride > 0) else {
            return otherwise();
        };
        let is_straight = self.both(line.holds, self.does_not_wrap(line, Sign::Unsigned));
        let divide = || {
            let unreduced = self.points(self.exact(b.urem(line.base, divisor), line.stride));
            let divisors = b.splat(divisor, width);
            let has_passed = b.ule(divisors, unreduced);
            match op {
                BinaryOp::Rem(_) => b.select(has_passed, b.sub(unreduced, divisors), unreduced),
                _ => b.add(
                    b.splat(b.udiv(line.base, divisor), width),
                    b.uresize(has_passed, unreduced.get_type()),
                ),
            }
        };
        let holds = self.both(is_straight, b.ule(b.i64(span), divisor));
        b.choose(holds, Odds::Likely, divide, otherwise)
    }

    /// Divides integers of at most 32 bits as `f64`s, which is exact and has vector instructions.
    fn divide(&self, op: BinaryOp, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let (to_float, to_int) = match op {
            BinaryOp::Div(Sign::Signed) | BinaryOp::Rem(Sign::Signed) => {
                (Opcode::SIToFP, Opcode::FPToSI)
            }
            _ => (Opcode::UIToFP, Opcode::FPToUI),
        };
        let float = |vector| b.cast(to_float, vector, self.vector_ty(Type::F64));
        let ratio = b.binary(Opcode::FDiv, float(x), float(y));
        let quotient = b.freeze(b.cast(to_int, ratio, x.get_type()));
        match op {
            BinaryOp::Div(_) => quotient,
            _ => b.sub(x, b.mul(quotient, y)),
        }
    }

    fn shuffle(&self, kind: ShuffleKind, value: Operand, by: Operand, varies: bool) -> Val<'c> {
        let b = self.b;
        let own = b.constant_vector((0..WARP_SIZE).map(|lane| b.i32(lane)));
        match by {
            _ if let Some(value) = self.uniform(value) => value,
            Operand::Const(_, lane) if !varies => b.extract(self.vector(value), b.i64(lane as u64)),
            Operand::Const(_, by) => {
                let source = |lane| b.known(shuffle_source(b, kind, b.i32(lane), b.i32(by as u32)));
                let sources =
                    (0..WARP_SIZE).map(|lane| source(lane).expect("constants fold") as u32);
                b.permute(self.vector(value), sources)
            }
            _ => {
                let sources = shuffle_source(b, kind, own, self.vector(by));
                let cells = b.offset(self.spill(self.vector(value)), sources, 4);
                b.load_masked(
                    self.vector_ty(Type::I32),
                    cells,
                    4,
                    b.int(self.vector_ty(Type::Bool), 1),
                )
            }
        }
    }
}
