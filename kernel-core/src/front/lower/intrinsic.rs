//! The operations that the device library is written over.

use super::arithmetic::sign_of;
use super::emit::{Lowered, Value};
use super::function::Builder;
use super::hooks::ImplicitParam;
use super::place::Place;
use crate::front::intern::{DeferredError, Name};
use crate::front::types::{Args, Head, IntTy, Ty};
use crate::ir::{
    Access, AtomicOp, Axis, BinaryOp, Estimate, FloatOp, Op, Operand, OverflowOp, Precision, Query,
    Scope, ShuffleKind, Sign, Type, UnaryOp,
};
use crate::ir::{Capability, TargetQuery};

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, name: Name, args: Args, values: &[Value]) -> Lowered<Value> {
        let name = name.as_str();
        if let Some(name) = name.strip_prefix("simd_") {
            return self.simd_intrinsic(name, args, values);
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
            Some((op, result)) => Ok(Value::Leaves(self.emit(op, result.as_slice()))),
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
        let (b, sign, repr) = (
            operands.get(1).copied().unwrap_or(a),
            sign_of(ty),
            self.type_of(a),
        );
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
            "mul_add" => Op::MulAdd(a, b, operands[2]),
            _ => return Ok(None),
        };
        let is_count = matches!(
            op,
            Op::Unary(
                UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros,
                _
            )
        );
        let result_type = if matches!(op, Op::Overflows(..)) {
            Type::Bool
        } else {
            repr
        };
        let result = self.compute(op, result_type);
        Ok(Some(if is_count {
            self.resize(result, Sign::Unsigned, Type::I32)
        } else {
            result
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
        let implements = |path| Operand::bool(program.implements(ty, program.core(path)));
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
                self.check(program.find_part(ty, &|part| program.spoils_bits(part)))?
                    .is_none(),
            ),
            "is_inline" | "type_id" if let Some(error) = ty.error() => return Err(self.fail(error)),
            "type_id" if program.may_bind_lifetimes(ty) => {
                let message = format!(
                    "the `TypeId` of `{}` depends on lifetimes, which the kernel compiler ignores",
                    program.show(ty)
                );
                return Err(self.fail(DeferredError::device(message, "wrap the type in a struct")));
            }
            "is_inline" => Operand::bool(program.is_inline(ty)),
            "is_copy" => implements("marker::Copy"),
            "is_fused_iterator" => implements("iter::FusedIterator"),
            "is_trivial_clone" => implements("clone::TrivialClone"),
            "type_id" => {
                let mut ids = program.caches.type_ids.borrow_mut();
                let next = ids.len() as u64;
                Operand::usize(*ids.entry(ty).or_insert(next))
            }
            "has_discriminant_type" => {
                let int = match ty.head() {
                    Head::Adt(def) if program.def(def).is_enum() => {
                        program.repr(def).int.or(IntTy::parse("isize"))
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
            (
                Op::Shuffle {
                    kind,
                    value: operands[0],
                    lane: operands[1],
                },
                Some(Type::I32),
            )
        };
        let atomic = |op| {
            (
                Op::Atomic {
                    op,
                    address: operands[0],
                    value: operands[1],
                },
                Some(self.type_of(operands[1])),
            )
        };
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
            "assume_uniform_in_block" => (
                Op::AssumeUniform(Scope::Block, operands[0]),
                Some(Type::I32),
            ),
            "assume_uniform_in_warp" => {
                (Op::AssumeUniform(Scope::Warp, operands[0]), Some(Type::I32))
            }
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

    /// What the first argument points to, as an intrinsic of this `name` treats it.
    fn accessed(&mut self, name: &str, pointer: &Value, ty: Ty) -> Lowered<(Place, Access)> {
        let mut place = self.pointee(pointer, ty)?;
        if name.ends_with("unaligned") {
            place.align = 1;
        }
        let access = match name {
            "racy_read" | "racy_write" => Access::Racy,
            "atomic_load" | "atomic_store" => Access::Atomic,
            _ => Access::Plain,
        };
        Ok((place, access))
    }

    /// A large value whose every word is `word(offset in words, word type)`.
    fn word_by_word(
        &mut self,
        ty: Ty,
        word: impl FnOnce(&mut Self, Operand, Type) -> Operand,
    ) -> Lowered<Value> {
        let place = self.allocate(ty)?;
        let align = place.align.min(8);
        self.count_to(Operand::usize(place.layout.size / align), |this, index| {
            let (value, address) = (
                word(this, index, Type::integer(align).unwrap_or(Type::I8)),
                this.offset(place.address, index, align),
            );
            this.perform(Op::Store {
                address,
                value,
                align,
                access: Access::Plain,
            });
        });
        Ok(self.contents(&place))
    }

    fn memory_intrinsic(&mut self, name: &str, args: Args, values: &[Value]) -> Lowered<Value> {
        let ty = args.first().copied().unwrap_or(Ty::unit());
        match name {
            "read" | "read_unaligned" | "racy_read" | "atomic_load" => {
                let (place, access) = self.accessed(name, &values[0], ty)?;
                if access != Access::Racy || place.layout.leaves.is_some() {
                    return Ok(self.load_with(&place, access));
                }
                // A copy would not give each racy read a fixed number.
                return self.word_by_word(ty, |this, index, word| {
                    let address = this.offset(place.address, index, word.size());
                    this.compute(
                        Op::Load {
                            address,
                            align: word.size(),
                            access,
                        },
                        word,
                    )
                });
            }
            "write" | "write_unaligned" | "racy_write" | "atomic_store" => {
                let (place, access) = self.accessed(name, &values[0], ty)?;
                self.store_with(&place, &values[1], access);
            }
            "offset" | "wrapping_offset" => {
                let (base, index, stride) = (
                    values[0].scalar(),
                    values[1].scalar(),
                    self.layout(ty)?.size,
                );
                let op = Op::Offset {
                    base,
                    index,
                    stride,
                    in_bounds: name == "offset",
                };
                return Ok(if stride == 0 {
                    base
                } else {
                    self.compute(op, Type::Ptr)
                }
                .into());
            }
            "copy" => {
                let layout = self.layout(ty)?;
                let size = self.binary(
                    BinaryOp::Mul,
                    values[2].scalar(),
                    Operand::usize(layout.size),
                );
                self.perform(Op::Copy {
                    to: values[1].scalar(),
                    from: values[0].scalar(),
                    size,
                    align: layout.align,
                });
            }
            "slice_len" => return Ok(values[0].operands()[1].into()),
            "slice_from_parts" => {
                return Ok(Value::Leaves(vec![values[0].scalar(), values[1].scalar()]));
            }
            "transmute" => return self.transmute(&values[0], ty, args[1]),
            "uninit" => return self.layout(ty).map(|layout| self.unwritten(&layout)),
            "zeroed" => match &self.layout(ty)?.leaves {
                Some(leaves) => {
                    return Ok(Value::Leaves(
                        leaves
                            .iter()
                            .map(|leaf| Operand::Const(leaf.1, 0))
                            .collect(),
                    ));
                }
                None => return self.word_by_word(ty, |_, _, word| Operand::Const(word, 0)),
            },
            "type_name" if let Some(error) = ty.error() => return Err(self.fail(error)),
            "type_name" => return Ok(self.text(&self.program.type_name(ty))),
            "forget" => {}
            "drop_in_place" => self
                .pointee(&values[0], ty)
                .map(|place| self.drop_place(&place))?,
            "dynamic_shared" => return self.dynamic_shared(ty),
            _ => {
                return Err(self.fail(DeferredError::device(
                    format!("`{name}` must be called by name"),
                    "call it inside a closure",
                )));
            }
        }
        Ok(Value::unit())
    }

    fn transmute(&mut self, value: &Value, from: Ty, to: Ty) -> Lowered<Value> {
        let (source, target) = (self.layout(from)?, self.layout(to)?);
        if source.size != target.size {
            let message = format!(
                "`{}` and `{}` differ in size on a device",
                self.program.show(from),
                self.program.show(to)
            );
            return Err(self.fail(DeferredError::invalid(message)));
        }
        if source.leaves.is_some() && source.leaves == target.leaves {
            return Ok(value.clone());
        }
        let address = self.slot(source.size, source.align.max(target.align));
        let (from, to) = (
            self.place_at(address, None, from)?,
            self.place_at(address, None, to)?,
        );
        self.store(&from, value);
        Ok(self.contents(&to))
    }
}
