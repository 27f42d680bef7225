//! Does 64-bit index arithmetic in 32 bits.
//!
//! Every `I64` gets a twin that holds its low half. Wrapping arithmetic on twins needs no proof, and
//! an instruction whose operands are known to fit reads their twins. What is left unused then dies.

use rustc_hash::FxHashMap;

use super::addends::Addends;
use super::analyse::{Findings, Fit, Index};
use crate::ir::*;
use crate::opt::edit::{Builder, byte_offset};

/// Gives the offsets whose index is steady; see [`Index`]. Each index is the extension of an `I32`.
pub fn run(function: &mut Function, findings: &Findings, addends: &Addends) -> Vec<Value> {
    let (body, params) = (std::mem::take(&mut function.body), function.params.clone());
    let Some(site) = body.first().map(|inst| inst.site) else {
        return Vec::new();
    };
    let mut narrower = Narrower {
        function,
        findings,
        addends,
        bare: FxHashMap::default(),
        twins: FxHashMap::default(),
        replaced: FxHashMap::default(),
        out: Region::new(),
        site,
        steady: Vec::new(),
    };
    narrower.truncate(&params);
    narrower.region(body);
    narrower.function.body = narrower.out;
    narrower.steady
}

struct Narrower<'a> {
    function: &'a mut Function,
    findings: &'a Findings,
    addends: &'a Addends,
    twins: FxHashMap<Value, Operand>,
    /// The low half of each value that has an addend, without it.
    bare: FxHashMap<Value, Operand>,
    replaced: FxHashMap<Value, Operand>,
    out: Region,
    site: SiteId,
    steady: Vec<Value>,
}

fn word(value: u128) -> Operand {
    Operand::constant(Type::I32, value)
}

impl Fit {
    fn sign(self) -> Sign {
        match self {
            Fit::As(sign) => sign,
            Fit::Natural => Sign::Unsigned,
        }
    }

    /// The sign with which twins are ordered as their numbers are with `sign`.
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
        Builder {
            function: self.function,
            out: &mut self.out,
            site: self.site,
        }
        .value(ty, op)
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

    fn twin(&self, operand: Operand) -> Operand {
        match self.renamed(operand) {
            Operand::Value(value) => self.twins[&value],
            Operand::Const(_, bits) => word(bits),
            _ => Operand::Undef(Type::I32),
        }
    }

    /// Gives each `I64` of `values` a twin by cutting it.
    fn truncate(&mut self, values: &[Value]) {
        for &value in values {
            if self.is_wide(value.into()) {
                let twin = self.emit(Type::I32, Op::Cast(Cast::Truncate, value.into()));
                self.twins.insert(value, twin);
            }
        }
    }

    /// Appends the twins of a jump's arguments.
    fn pass_twins(&self, args: &mut Vec<Operand>) {
        let wide = args.iter().filter(|&&arg| self.is_wide(arg));
        let twins: Vec<_> = wide.map(|&arg| self.twin(arg)).collect();
        args.extend(twins);
    }

    /// Appends twins to what a jump defines.
    fn take_twins(&mut self, values: &mut Vec<Value>) {
        for value in values.clone() {
            if self.is_wide(value.into()) {
                let twin = self.function.values.alloc(Type::I32);
                self.twins.insert(value, twin.into());
                values.push(twin);
            }
        }
    }

    fn inner(&mut self, region: &mut Region, counters: &[Value]) {
        let outer = std::mem::take(&mut self.out);
        for &counter in counters {
            if self.is_wide(counter.into())
                && let Some(&sign) = self.findings.counters.get(&counter)
            {
                let twin = self.twins[&counter];
                let Operand::Value(wide) = self.emit(Type::I64, Op::Cast(Cast::Extend(sign), twin))
                else {
                    unreachable!("an instruction gives a value");
                };
                self.twins.insert(wide, twin);
                self.replaced.insert(counter, wide.into());
            }
        }
        self.region(std::mem::take(region));
        *region = std::mem::replace(&mut self.out, outer);
    }

