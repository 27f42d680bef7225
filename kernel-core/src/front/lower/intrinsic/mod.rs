//! Intrinsics: the primitive operations that the device library is written over.
//!
//! An intrinsic is a library function marked `#[intrinsic]`, which is recognised by its name, as in
//! `rustc_codegen_ssa::mir::intrinsic`. Those for arithmetic, types and threads are here; the
//! others are in `memory`, `shared`, `simd`, `unroll` and `gpu`.

mod gpu;
mod memory;
mod shared;
mod simd;
mod unroll;

pub use self::shared::SharedMemory;
use super::{Builder, ImplicitParam, Lowered, Value, sign_of};
use crate::front::intern::Name;
use crate::front::types::{Args, Head, IntTy, Ty};
use crate::ir::{
    AtomicOp, Axis, BinaryOp, Estimate, FloatOp, Op, Operand, OverflowOp, Precision, Query, Scope,
    ShuffleKind, Sign, Type, UnaryOp,
};
use crate::ir::{Capability, TargetQuery};

impl Builder<'_, '_> {
    pub fn intrinsic(&mut self, name: Name, args: Args, values: &[Value]) -> Lowered<Value> {
        let name = name.as_str();
        if let Some(name) = name.strip_prefix("simd_") {
            return self.simd_intrinsic(name, args, values);
        }
        if name == "unroll" {
            self.request_unrolling(values[0].scalar());
            return Ok(Value::unit());
        }
        let ty = args.first().copied().unwrap_or(Ty::unit());
        let operands: Vec<_> = values
            .iter()
            .filter_map(|value| value.operands().first().copied())
            .collect();
        if let Some(result) = self.arithmetic_intrinsic(name, ty, &operands)? {
            return Ok(result.into());
        }
        if let Some(result) = self.type_intrinsic(name, args, values)? {
            return Ok(result.into());
        }
        if let Some(result) = self.gpu_intrinsic(name, args, values)? {
            return Ok(result);
        }
        match self.thread_intrinsic(name, ty, &operands) {
            Some((op, result)) => Ok(Value::Scalars(self.emit(op, result.as_slice()))),
            None => self.memory_intrinsic(name, args, values),
        }
    }

