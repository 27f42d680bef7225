//! Integer narrowing: does 64-bit index arithmetic in 32 bits, which a GPU does in one instruction
//! rather than several.
//!
//! Every `I64` is given an `I32` that holds its *low half*. The low half of a sum, product or
//! bitwise operation depends only on the low halves of the operands, so computing those needs no
//! proof. A use that needs the whole number, such as a comparison, a division or an index, reads
//! the low half if the range analysis has proved that the number fits 32 bits. Dead code
//! elimination then removes the 64-bit instructions that have lost their uses.
//!
//! ```text
//! %a: i64 = mul %row, %pitch              %a: i32 = mul low(%row), low(%pitch)
//! %b: i64 = add %a, 1                     %wide: i64 = extend.s %a
//! %p = offset %x, %b, 4           =>      %start = offset.wrapping %x, %wide, 4
//!                                         %p = offset.wrapping %start, 4, 1
//! ```
//!
//! As the example shows, an index's constant offset is split off on the way. The pass also folds
//! the comparisons that the analysis has decided.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant_offsets::ConstantOffsets;
use super::ranges::{Fit, Index, Proved};
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::opt::edit::{Builder, byte_offset, const_i32};

/// Returns the results of the `Offset`s whose indices are affine; see [`Index::is_affine`]. Each of
/// those indices is the extension of an `I32`.
pub fn run(
    function: &mut Function,
    proved: &Proved,
    constant_offsets: &ConstantOffsets,
) -> FxHashSet<Value> {
    let (body, params) = (std::mem::take(&mut function.body), function.params.clone());
    let Some(site) = body.first().map(|inst| inst.site) else {
        return FxHashSet::default();
    };
    let mut narrower = Narrower {
        function,
        proved,
        constant_offsets,
        variable_parts: FxHashMap::default(),
        low_halves: FxHashMap::default(),
        replaced: FxHashMap::default(),
        floats: FxHashMap::default(),
        compared: Vec::new(),
        out: Region::new(),
        site,
        affine: FxHashSet::default(),
    };
    narrower.truncate_all(&params);
    narrower.region(body);
    narrower.function.body = narrower.out;
    narrower.affine
}

struct Narrower<'a> {
    function: &'a mut Function,
    proved: &'a Proved,
    constant_offsets: &'a ConstantOffsets,
    low_halves: FxHashMap<Value, Operand>,
    /// For each value that has a constant offset, the low half of the value less that offset.
    variable_parts: FxHashMap<Value, Operand>,
    replaced: FxHashMap<Value, Operand>,
    /// The float that each unsigned conversion converts.
    floats: FxHashMap<Operand, Operand>,
    /// The operands of the narrowed comparisons that dominate the current instruction, which are
    /// known to fit 32 bits from there on.
    compared: Vec<(Operand, Sign)>,
    out: Region,
    site: SiteId,
    affine: FxHashSet<Value>,
}

impl Fit {
    fn sign(self) -> Sign {
        match self {
            Fit::As(sign) => sign,
            Fit::Both | Fit::Saturated => Sign::Unsigned,
        }
    }

    /// The sign with which the low halves compare as the whole numbers do with `sign`. Sign
    /// extension keeps both orders, but zero extension keeps only the unsigned one.
    fn order(self, sign: Sign) -> Sign {
        if self.sign() == Sign::Signed {
            sign
        } else {
            Sign::Unsigned
        }
    }
}