    fn region(&mut self, region: Region) {
        for mut inst in region {
            self.site = inst.site;
            self.strip(&inst);
            if let Op::Offset { index, .. } = &mut inst.op
                && let Some(found) = self.findings.indices.get(&inst.results[0])
            {
                let low = if found.addend == 0 {
                    self.twin(*index)
                } else {
                    self.without_addend(*index)
                };
                *index = self.emit(Type::I64, Op::Cast(Cast::Extend(found.sign), low));
            }
            inst.op
                .for_each_operand_mut(|operand| *operand = self.renamed(*operand));
            match &mut inst.op {
                Op::Block { body, .. } => {
                    self.inner(body, &[]);
                    self.take_twins(&mut inst.results);
                }
                Op::Loop {
                    params, init, body, ..
                } => {
                    self.pass_twins(init);
                    self.take_twins(params);
                    self.inner(body, params);
                }
                Op::If {
                    then, otherwise, ..
                } => {
                    self.inner(then, &[]);
                    self.inner(otherwise, &[]);
                }
                Op::Break { args, .. } | Op::Continue { args, .. } => self.pass_twins(args),
                op if op.is_pure() => {
                    self.pure(inst.results[0], inst.op);
                    continue;
                }
                _ => {
                    let results = inst.results.clone();
                    self.out.push(inst);
                    self.truncate(&results);
                    continue;
                }
            }
            self.out.push(inst);
        }
    }