    fn arithmetic_intrinsic(
        &mut self,
        name: &str,
        ty: Ty,
        operands: &[Operand],
    ) -> Lowered<Option<Operand>> {
        let Some(&a) = operands.first() else {
            return Ok(None);
        };
        let b = operands.get(1).copied().unwrap_or(a);
        let (sign, repr) = (sign_of(ty), self.type_of(a));
        let float = |op| Op::Float(op, Precision::Exact, a, b);
        let op = match name {
            "wrapping_add" => Op::Binary(BinaryOp::Add, a, b),
            "wrapping_sub" => Op::Binary(BinaryOp::Sub, a, b),
            "wrapping_mul" => Op::Binary(BinaryOp::Mul, a, b),
            "add_overflows" => Op::Overflows(OverflowOp::Add, sign, a, b),
            "sub_overflows" => Op::Overflows(OverflowOp::Sub, sign, a, b),
            "mul_overflows" => Op::Overflows(OverflowOp::Mul, sign, a, b),
            "unchecked_div" => return self.divide(BinaryOp::Div(sign), a, b).map(Some),
            "unchecked_rem" => return self.divide(BinaryOp::Rem(sign), a, b).map(Some),
            "unchecked_shl" => Op::Binary(BinaryOp::Shl, a, self.resize(b, Sign::Unsigned, repr)),
            "unchecked_shr" => {
                Op::Binary(BinaryOp::Shr(sign), a, self.resize(b, Sign::Unsigned, repr))
            }
            "count_ones" => Op::Unary(UnaryOp::CountOnes, a),
            "leading_zeros" => Op::Unary(UnaryOp::LeadingZeros, a),
            "trailing_zeros" => Op::Unary(UnaryOp::TrailingZeros, a),
            "swap_bytes" if repr == Type::I8 => return Ok(Some(a)),
            "swap_bytes" => Op::Unary(UnaryOp::SwapBytes, a),
            "reverse_bits" => Op::Unary(UnaryOp::ReverseBits, a),
            "min" if ty.is_float() => float(FloatOp::Min),
            "max" if ty.is_float() => float(FloatOp::Max),
            "min" => Op::Binary(BinaryOp::Min(sign), a, b),
            "max" => Op::Binary(BinaryOp::Max(sign), a, b),
            "copysign" => float(FloatOp::CopySign),
            "abs" => Op::Unary(UnaryOp::FloatAbs, a),
            "sqrt" => Op::Unary(UnaryOp::Sqrt(self.precision), a),
            "floor" => Op::Unary(UnaryOp::Floor, a),
            "ceil" => Op::Unary(UnaryOp::Ceil, a),
            "trunc" => Op::Unary(UnaryOp::Trunc, a),
            "round_ties_even" => Op::Unary(UnaryOp::RoundTiesEven, a),
            "estimate_exp2" => Op::Unary(UnaryOp::Estimate(Estimate::Exp2), a),
            "estimate_log2" => Op::Unary(UnaryOp::Estimate(Estimate::Log2), a),
            "estimate_sin" => Op::Unary(UnaryOp::Estimate(Estimate::Sin), a),
            "estimate_cos" => Op::Unary(UnaryOp::Estimate(Estimate::Cos), a),
            "estimate_recip" => Op::Unary(UnaryOp::Estimate(Estimate::Recip), a),
            "estimate_rsqrt" => Op::Unary(UnaryOp::Estimate(Estimate::Rsqrt), a),
            "approximate_div" => Op::Float(FloatOp::Div, Precision::Approximate, a, b),
            "approximate_sqrt" => Op::Unary(UnaryOp::Sqrt(Precision::Approximate), a),
            "mul_add" => Op::MulAdd(a, b, operands[2]),
            _ => return Ok(None),
        };
        Ok(Some(match op {
            Op::Overflows(..) => self.compute(op, Type::Bool),
            Op::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                let count = self.compute(op, repr);
                self.resize(count, Sign::Unsigned, Type::I32)
            }
            _ => self.compute(op, repr),
        }))
    }

    /// Facts about a type, the build or the launch.
    fn type_intrinsic(
        &mut self,
        name: &str,
        args: Args,
        values: &[Value],
    ) -> Lowered<Option<Operand>> {
        let (program, ty) = (self.program, args.first().copied().unwrap_or(Ty::unit()));
        let implements = |path| {
            program
                .implements(ty, program.core(path))
                .map(Operand::bool)
        };
        Ok(Some(match name {
            "overflow_checks" => Operand::bool(self.checks_overflow),
            "fast_math" => Operand::bool(self.module.precision == Precision::Approximate),
            "output_memory" => self.implicit_param(ImplicitParam::Output),
            "scratch_memory" => self.implicit_param(ImplicitParam::Scratch),
            "size_of" => Operand::usize(self.layout(ty)?.size),
            "align_of" => Operand::usize(self.layout(ty)?.align),
            "size_of_val" | "align_of_val" => {
                let [size, align] =
                    self.size_and_align(ty, values[0].operands().get(1).copied())?;
                if name == "size_of_val" { size } else { align }
            }
            "needs_drop" if !program.is_inline(ty) && !program.is_unsized(ty) => {
                Operand::bool(true)
            }
            "needs_drop" => Operand::bool(self.layout(ty)?.needs_drop),
            "is_bits" => Operand::bool(
                self.or_fail(program.find_part(ty, &|part| program.is_not_plain_data(part)))?
                    .is_none(),
            ),
            "is_inline" | "type_id" if let Some(error) = ty.error() => return Err(self.fail(error)),
            "type_id" if program.may_bind_lifetimes(ty) => {
                let message = format!(
                    "the `TypeId` of `{}` depends on lifetimes, which the kernel compiler ignores",
                    program.show(ty)
                );
                return self.refuse(message, "wrap the type in a struct");
            }
            "is_inline" => Operand::bool(program.is_inline(ty)),
            "is_copy" => self.or_fail(implements("marker::Copy"))?,
            "is_fused_iterator" => self.or_fail(implements("iter::FusedIterator"))?,
            "is_trivial_clone" => self.or_fail(implements("clone::TrivialClone"))?,
            "type_id" => {
                let mut ids = program.tables().lower.type_ids.borrow_mut();
                let next = ids.len() as u64;
                Operand::usize(*ids.entry(ty).or_insert(next))
            }
            "has_discriminant_type" => {
                let int = match ty.head() {
                    Head::Adt(def) if program.def(def).is_enum() => {
                        Some(program.repr(def).discriminant_type())
                    }
                    _ => IntTy::parse("u8"),
                };
                Operand::bool(int.map(Head::Int) == Some(args[1].head()))
            }
            "discriminant" => {
                let place = self.pointee(&values[0], ty)?;
                self.discriminant(&place, Type::I128)
            }
            _ => return Ok(None),
        }))
    }

    /// Returns the operation and result type of an intrinsic that is a single IR operation on
    /// threads.
    fn thread_intrinsic(
        &self,
        name: &str,
        ty: Ty,
        operands: &[Operand],
    ) -> Option<(Op, Option<Type>)> {
        let axis = match ty.head() {
            Head::Const(0) => Axis::X,
            Head::Const(1) => Axis::Y,
            _ => Axis::Z,
        };
        let query = |query: Query| (Op::Query(query), Some(query.ty()));
        let has = |capability| query(Query::Target(TargetQuery::Has(capability)));
        let shuffle = |kind| {
            let (value, lane) = (operands[0], operands[1]);
            (Op::Shuffle { kind, value, lane }, Some(Type::I32))
        };
        let atomic = |op| {
            let (address, value) = (operands[0], operands[1]);
            (Op::Atomic { op, address, value }, Some(self.type_of(value)))
        };
        let uniform = |scope| (Op::AssumeUniform(scope, operands[0]), Some(Type::I32));
        Some(match name {
            "is_device" => query(Query::Target(TargetQuery::IsDevice)),
            "arch" => query(Query::Target(TargetQuery::PtxArch)),
            "has_hardware_warps" => has(Capability::HardwareWarps),
            "has_address_spaces" => has(Capability::AddressSpaces),
            "has_approximate_math" => has(Capability::ApproximateMath),
            "has_commutative_floats" => has(Capability::CommutativeFloats),
            "thread_idx" => query(Query::ThreadIdx(axis)),
            "block_idx" => query(Query::BlockIdx(axis)),
            "block_dim" => query(Query::BlockDim(axis)),
            "grid_dim" => query(Query::GridDim(axis)),
            "global_idx" => query(Query::GlobalIdx(axis)),
            "global_dim" => query(Query::GlobalDim(axis)),
            "index" => query(Query::Index),
            "thread_count" => query(Query::ThreadCount),
            "lane" => query(Query::Lane),
            "dynamic_shared_bytes" => query(Query::DynamicSharedBytes),
            "sync_threads" => (Op::Barrier(Scope::Block), None),
            "sync_warp" => (Op::Barrier(Scope::Warp), None),
            "is_known_whole_block" => (Op::KnownWhole(Scope::Block), Some(Type::Bool)),
            "is_known_whole_warp" => (Op::KnownWhole(Scope::Warp), Some(Type::Bool)),
            "assume_uniform_in_block" => uniform(Scope::Block),
            "assume_uniform_in_warp" => uniform(Scope::Warp),
            "fence" => (Op::Fence, None),
            "unreachable" => (Op::Unreachable, None),
            "shuffle" => shuffle(ShuffleKind::Index),
            "shuffle_up" => shuffle(ShuffleKind::Up),
            "shuffle_down" => shuffle(ShuffleKind::Down),
            "shuffle_xor" => shuffle(ShuffleKind::Xor),
            "ballot" => (Op::Ballot(operands[0]), Some(Type::I32)),
            "atomic_add" => atomic(AtomicOp::Add),
            "atomic_min" => atomic(AtomicOp::Min(sign_of(ty))),
            "atomic_max" => atomic(AtomicOp::Max(sign_of(ty))),
            "atomic_and" => atomic(AtomicOp::And),
            "atomic_or" => atomic(AtomicOp::Or),
            "atomic_xor" => atomic(AtomicOp::Xor),
            "atomic_swap" => atomic(AtomicOp::Swap),
            "atomic_compare_exchange" => {
                let (address, expected, new) = (operands[0], operands[1], operands[2]);
                (
                    Op::CompareExchange {
                        address,
                        expected,
                        new,
                    },
                    Some(self.type_of(new)),
                )
            }
            _ => return None,
        })
    }
}
