//! The atomic operations that take more than one instruction: those on 8 and 16 bits, and a sum of
//! `f32`s that keeps subnormal numbers, as Rust's addition does.

use super::inline;
use super::machine::SHARED_SPACE;
use crate::ir::{AtomicOp, InlinePtx, OperandRole, Space, Type};
use crate::target::llvm::{AtomicScope, Builder, FloatPredicate, Join, Likelihood, Opcode, Val};

/// The bits of 2^-101. From there up, flushing cannot change a sum: a subnormal is under a quarter
/// of the addend's last place, and a sum that cancels is zero or a multiple of 2^-125.
const LEAST_SAFE_ADDEND: u128 = (127 - 101) << 23;

/// Gives the old value. The hardware flushes subnormals in global memory, but not in shared memory.
pub fn add_f32<'c>(b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
    let in_shared = || {
        let address = b.cast(Opcode::AddrSpaceCast, address, b.pointer_ty(SHARED_SPACE));
        b.atomic(AtomicOp::Add, address, addend, AtomicScope::Device)
    };
    let in_global = || {
        let least = b.constant(Type::F32, LEAST_SAFE_ADDEND);
        let is_tiny = b.compare_floats(FloatPredicate::OLT, b.apply("llvm.fabs", &[addend]), least);
        b.choose(
            is_tiny,
            Likelihood::Unlikely,
            || add_by_exchange(b, address, addend),
            || add_flushing(b, address, addend),
        )
    };
    let is_shared = b.intrinsic("llvm.nvvm.isspacep.shared", &[], &[address])[0];
    b.choose(is_shared, Likelihood::Unknown, in_shared, in_global)
}

/// It is inline PTX because LLVM's versions differ in whether `atomicrmw` may flush.
fn add_flushing<'c>(b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
    let add = InlinePtx {
        text: "atom.relaxed.gpu.global.add.f32 ${0}, [${1}], ${2};".to_owned(),
        roles: vec![OperandRole::Address(Space::Global), OperandRole::Register],
        ..InlinePtx::default()
    };
    inline::inline(b, &add, &[address, addend], &[Type::F32])[0]
}

/// A compare-and-swap loop. It only reads where the sum changes nothing, as with most zero addends.
fn add_by_exchange<'c>(b: &Builder<'c>, address: Val<'c>, addend: Val<'c>) -> Val<'c> {
    let (bits, float) = (b.ty(Type::I32), b.ty(Type::F32));
    let first = b.load(bits, address, 4);
    b.make_atomic(AtomicScope::Device);
    let mut done = Join::new(b);
    let (mut again, state) = Join::start_loop(b, &[b.freeze(first)]);
    let old = state[0];
    let sum = b.binary(Opcode::FAdd, b.reinterpret(old, float), addend);
    let sum = b.reinterpret(sum, bits);
    done.jump_if(b, b.eq(sum, old), Likelihood::Unknown, &[old]);
    let found = b.compare_exchange(address, old, sum, AtomicScope::Device);
    done.jump_if(b, b.eq(found, old), Likelihood::Unknown, &[old]);
    again.jump(b, &[found]);
    b.reinterpret(done.land(b).expect("the loop ends")[0], float)
}

/// Replaces the `I8` or `I16` at `address` by `update` of it, and gives the old value.
///
/// PTX's narrowest update is a 16-bit compare-and-swap, so a byte is swapped with its neighbour,
/// which the swap writes back as it found it. The neighbour is never loaded, since it may be another
/// thread's or past the end of the buffer: the loop guesses zero, and a failed swap tells the rest.
/// LLVM's own expansion would load a whole word, and not atomically.
pub fn update_narrow<'c>(
    b: &Builder<'c>,
    address: Val<'c>,
    ty: Type,
    update: &dyn Fn(Val<'c>) -> Val<'c>,
) -> Val<'c> {
    let (narrow, wide) = (b.ty(ty), b.ty(Type::I16));
    let odd = b.and(
        b.reinterpret(address, b.ty(Type::I64)),
        b.i64(2 - ty.size()),
    );
    let pair_address = b.offset(address, b.sub(b.i64(0), odd), 1);
    let shift = b.uresize(b.mul(odd, b.i64(8)), wide);
    let in_pair = |value| b.binary(Opcode::Shl, b.uresize(value, wide), shift);

    let first = b.load(narrow, address, ty.size());
    b.make_atomic(AtomicScope::Device);
    let mut done = Join::new(b);
    let (mut again, state) = Join::start_loop(b, &[in_pair(b.freeze(first))]);
    let pair = state[0];
    let old = b.uresize(b.binary(Opcode::LShr, pair, shift), narrow);
    let change = b.binary(Opcode::Xor, old, update(old));
    done.jump_if(b, b.is_zero(change), Likelihood::Unknown, &[old]);
    let swap = InlinePtx {
        text: "atom.relaxed.gpu.cas.b16 ${0}, [${1}], ${2}, ${3};".to_owned(),
        roles: vec![OperandRole::Register; 3],
        ..InlinePtx::default()
    };
    let args = [
        pair_address,
        pair,
        b.binary(Opcode::Xor, pair, in_pair(change)),
    ];
    let found = inline::inline(b, &swap, &args, &[Type::I16])[0];
    done.jump_if(b, b.eq(found, pair), Likelihood::Unknown, &[old]);
    again.jump(b, &[found]);
    done.land(b).expect("the loop ends")[0]
}
