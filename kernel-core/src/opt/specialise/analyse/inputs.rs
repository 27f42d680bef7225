//! The launch and the kernel's arguments, as symbols.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Analyst, is_followed};
use crate::analysis::{Interval, constant_offset};
use crate::ir::*;
use crate::opt::specialise::solver::{Basis, Poly};
use crate::{GuardStep, abi};

/// The guard holds sizes to this, so that a size plus a modest constant still fits an `i32`.
const MAX_SIZE: i128 = (1 << 31) - (1 << 24);

/// The launches that a version is for.
#[derive(Clone, Copy)]
pub struct Launch {
    /// The block size, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// They have one thread along every axis after so many.
    pub axes: usize,
}

/// An integer or `Bool` in the parameter block.
#[derive(Clone, Copy)]
pub struct Argument {
    offset: u16,
    is_length: bool,
}

/// The entry's parameters, and its loads from those that are bytes.
pub fn arguments(
    function: &Function,
    params: &[KernelParam],
    offsets: &[u64],
) -> FxHashMap<Value, Argument> {
    let (mut found, mut addresses) = (FxHashMap::default(), FxHashMap::default());
    let mut used = FxHashSet::default();
    for (position, (&value, &param)) in function.params.iter().zip(params).enumerate() {
        let offset = offsets[position];
        match param {
            KernelParam::Scalar(ty) if ty.is_integer() => {
                let is_length = matches!(params[..position], [.., KernelParam::Buffer { .. }]);
                found.insert(
                    value,
                    Argument {
                        offset: offset as u16,
                        is_length,
                    },
                );
            }
            KernelParam::Bytes { size, .. } => {
                addresses.insert(Operand::Value(value), offset..offset + size);
            }
            _ => {}
        }
    }
    walk(&function.body, &mut |inst| {
        inst.op
            .for_each_operand(|&operand| _ = used.insert(operand));
        if let Some((base, bytes)) = constant_offset(&inst.op)
            && let Some(rest) = addresses.get(&base)
        {
            addresses.insert(
                inst.results[0].into(),
                rest.start.saturating_add(bytes)..rest.end,
            );
        } else if let Op::Load { address, .. } = inst.op
            && let Some(rest) = addresses.get(&address)
            && let ty = function.values[inst.results[0]]
            && (is_followed(ty) || ty == Type::Bool)
            && rest.start.saturating_add(ty.size()) <= rest.end
        {
            found.insert(
                inst.results[0],
                Argument {
                    offset: rest.start as u16,
                    is_length: false,
                },
            );
        }
    });
    found.retain(|&value, _| used.contains(&value.into()));
    found
}

impl Analyst<'_> {
    /// Requires a launch that 32 bits can count, and brings in the parameters.
    pub(super) fn enter(&mut self) {
        let threads = self.query(Query::ThreadCount).expect("three factors");
        self.solver.limit(threads.negated().plus_constant(MAX_SIZE));
        for axis in Axis::ALL.into_iter().skip(self.launch.axes) {
            self.solver
                .bounded_input(thread_count(axis), Interval::new(1, 1));
        }
        // The order in which a thread's place is usually built, so that conditions bound the last part.
        for query in [Query::BlockIdx, Query::ThreadIdx, Query::GlobalIdx] {
            Axis::ALL
                .into_iter()
                .rev()
                .for_each(|axis| drop(self.query(query(axis))));
        }
        for &param in &self.function.params {
            if self.arguments.contains_key(&param) {
                self.argument(param);
            }
        }
    }

    pub(super) fn argument(&mut self, value: Value) {
        let (Argument { offset, is_length }, ty) =
            (self.arguments[&value], self.function.values[value]);
        let bytes = ty.size() as u8;
        let (unsigned, signed) = (
            GuardStep::Unsigned { offset, bytes },
            GuardStep::Signed { offset, bytes },
        );
        let is_size = self.sizes.contains(value);
        let form = match ty {
            // The bytes of a variant that is not in use may hold anything.
            Type::Bool | Type::I8 | Type::I16 => {
                let whole = Type::integer(ty.size()).expect("a byte or two");
                self.solver
                    .input(unsigned, Interval::full(whole, Sign::Unsigned), false)
            }
            _ if is_length || is_size && !self.sizes.may_be_negative(value) => self
                .solver
                .bounded_input(unsigned, Interval::new(0, MAX_SIZE)),
            _ if is_size => self
                .solver
                .bounded_input(signed, Interval::new(-MAX_SIZE, MAX_SIZE)),
            _ => self
                .solver
                .input(signed, Interval::full(ty, Sign::Signed), true),
        };
        self.forms.insert(value, form);
    }

    pub(super) fn query(&mut self, query: Query) -> Option<Poly> {
        if let Some(known) = self.queries.get(&query) {
            return Some(known.clone());
        }
        let answer = match query {
            Query::Target(_) | Query::StackIsFull => return None,
            Query::BlockDim(axis) if let Some(block) = self.launch.block => {
                Poly::constant(block[axis as usize].into())
            }
            Query::BlockDim(axis) | Query::GridDim(axis) | Query::GlobalDim(axis)
                if axis as usize >= self.launch.axes =>
            {
                Poly::constant(1)
            }
            Query::BlockDim(axis) => self.solver.input(
                GuardStep::BlockDim(axis as u8),
                Interval::new(1, abi::MAX_BLOCK[axis as usize].into()),
                false,
            ),
            // No grid has more blocks than threads.
            Query::GridDim(axis) => self.solver.input(
                GuardStep::GridDim(axis as u8),
                Interval::new(1, MAX_SIZE),
                false,
            ),
            Query::GlobalDim(axis) => {
                self.solver
                    .input(thread_count(axis), Interval::new(1, MAX_SIZE), false)
            }
            Query::DynamicSharedBytes => self
                .solver
                .bounded_input(GuardStep::DynamicSharedBytes, Interval::new(0, MAX_SIZE)),
            Query::ThreadIdx(axis) => self.below(Query::BlockDim(axis))?,
            Query::BlockIdx(axis) => self.below(Query::GridDim(axis))?,
            Query::GlobalIdx(axis) => self.below(Query::GlobalDim(axis))?,
            Query::Lane => self.counting(&Poly::constant(WARP_SIZE.into()))?,
            Query::Index => Axis::ALL
                .into_iter()
                .try_rfold(Poly::default(), |index, axis| {
                    let count = self.query(Query::GlobalDim(axis))?;
                    self.query(Query::GlobalIdx(axis))?
                        .plus_product(&index, &count)
                })?,
            Query::ThreadCount => Axis::ALL
                .into_iter()
                .try_fold(Poly::constant(1), |count, axis| {
                    count.times(&self.query(Query::GlobalDim(axis))?)
                })?,
        };
        self.queries.insert(query, answer.clone());
        Some(answer)
    }

    fn below(&mut self, count: Query) -> Option<Poly> {
        let count = self.query(count)?;
        self.counting(&count)
    }

    /// A number from zero up to `count`, exclusive.
    fn counting(&mut self, count: &Poly) -> Option<Poly> {
        let last = count.clone().plus_constant(-1);
        let high = self.solver.range(&last)?.high;
        if high == 0 {
            return Some(Poly::default());
        }
        let index = self.solver.variable(Interval::new(0, high));
        self.solver.define(&Poly::default(), &index, Basis::Implied);
        self.solver.define(&index, &last, Basis::Implied);
        Some(index)
    }
}

fn thread_count(axis: Axis) -> GuardStep {
    GuardStep::Unsigned {
        offset: abi::THREAD_COUNTS_OFFSET + 8 * axis as u16,
        bytes: 8,
    }
}
