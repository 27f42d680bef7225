//! Operations without effects, on scalars and vectors alike.

use std::cell::RefCell;

use inkwell::values::BasicValue;
use rustc_hash::FxHashMap;

use super::{Fusion, LoweringInfo};
use crate::ir::*;
use crate::target::llvm::{Builder, FloatFlags, FloatPredicate, IntPredicate};
use crate::target::llvm::{Opcode, Val};

/// Computes the pure operations of one function.
pub struct Arithmetic<'a, 'c> {
    b: &'a Builder<'c>,
    lowering: &'static LoweringInfo,
    /// The factors of each product that may be fused, under [`Fusion::InLowering`].
    products: RefCell<FxHashMap<Val<'c>, [Val<'c>; 2]>>,
}

fn by_sign<T>(sign: Sign, signed: T, unsigned: T) -> T {
    match sign {
        Sign::Signed => signed,
        Sign::Unsigned => unsigned,
    }
}

impl<'a, 'c> Arithmetic<'a, 'c> {
    pub fn new(b: &'a Builder<'c>, lowering: &'static LoweringInfo) -> Arithmetic<'a, 'c> {
        Arithmetic {
            b,
            lowering,
            products: RefCell::default(),
        }
    }

    /// What an atomic operation stores where it finds `old`.
    pub fn updated(&self, op: AtomicOp, old: Val<'c>, operand: Val<'c>) -> Val<'c> {
        match op.on_integers() {
            None => operand,
            Some(BinaryOp::Add) if old.is_float_value() => {
                self.b.binary(Opcode::FAdd, old, operand)
            }
            Some(op) => self.binary(op, old, operand),
        }
    }

    /// Applies a pure operation other than a query. It never gives poison, except from an offset
    /// that breaks its promise to be in bounds.
    pub fn compute(&self, op: &Op, args: &[Val<'c>], result: Type) -> Val<'c> {
        let b = self.b;
        if let Some(value) = (self.lowering.custom)(b, op, args, result) {
            return value;
        }
        match *op {
            Op::Unary(op, _) => self.unary(op, args[0], result),
            Op::Binary(op, ..) => self.binary(op, args[0], args[1]),
            Op::Overflows(op, sign, ..) => self.overflows(op, sign, args[0], args[1]),
            Op::Float(op, precision, ..) => self.float(op, precision, [args[0], args[1]], result),
            Op::MulAdd(..) => b.apply("llvm.fma", args),
            Op::Compare(comparison, ..) => self.compare(comparison, args[0], args[1]),
            Op::Cast(cast, _) => self.cast(cast, args[0], result),
            Op::Select(..) => b.select(args[0], args[1], args[2]),
            Op::Offset {
                stride, in_bounds, ..
            } if in_bounds => b.offset_in_bounds(args[0], args[1], stride),
            Op::Offset { stride, .. } => b.offset(args[0], args[1], stride),
            _ => unreachable!("{op:?} is not arithmetic"),
        }
    }

    fn unary(&self, op: UnaryOp, x: Val<'c>, ty: Type) -> Val<'c> {
        let b = self.b;
        let name = match op {
            UnaryOp::LeadingZeros => return b.apply("llvm.ctlz", &[x, b.bool(false)]),
            UnaryOp::TrailingZeros => return b.apply("llvm.cttz", &[x, b.bool(false)]),
            UnaryOp::SwapBytes if ty.size() == 1 => return x,
            UnaryOp::FloatNeg => return b.negate_float(x),
            UnaryOp::Sqrt(precision) => {
                return self.approximate(b.apply("llvm.sqrt", &[x]), precision, ty);
            }
            UnaryOp::Estimate(_) => unreachable!("a target with approximate maths lowers it"),
            UnaryOp::CountOnes => "llvm.ctpop",
            UnaryOp::SwapBytes => "llvm.bswap",
            UnaryOp::ReverseBits => "llvm.bitreverse",
            UnaryOp::FloatAbs => "llvm.fabs",
            UnaryOp::Floor => "llvm.floor",
            UnaryOp::Ceil => "llvm.ceil",
            UnaryOp::Trunc => "llvm.trunc",
            // Every C library has `rint`, and the rounding mode never changes.
            UnaryOp::RoundTiesEven => "llvm.rint",
        };
        b.apply(name, &[x])
    }

    pub fn binary(&self, op: BinaryOp, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let shift = |opcode| {
            let amount = b.and(y, b.int_like(y, u128::from(b.width(y) - 1)));
            b.binary(opcode, x, amount)
        };
        match op {
            BinaryOp::Add => b.add(x, y),
            BinaryOp::Sub => b.sub(x, y),
            BinaryOp::Mul => b.mul(x, y),
            BinaryOp::Div(sign) => b.binary(by_sign(sign, Opcode::SDiv, Opcode::UDiv), x, y),
            BinaryOp::Rem(sign) => b.binary(by_sign(sign, Opcode::SRem, Opcode::URem), x, y),
            BinaryOp::And => b.and(x, y),
            BinaryOp::Or => b.or(x, y),
            BinaryOp::Xor => b.xor(x, y),
            BinaryOp::Shl => shift(Opcode::Shl),
            BinaryOp::Shr(sign) => shift(by_sign(sign, Opcode::AShr, Opcode::LShr)),
            BinaryOp::Min(sign) => b.apply(by_sign(sign, "llvm.smin", "llvm.umin"), &[x, y]),
            BinaryOp::Max(sign) => b.apply(by_sign(sign, "llvm.smax", "llvm.umax"), &[x, y]),
        }
    }

    pub fn overflows(&self, op: OverflowOp, sign: Sign, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let name = match (op, sign) {
            (OverflowOp::Add, Sign::Unsigned) => return b.ult(b.add(x, y), x),
            (OverflowOp::Sub, Sign::Unsigned) => return b.ult(x, y),
            _ if x.is_vector_value()
                && x.into_vector_value().get_type().get_size() * b.width(x) <= 128 =>
            {
                return self.short_vector_overflows(op, sign, x, y);
            }
            (OverflowOp::Mul, Sign::Signed) if b.width(x) == 128 => {
                return self.signed_product_overflows(x, y);
            }
            (OverflowOp::Add, Sign::Signed) => "llvm.sadd.with.overflow",
            (OverflowOp::Sub, Sign::Signed) => "llvm.ssub.with.overflow",
            (OverflowOp::Mul, Sign::Signed) => "llvm.smul.with.overflow",
            (OverflowOp::Mul, Sign::Unsigned) => "llvm.umul.with.overflow",
        };
        b.intrinsic(name, &[x.get_type()], &[x, y])[1]
    }

    /// Works at twice the width. Where an intrinsic's flags for one NEON register become a bit
    /// mask, LLVM 22 takes the sum or product in their place.
    fn short_vector_overflows(
        &self,
        op: OverflowOp,
        sign: Sign,
        x: Val<'c>,
        y: Val<'c>,
    ) -> Val<'c> {
        let (b, lanes) = (self.b, x.into_vector_value().get_type().get_size());
        let wide = b.vector_ty(b.int_ty(2 * b.width(x)), lanes);
        let widen = |value| b.resize(value, sign, wide);
        let exact = match op {
            OverflowOp::Add => b.add(widen(x), widen(y)),
            OverflowOp::Sub => b.sub(widen(x), widen(y)),
            OverflowOp::Mul => b.mul(widen(x), widen(y)),
        };
        b.ne(exact, widen(b.resize(exact, sign, x.get_type())))
    }

    /// Works on magnitudes, as LLVM may call its runtime library for the signed test.
    fn signed_product_overflows(&self, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let (b, ty) = (self.b, x.get_type());
        let magnitudes = [x, y].map(|factor| b.apply("llvm.abs", &[factor, b.bool(false)]));
        let product = b.intrinsic("llvm.umul.with.overflow", &[ty], &magnitudes);
        let is_negative = b.lshr(b.xor(x, y), b.int(ty, 127));
        let limit = b.add(b.int(ty, i128::MAX as u128), is_negative);
        b.or(product[1], b.ult(limit, product[0]))
    }

    fn float(&self, op: FloatOp, precision: Precision, args: [Val<'c>; 2], ty: Type) -> Val<'c> {
        let (b, [x, y]) = (self.b, args);
        let skipping_nan = |name| b.allow(b.apply(name, &args), FloatFlags::EitherZero);
        let opcode = match op {
            FloatOp::Add => Opcode::FAdd,
            FloatOp::Sub => Opcode::FSub,
            FloatOp::Mul => Opcode::FMul,
            FloatOp::Div => return self.approximate(b.binary(Opcode::FDiv, x, y), precision, ty),
            FloatOp::Min => return skipping_nan("llvm.minimumnum"),
            FloatOp::Max => return skipping_nan("llvm.maximumnum"),
            FloatOp::CopySign => return b.apply("llvm.copysign", &args),
        };
        let plain = || b.binary(opcode, x, y);
        match self.lowering.fusion {
            _ if precision == Precision::Exact => plain(),
            Fusion::Never => plain(),
            Fusion::ByLlvm => b.allow(plain(), FloatFlags::Fuse),
            Fusion::InLowering if op == FloatOp::Mul => {
                let product = plain();
                if product.as_instruction_value().is_some() {
                    self.products.borrow_mut().insert(product, args);
                }
                product
            }
            Fusion::InLowering => self.fused(op, x, y).unwrap_or_else(plain),
        }
    }

    fn fused(&self, op: FloatOp, x: Val<'c>, y: Val<'c>) -> Option<Val<'c>> {
        let (b, products) = (self.b, self.products.borrow());
        let subtrahend = |value| match op {
            FloatOp::Sub => b.negate_float(value),
            _ => value,
        };
        let args = match (products.get(&x), products.get(&y)) {
            (_, Some(&[p, q])) => [subtrahend(p), q, x],
            (Some(&[p, q]), None) => [p, q, subtrahend(y)],
            (None, None) => return None,
        };
        Some(b.apply("llvm.fma", &args))
    }

    /// Lets LLVM approximate the instruction that made `value`, if the kernel and the target allow it.
    fn approximate(&self, value: Val<'c>, precision: Precision, ty: Type) -> Val<'c> {
        match (precision, ty) {
            (Precision::Approximate, Type::F32) if self.lowering.approximates_f32 => {
                self.b.allow(value, FloatFlags::Approximate)
            }
            _ => value,
        }
    }

    pub fn compare(&self, comparison: Comparison, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        use {FloatPredicate as F, IntPredicate as I};
        let b = self.b;
        match comparison {
            Comparison::Equal => b.eq(x, y),
            Comparison::NotEqual => b.ne(x, y),
            Comparison::Less(sign) => b.compare(by_sign(sign, I::SLT, I::ULT), x, y),
            Comparison::LessEqual(sign) => b.compare(by_sign(sign, I::SLE, I::ULE), x, y),
            Comparison::FloatEqual => b.compare_floats(F::OEQ, x, y),
            Comparison::FloatNotEqual => b.compare_floats(F::UNE, x, y),
            Comparison::FloatLess => b.compare_floats(F::OLT, x, y),
            Comparison::FloatLessEqual => b.compare_floats(F::OLE, x, y),
        }
    }

    fn cast(&self, cast: Cast, x: Val<'c>, to: Type) -> Val<'c> {
        let (b, ty) = (self.b, self.b.ty_like(to, x));
        match cast {
            Cast::Truncate => b.uresize(x, ty),
            Cast::Extend(sign) => b.resize(x, sign, ty),
            Cast::IntToFloat(sign) => b.cast(by_sign(sign, Opcode::SIToFP, Opcode::UIToFP), x, ty),
            Cast::FloatToInt(sign) => self.float_to_int(sign, x, to),
            Cast::FloatResize if to == Type::F64 => b.cast(Opcode::FPExt, x, ty),
            Cast::FloatResize => b.cast(Opcode::FPTrunc, x, ty),
            Cast::Bits => b.reinterpret(x, ty),
        }
    }

    fn float_to_int(&self, sign: Sign, x: Val<'c>, to: Type) -> Val<'c> {
        let (b, ty) = (self.b, self.b.ty_like(to, x));
        if x.is_vector_value() {
            return self.floats_to_ints(sign, x, to);
        }
        let name = by_sign(sign, "llvm.fptosi.sat", "llvm.fptoui.sat");
        b.intrinsic(name, &[ty, x.get_type()], &[x])[0]
    }

    /// LLVM would take a saturating conversion of a vector apart.
    fn floats_to_ints(&self, sign: Sign, x: Val<'c>, to: Type) -> Val<'c> {
        let (b, ty) = (self.b, self.b.ty_like(to, x));
        let vector = x.get_type().into_vector_type();
        let float = |number: f64| {
            let lane = vector.get_element_type().into_float_type();
            b.splat(lane.const_float(number).into(), vector.get_size())
        };
        let end = 1i128 << (to.bits() - by_sign(sign, 1, 0));
        let least = by_sign(sign, -end, 0);
        let is = |test, bound| b.compare_floats(test, x, bound);
        let converted = b.cast(by_sign(sign, Opcode::FPToSI, Opcode::FPToUI), x, ty);
        let low = is(FloatPredicate::OLE, float(least as f64));
        let outside = b.select(low, b.int(ty, least as u128), ty.const_zero());
        let above_least = is(FloatPredicate::OGT, float(least as f64));
        let value = b.select(above_least, converted, outside);
        let high = is(FloatPredicate::OGE, float(end as f64));
        b.select(high, b.int(ty, (end - 1) as u128), value)
    }
}
