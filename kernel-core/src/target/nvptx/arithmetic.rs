//! The arithmetic that NVPTX lowers in its own way.

use crate::ir::{Cast, Estimate, Op, Sign, Type, UnaryOp};
use crate::target::llvm::{AtomicScope, Builder, Val};
use crate::target::lower::{Fusion, LoweringInfo, PanicStrategy};

pub const LOWERING: LoweringInfo = LoweringInfo {
    panics: PanicStrategy::Exit,
    atomic_scope: AtomicScope::Device,
    fusion: Fusion::ByLlvm,
    approximates_f32: true,
    custom,
};

fn custom<'c>(b: &Builder<'c>, op: &Op, args: &[Val<'c>], result: Type) -> Option<Val<'c>> {
    let name = match *op {
        Op::Unary(UnaryOp::Estimate(estimate), _) => match estimate {
            Estimate::Exp2 => return Some(b.apply("llvm.nvvm.ex2.approx.ftz", args)),
            Estimate::Log2 => "llvm.nvvm.lg2.approx.f",
            Estimate::Sin => "llvm.nvvm.sin.approx.ftz.f",
            Estimate::Cos => "llvm.nvvm.cos.approx.ftz.f",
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
