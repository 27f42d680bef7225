//! The arithmetic that NVPTX lowers in its own way.

use crate::ir::{Cast, Estimate, FloatOp, Op, Precision, Sign, Type, UnaryOp};
use crate::target::llvm::{AtomicScope, Builder, FloatPredicate, Opcode, Val};
use crate::target::lower::{Fusion, LoweringInfo, PanicStrategy};

pub const LOWERING: LoweringInfo = LoweringInfo {
    panics: PanicStrategy::Exit,
    atomic_scope: AtomicScope::Device,
    fusion: Fusion::ByLlvm,
    approximates_f32: true,
    vectorises_conditional_accesses: false,
    custom,
};

fn custom<'c>(b: &Builder<'c>, op: &Op, args: &[Val<'c>], result: Type) -> Option<Val<'c>> {
    let (is_double, fast) = (result == Type::F64, FastDouble(b));
    let name = match *op {
        Op::Float(FloatOp::Div, Precision::Approximate, ..) if is_double => {
            return Some(fast.div(args[0], args[1]));
        }
        Op::Unary(UnaryOp::Sqrt(Precision::Approximate), _) if is_double => {
            return Some(fast.sqrt(args[0]));
        }
        Op::Unary(UnaryOp::Estimate(estimate), _) => match estimate {
            Estimate::Exp2 => return Some(b.apply("llvm.nvvm.ex2.approx.ftz", args)),
            Estimate::Log2 => "llvm.nvvm.lg2.approx.f",
            Estimate::Sin => "llvm.nvvm.sin.approx.ftz.f",
            Estimate::Cos => "llvm.nvvm.cos.approx.ftz.f",
            Estimate::Recip => "llvm.nvvm.rcp.approx.ftz.f",
            Estimate::Rsqrt if is_double => return Some(fast.rsqrt(args[0])),
            Estimate::Rsqrt => "llvm.nvvm.rsqrt.approx.f",
        },
        // Of PTX's conversions, only those from `f32` to 32 bits take a NaN to zero, as Rust's do.
        Op::Cast(Cast::FloatToInt(sign), _)
            if result == Type::I32 && args[0].get_type() == b.ty(Type::F32) =>
        {
            match sign {
                Sign::Signed => "llvm.nvvm.f2i.rz",
                Sign::Unsigned => "llvm.nvvm.f2ui.rz",
            }
        }
        _ => return None,
    };
    b.intrinsic(name, &[], args).pop()
}

/// Division and roots of `f64` without branches.
///
/// The hardware's estimates are good to 19 bits, and Newton's method refines them to 56. They treat subnormal
/// numbers as zeros, and there is no slow path for those. The refinement of a zero or an infinity is a NaN, so a
/// last select passes such estimates through.
struct FastDouble<'a, 'c>(&'a Builder<'c>);

impl<'c> FastDouble<'_, 'c> {
    fn div(&self, a: Val<'c>, divisor: Val<'c>) -> Val<'c> {
        let b = self.0;
        let inverse = b.intrinsic("llvm.nvvm.rcp.approx.ftz.d", &[], &[divisor])[0];
        let rough = self.mul(a, inverse);
        let error = self.residual(self.number(1.0), divisor, inverse);
        let better = self.fma(rough, error, rough);
        let quotient = self.fma(self.residual(a, divisor, better), inverse, better);
        // A zero quotient may have lost its sign.
        let is_ordinary = b.compare_floats(FloatPredicate::ONE, quotient, self.number(0.0));
        b.select(is_ordinary, quotient, rough)
    }

    fn sqrt(&self, x: Val<'c>) -> Val<'c> {
        let (inverse, is_extreme) = self.inverse_root(x);
        let (rough, half) = (self.mul(x, inverse), self.mul(inverse, self.number(0.5)));
        let improve = |root| self.fma(self.residual(x, root, root), half, root);
        self.0.select(is_extreme, x, improve(improve(rough)))
    }

    fn rsqrt(&self, x: Val<'c>) -> Val<'c> {
        let (rough, is_extreme) = self.inverse_root(x);
        let error = self.residual(self.number(1.0), self.mul(x, rough), rough);
        let series = self.fma(error, self.number(0.375), self.number(0.5));
        let refined = self.fma(self.mul(rough, error), series, rough);
        self.0.select(is_extreme, rough, refined)
    }

    /// The estimate of `1 / sqrt(x)`, and whether it is zero or infinite.
    fn inverse_root(&self, x: Val<'c>) -> (Val<'c>, Val<'c>) {
        let b = self.0;
        let estimate = b.intrinsic("llvm.nvvm.rsqrt.approx.ftz.d", &[], &[x])[0];
        let doubled = b.binary(Opcode::FAdd, estimate, estimate);
        let is_extreme = b.compare_floats(FloatPredicate::OEQ, doubled, estimate);
        (estimate, is_extreme)
    }

    /// `target - x * y`, rounded once.
    fn residual(&self, target: Val<'c>, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        self.fma(self.0.negate_float(x), y, target)
    }

    fn fma(&self, x: Val<'c>, y: Val<'c>, z: Val<'c>) -> Val<'c> {
        self.0.apply("llvm.fma", &[x, y, z])
    }

    fn mul(&self, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        self.0.binary(Opcode::FMul, x, y)
    }

    fn number(&self, value: f64) -> Val<'c> {
        self.0.constant(Type::F64, value.to_bits().into())
    }
}