    fn without_addend(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) if let Some(&bare) = self.bare.get(&value) => bare,
            Operand::Const(..) if self.addends.of(operand) != 0 => word(0),
            _ if self.is_wide(operand) => self.twin(operand),
            _ => self.renamed(operand),
        }
    }

    /// Computes an instruction's result without its addend, if it has one.
    fn strip(&mut self, inst: &Inst) {
        let Some(&result) = inst
            .results
            .first()
            .filter(|&&result| self.addends.of(result.into()) != 0)
        else {
            return;
        };
        let bare = match inst.op {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => self.emit(
                Type::I32,
                Op::Binary(op, self.without_addend(a), self.without_addend(b)),
            ),
            Op::Binary(op, a, Operand::Const(_, by)) => {
                self.emit(Type::I32, Op::Binary(op, self.without_addend(a), word(by)))
            }
            Op::Cast(_, a) => self.without_addend(a),
            _ => unreachable!("{:?} has no addend", inst.op),
        };
        self.bare.insert(result, bare);
    }

    fn pure(&mut self, result: Value, op: Op) {
        if let Some(&truth) = self.findings.truths.get(&result) {
            self.replaced.insert(result, Operand::bool(truth));
        } else if let Op::Select(Operand::Const(_, bits), a, b) = op {
            self.replaced.insert(result, if bits != 0 { a } else { b });
        } else if let Some(&index) = self.findings.indices.get(&result) {
            self.offset(result, op, index);
        } else if let Some(&fit) = self.findings.fits.get(&result) {
            self.fitted(result, op, fit);
        } else {
            let twin = self
                .is_wide(result.into())
                .then(|| self.low_half(&op))
                .flatten();
            match op {
                Op::Cast(Cast::Truncate, a)
                    if self.is_wide(a) && self.function.values[result] == Type::I32 =>
                {
                    self.replaced.insert(result, self.twin(a));
                }
                Op::Cast(Cast::Truncate, a) if self.is_wide(a) => {
                    self.define(result, Op::Cast(Cast::Truncate, self.twin(a)))
                }
                _ => self.define(result, op),
            }
            match twin {
                Some(twin) => drop(self.twins.insert(result, twin)),
                None => self.truncate(&[result]),
            }
        }
    }

    /// The low half of a result that depends only on the low halves of the operands.
    fn low_half(&mut self, op: &Op) -> Option<Operand> {
        use BinaryOp::*;
        let op = match *op {
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), a, b)
            | Op::Binary(op @ Shl, a, b @ Operand::Const(_, ..32)) => {
                Op::Binary(op, self.twin(a), self.twin(b))
            }
            Op::Select(condition, a, b) => Op::Select(condition, self.twin(a), self.twin(b)),
            Op::Cast(Cast::Extend(_), a) if self.function.type_of(a) == Type::I32 => {
                return Some(a);
            }
            Op::Cast(Cast::Extend(_), _) => op.clone(),
            _ => return None,
        };
        Some(self.emit(Type::I32, op))
    }

    /// Replaces an operation by one on twins.
    fn fitted(&mut self, result: Value, op: Op, fit: Fit) {
        let sign = fit.sign();
        let narrow = match op {
            Op::Compare(test, a, b) => {
                let test = match test {
                    Comparison::Less(own) => Comparison::Less(fit.order(own)),
                    Comparison::LessEqual(own) => Comparison::LessEqual(fit.order(own)),
                    _ => test,
                };
                return self.define(result, Op::Compare(test, self.twin(a), self.twin(b)));
            }
            // A negative twin stands for a huge number if the conversion has no sign.
            Op::Cast(Cast::IntToFloat(own), _) if fit.order(own) != sign => {
                return self.define(result, op);
            }
            Op::Cast(_, a) => {
                return self.define(result, Op::Cast(Cast::IntToFloat(sign), self.twin(a)));
            }
            Op::Binary(
                op @ (BinaryOp::Div(_) | BinaryOp::Rem(_)),
                a,
                Operand::Const(_, by @ 3..),
            ) if fit == Fit::Natural && !by.is_power_of_two() => self.divide(op, self.twin(a), by),
            Op::Binary(op, a, b) => {
                let op = match op {
                    BinaryOp::Div(_) => BinaryOp::Div(sign),
                    BinaryOp::Rem(_) => BinaryOp::Rem(sign),
                    BinaryOp::Shr(_) => BinaryOp::Shr(sign),
                    BinaryOp::Min(own) => BinaryOp::Min(fit.order(own)),
                    BinaryOp::Max(own) => BinaryOp::Max(fit.order(own)),
                    _ => unreachable!("{op:?} needs no proof"),
                };
                self.emit(Type::I32, Op::Binary(op, self.twin(a), self.twin(b)))
            }
            _ => unreachable!("{op:?} needs no proof"),
        };
        self.twins.insert(result, narrow);
        self.define(result, Op::Cast(Cast::Extend(sign), narrow));
    }

    /// Divides a number below 2^31 by a constant. The spare bit lets a 32-bit reciprocal be exact.
    fn divide(&mut self, op: BinaryOp, dividend: Operand, by: u128) -> Operand {
        let shift = 32 + by.ilog2();
        let reciprocal = Operand::constant(Type::I64, (1u128 << shift).div_ceil(by));
        let wide = self.emit(Type::I64, Op::Cast(Cast::Extend(Sign::Unsigned), dividend));
        let product = self.emit(Type::I64, Op::Binary(BinaryOp::Mul, wide, reciprocal));
        let quotient = self.emit(
            Type::I64,
            Op::Binary(
                BinaryOp::Shr(Sign::Unsigned),
                product,
                Operand::usize(shift.into()),
            ),
        );
        let quotient = self.emit(Type::I32, Op::Cast(Cast::Truncate, quotient));
        if matches!(op, BinaryOp::Div(_)) {
            return quotient;
        }
        let whole = self.emit(Type::I32, Op::Binary(BinaryOp::Mul, quotient, word(by)));
        self.emit(Type::I32, Op::Binary(BinaryOp::Sub, dividend, whole))
    }

    fn offset(&mut self, result: Value, op: Op, found: Index) {
        let Op::Offset {
            base,
            index,
            stride,
            in_bounds,
        } = op
        else {
            unreachable!("only an offset has an index");
        };
        // Without its addend, the address may be outside the allocation.
        let in_bounds = in_bounds && found.addend == 0;
        let start = if found.addend == 0 {
            result
        } else {
            self.function.values.alloc(Type::Ptr)
        };
        self.define(
            start,
            Op::Offset {
                base,
                index,
                stride,
                in_bounds,
            },
        );
        if start != result {
            self.define(
                result,
                byte_offset(
                    start.into(),
                    (found.addend as u64).wrapping_mul(stride),
                    false,
                ),
            );
        }
        self.steady.extend(found.is_steady.then_some(start));
    }
}