impl Narrower<'_> {
    fn emit(&mut self, ty: Type, op: Op) -> Operand {
        Builder::new(self.function, &mut self.out, self.site).value(ty, op)
    }

    fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        Builder::new(self.function, &mut self.out, self.site).binary(op, a, b)
    }

    fn define(&mut self, result: Value, op: Op) {
        self.out.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
    }

    fn is_wide(&self, operand: Operand) -> bool {
        self.function.type_of(operand) == Type::I64
    }

    fn renamed(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.replaced.get(&value).copied().unwrap_or(operand),
            _ => operand,
        }
    }

    /// The low half of an `I64`.
    fn low(&self, operand: Operand) -> Operand {
        match self.renamed(operand) {
            Operand::Value(value) => self.low_halves[&value],
            Operand::Const(_, bits) => const_i32(bits as u32),
            _ => Operand::Undef(Type::I32),
        }
    }

    /// Gives each `I64` among `values` a low half by truncating it.
    fn truncate_all(&mut self, values: &[Value]) {
        for &value in values {
            if self.is_wide(value.into()) {
                let low = self.emit(Type::I32, Op::Cast(Cast::Truncate, value.into()));
                self.low_halves.insert(value, low);
            }
        }
    }

    /// Adds the low halves of a jump's arguments to them.
    fn pass_low_halves(&self, args: &mut Vec<Operand>) {
        let wide = args.iter().filter(|&&arg| self.is_wide(arg));
        let low_halves: Vec<_> = wide.map(|&arg| self.low(arg)).collect();
        args.extend(low_halves);
    }

    /// Adds low halves to a block's results or a loop's parameters, to match
    /// [`Narrower::pass_low_halves`].
    fn receive_low_halves(&mut self, values: &mut Vec<Value>) {
        for value in values.clone() {
            if self.is_wide(value.into()) {
                let low = self.function.values.alloc(Type::I32);
                self.low_halves.insert(value, low.into());
                values.push(low);
            }
        }
    }

    /// Rewrites a nested region. If it is a loop's body, each of its `params` that fits 32 bits is
    /// replaced by the extension of its low half, so that the 64-bit recurrence dies.
    fn inner(&mut self, region: &mut Region, params: &[Value]) {
        let outer = std::mem::take(&mut self.out);
        for &param in params {
            if self.is_wide(param.into())
                && let Some(&sign) = self.proved.params.get(&param)
            {
                let (low, wide) = (
                    self.low_halves[&param],
                    self.function.values.alloc(Type::I64),
                );
                self.define(wide, Op::Cast(Cast::Extend(sign), low));
                self.low_halves.insert(wide, low);
                self.replaced.insert(param, wide.into());
            }
        }
        let compared = self.compared.len();
        self.region(std::mem::take(region));
        self.compared.truncate(compared);
        *region = std::mem::replace(&mut self.out, outer);
    }

    fn region(&mut self, region: Region) {
        for mut inst in region {
            self.site = inst.site;
            self.compute_variable_part(&inst);
            if let Op::Offset { index, .. } = &mut inst.op
                && let Some(found) = self.proved.indices.get(&inst.results[0])
            {
                let low = match found.constant {
                    0 => self.low(*index),
                    _ => self.variable_part(*index),
                };
                *index = self.emit(Type::I64, Op::Cast(Cast::Extend(found.sign), low));
            }
            inst.op
                .for_each_operand_mut(|operand| *operand = self.renamed(*operand));
            if matches!(inst.op, Op::Panic { .. }) {
                inst.op
                    .for_each_operand_mut(|it| *it = self.panic_argument(*it));
            }
            match &mut inst.op {
                Op::Block { body, .. } => {
                    self.inner(body, &[]);
                    self.receive_low_halves(&mut inst.results);
                }
                Op::Loop {
                    params, init, body, ..
                } => {
                    for (param, start) in params.iter().zip(init.iter_mut()) {
                        if let Some(&end) = self.proved.clamped_starts.get(param) {
                            let clamped = self.function.values.alloc(Type::I64);
                            let op = Op::Binary(Min(Sign::Unsigned), *start, self.renamed(end));
                            self.pure(clamped, op);
                            *start = clamped.into();
                        }
                    }
                    self.pass_low_halves(init);
                    self.receive_low_halves(params);
                    self.inner(body, params);
                }
                Op::If {
                    then, otherwise, ..
                } => {
                    self.inner(then, &[]);
                    self.inner(otherwise, &[]);
                }
                Op::Break { args, .. } | Op::Continue { args, .. } => self.pass_low_halves(args),
                op if op.is_pure() => {
                    self.pure(inst.results[0], inst.op);
                    continue;
                }
                _ => {
                    let results = inst.results.clone();
                    self.out.push(inst);
                    self.truncate_all(&results);
                    continue;
                }
            }
            self.out.push(inst);
        }
    }

    /// An index that failed its check is rebuilt from its low half, so that the path on which it
    /// passes need not compute the whole.
    fn panic_argument(&mut self, operand: Operand) -> Operand {
        let mut latest = self.compared.iter().rev().take(2);
        match latest.find(|(compared, _)| *compared == operand) {
            Some(&(_, sign)) => {
                self.emit(Type::I64, Op::Cast(Cast::Extend(sign), self.low(operand)))
            }
            None => operand,
        }
    }

    /// The low half of an operand less its constant offset.
    fn variable_part(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) if let Some(&part) = self.variable_parts.get(&value) => part,
            Operand::Const(..) if self.constant_offsets.of(operand) != 0 => const_i32(0),
            _ if self.is_wide(operand) => self.low(operand),
            _ => self.renamed(operand),
        }
    }

    /// Emits the variable part of an instruction's result, if the result has a constant offset.
    fn compute_variable_part(&mut self, inst: &Inst) {
        let result = match inst.results[..] {
            [result] if self.constant_offsets.of(result.into()) != 0 => result,
            _ => return,
        };
        let part = match inst.op {
            Op::Binary(op @ (Add | Sub), a, b) => {
                self.binary(op, self.variable_part(a), self.variable_part(b))
            }
            Op::Binary(op, a, Operand::Const(_, by)) => {
                self.binary(op, self.variable_part(a), const_i32(by as u32))
            }
            Op::Cast(_, a) => self.variable_part(a),
            _ => unreachable!("{:?} has no constant offset", inst.op),
        };
        self.variable_parts.insert(result, part);
    }

    fn pure(&mut self, result: Value, op: Op) {
        if let Op::Cast(Cast::FloatToInt(Sign::Unsigned), float) = op {
            self.floats.insert(result.into(), float);
        }
        if let Some(&truth) = self.proved.constants.get(&result) {
            self.replaced.insert(result, Operand::bool(truth));
        } else if let Op::Select(Operand::Const(_, bits), a, b) = op {
            self.replaced.insert(result, if bits != 0 { a } else { b });
        } else if let Some(&index) = self.proved.indices.get(&result) {
            self.offset(result, op, index);
        } else if let Some(&times) = self.proved.wrap_arounds.get(&result)
            && let Op::Binary(Rem(sign), a, b) = op
            && self.function.values[result] == Type::I32
        {
            let rest = (0..times).fold(a, |rest, _| self.reduce(rest, b, sign));
            self.replaced.insert(result, rest);
        } else if let Some(&fit) = self.proved.fits.get(&result) {
            self.narrowed(result, op, fit);
        } else {
            let low = self
                .is_wide(result.into())
                .then(|| self.compute_low_half(&op))
                .flatten();
            match op {
                Op::Cast(Cast::Truncate, a)
                    if self.is_wide(a) && self.function.values[result] == Type::I32 =>
                {
                    self.replaced.insert(result, self.low(a));
                }
                Op::Cast(Cast::Truncate, a) if self.is_wide(a) => {
                    self.define(result, Op::Cast(Cast::Truncate, self.low(a)))
                }
                _ => self.define(result, op),
            }
            match low {
                Some(low) => drop(self.low_halves.insert(result, low)),
                None => self.truncate_all(&[result]),
            }
        }
    }

    /// Emits the low half of a result, if it depends only on the operands' low halves.
    fn compute_low_half(&mut self, op: &Op) -> Option<Operand> {
        let op = match *op {
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), a, b)
            | Op::Binary(op @ Shl, a, b @ Operand::Const(_, ..32)) => {
                Op::Binary(op, self.low(a), self.low(b))
            }
            Op::Select(condition, a, b) => Op::Select(condition, self.low(a), self.low(b)),
            Op::Cast(Cast::Extend(_), a) if self.function.type_of(a) == Type::I32 => {
                return Some(a);
            }
            Op::Cast(Cast::Extend(_), _) => op.clone(),
            _ => return None,
        };
        Some(self.emit(Type::I32, op))
    }

    /// Replaces an operation whose operands fit 32 bits by one on their low halves.
    fn narrowed(&mut self, result: Value, op: Op, fit: Fit) {
        let sign = fit.sign();
        let narrow = match op {
            Op::Compare(test, a, b) => {
                let test = match test {
                    Comparison::Less(own) => Comparison::Less(fit.order(own)),
                    Comparison::LessEqual(own) => Comparison::LessEqual(fit.order(own)),
                    _ => test,
                };
                self.compared.extend([(a, sign), (b, sign)]);
                return self.define(result, Op::Compare(test, self.low(a), self.low(b)));
            }
            // An unsigned conversion reads a negative number as one near 2^64, which its low half
            // is not.
            Op::Cast(Cast::IntToFloat(own), _) if fit.order(own) != sign => {
                return self.define(result, op);
            }
            Op::Cast(_, a) => {
                return self.define(result, Op::Cast(Cast::IntToFloat(sign), self.low(a)));
            }
            Op::Binary(Rem(_), a, b)
                if let Some(&times) = self.proved.wrap_arounds.get(&result) =>
            {
                (0..times).fold(self.low(a), |rest, _| self.reduce(rest, self.low(b), sign))
            }
            Op::Binary(op @ (Div(_) | Rem(_)), a, Operand::Const(_, by @ 3..))
                if fit == Fit::Both && !by.is_power_of_two() =>
            {
                self.divide(op, self.low(a), by)
            }
            Op::Binary(op, a, b) if fit == Fit::Saturated => {
                let [a, b] = [a, b].map(|operand| match self.floats.get(&operand) {
                    Some(&float) => self.emit(Type::I32, Op::Cast(Cast::FloatToInt(sign), float)),
                    None => self.low(operand),
                });
                self.binary(op, a, b)
            }
            Op::Binary(op, a, b) => {
                let op = match op {
                    Div(_) => Div(sign),
                    Rem(_) => Rem(sign),
                    Shr(_) => Shr(sign),
                    Min(own) => Min(fit.order(own)),
                    Max(own) => Max(fit.order(own)),
                    _ => unreachable!("{op:?} needs no proof"),
                };
                self.binary(op, self.low(a), self.low(b))
            }
            _ => unreachable!("{op:?} needs no proof"),
        };
        self.low_halves.insert(result, narrow);
        self.define(result, Op::Cast(Cast::Extend(sign), narrow));
    }

    /// Subtracts a positive `divisor` from a number, unless that is below it.
    fn reduce(&mut self, number: Operand, divisor: Operand, sign: Sign) -> Operand {
        let less = self.binary(Sub, number, divisor);
        if sign == Sign::Unsigned {
            // A difference that wraps is greater than the number.
            return self.binary(Min(sign), number, less);
        }
        let is_below = self.emit(
            Type::Bool,
            Op::Compare(Comparison::Less(sign), number, divisor),
        );
        self.emit(Type::I32, Op::Select(is_below, number, less))
    }

    /// Divides a number below 2^31 by a constant, by multiplying it by a reciprocal (Granlund and
    /// Montgomery). The dividend's spare bit lets a 32-bit reciprocal be exact with no fix-up.
    fn divide(&mut self, op: BinaryOp, dividend: Operand, by: u128) -> Operand {
        let shift = 32 + by.ilog2();
        let reciprocal = Operand::constant(Type::I64, (1u128 << shift).div_ceil(by));
        let wide = self.emit(Type::I64, Op::Cast(Cast::Extend(Sign::Unsigned), dividend));
        let product = self.binary(Mul, wide, reciprocal);
        let quotient = self.binary(Shr(Sign::Unsigned), product, Operand::usize(shift.into()));
        let quotient = self.emit(Type::I32, Op::Cast(Cast::Truncate, quotient));
        if matches!(op, Div(_)) {
            return quotient;
        }
        let rounded = self.binary(Mul, quotient, const_i32(by as u32));
        self.binary(Sub, dividend, rounded)
    }

    /// Emits an `Offset` whose index has been narrowed, and adds back its constant offset.
    fn offset(&mut self, result: Value, mut op: Op, found: Index) {
        let mut start = result;
        if found.constant != 0
            && let Op::Offset {
                stride, in_bounds, ..
            } = &mut op
        {
            // Without the constant, the address may be outside the allocation.
            *in_bounds = false;
            let bytes = (found.constant as u64).wrapping_mul(*stride);
            start = self.function.values.alloc(Type::Ptr);
            self.define(start, op);
            op = byte_offset(start.into(), bytes, false);
        }
        self.define(result, op);
        self.affine.extend(found.is_affine.then_some(start));
    }
}
