//! Gives the solver a symbol for each argument and size of the launch, and a variable for each part
//! of a thread's position.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sizes::Sizes;
use super::{Analysis, Certainty, is_tracked};
use crate::analysis::{Interval, constant_offset};
use crate::ir::*;
use crate::opt::specialise::solver::{FactKind, Poly, Role};
use crate::{GuardStep, abi};

/// The guard limits each size to this, so that a size plus a modest constant still fits an `i32`.
const MAX_SIZE: i128 = (1 << 31) - (1 << 24);

/// What the analysis knows about the launch and the arguments before it walks the code.
pub struct Inputs {
    /// The block size, if it is fixed.
    block: Option<[u32; 3]>,
    /// The guard will require one thread along every axis after the first `axes`.
    axes: usize,
    /// The scalar parameters that are used, and the loads from parameters passed as bytes.
    arguments: FxHashMap<Value, Argument>,
    pub(super) sizes: Sizes,
}

/// An integer or `Bool` that the guard can read from the parameter block.
#[derive(Clone, Copy)]
struct Argument {
    offset: u16,
    /// Whether it is the length of a buffer.
    is_length: bool,
}

/// The range that the guard gives an argument, from the widest to the narrowest.
#[derive(PartialEq, PartialOrd)]
enum Limit {
    None,
    /// Within [`MAX_SIZE`] of zero.
    Signed,
    /// From zero to [`MAX_SIZE`].
    Unsigned,
}

impl Inputs {
    pub fn new(
        kernel: &Kernel,
        block: Option<[u32; 3]>,
        axes: usize,
        certainty: Certainty,
    ) -> Inputs {
        let function = &kernel.module.functions[kernel.entry];
        let arguments = arguments(function, &kernel.params);
        Inputs {
            block,
            axes,
            sizes: Sizes::find(function, |value| arguments.contains_key(&value), certainty),
            arguments,
        }
    }

    /// Whether this limits an argument more than `other` does.
    pub fn is_stricter_than(&self, other: &Inputs, function: &Function) -> bool {
        self.arguments.iter().any(|(&value, _)| {
            let ty = function.values[value];
            self.limit(value, ty) > other.limit(value, ty)
        })
    }

    fn limit(&self, value: Value, ty: Type) -> Limit {
        match ty {
            Type::Bool | Type::I8 | Type::I16 => Limit::None,
            _ if self.arguments[&value].is_length => Limit::Unsigned,
            _ if !self.sizes.contains(value) => Limit::None,
            _ if self.sizes.may_be_negative(value, ty) => Limit::Signed,
            _ => Limit::Unsigned,
        }
    }

    pub(super) fn is_argument(&self, value: Value) -> bool {
        self.arguments.contains_key(&value)
    }
}

fn arguments(function: &Function, params: &[KernelParam]) -> FxHashMap<Value, Argument> {
    let (offsets, _) = abi::param_offsets(params);
    let argument = |offset: u64, is_length| Argument {
        offset: offset as u16,
        is_length,
    };
    // For each pointer into a parameter, the offsets from there to that parameter's end.
    let mut pointers = FxHashMap::default();
    let (mut found, mut used) = (FxHashMap::default(), FxHashSet::default());
    for (position, (&value, &param)) in function.params.iter().zip(params).enumerate() {
        let offset = offsets[position];
        match param {
            KernelParam::Scalar(ty) if ty.is_integer() => {
                let is_length = matches!(params[..position], [.., KernelParam::Buffer { .. }]);
                found.insert(value, argument(offset, is_length));
            }
            KernelParam::Bytes { size, .. } => {
                pointers.insert(Operand::Value(value), offset..offset + size);
            }
            _ => {}
        }
    }
    walk(&function.body, &mut |inst| {
        inst.op
            .for_each_operand(|&operand| _ = used.insert(operand));
        if let Some((base, bytes)) = constant_offset(&inst.op)
            && let Some(rest) = pointers.get(&base)
        {
            let rest = rest.start.saturating_add(bytes)..rest.end;
            pointers.insert(inst.results[0].into(), rest);
        } else if let Op::Load { address, .. } = inst.op
            && let Some(rest) = pointers.get(&address)
            && let ty = function.values[inst.results[0]]
            && (is_tracked(ty) || ty == Type::Bool)
            && rest.start.saturating_add(ty.size()) <= rest.end
        {
            found.insert(inst.results[0], argument(rest.start, false));
        }
    });
    found.retain(|&value, _| used.contains(&value.into()));
    found
}

impl Analysis<'_> {
    /// Limits the launch to one whose threads an `i32` can count, and makes symbols for the scalar
    /// parameters.
    pub(super) fn enter(&mut self) {
        let threads = self.query(Query::ThreadCount).expect("three factors");
        self.solver.require_input_range(threads.at_most(MAX_SIZE));
        for axis in Axis::ALL.into_iter().skip(self.inputs.axes) {
            self.solver
                .bounded_input(thread_count(axis), Interval::new(1, 1));
        }
        // A fact bounds only its newest variable. An index is usually built as `block * n + thread`
        // or `y * width + x`, so create the variables in that order: a test of the index then
        // bounds its last part.
        for query in [Query::BlockIdx, Query::ThreadIdx, Query::GlobalIdx] {
            for axis in Axis::ALL.into_iter().rev() {
                self.query(query(axis));
            }
        }
        for &param in &self.function.params {
            if self.inputs.is_argument(param) {
                self.argument(param);
            }
        }
    }

    /// Makes a symbol for an argument. The guard limits it if it seems to be a size.
    pub(super) fn argument(&mut self, value: Value) {
        let (solver, ty) = (&mut self.solver, self.function.values[value]);
        let offset = self.inputs.arguments[&value].offset;
        let bytes = ty.size() as u8;
        let unsigned = GuardStep::Unsigned { offset, bytes };
        let signed = GuardStep::Signed { offset, bytes };
        let poly = match self.inputs.limit(value, ty) {
            Limit::Unsigned => solver.bounded_input(unsigned, Interval::new(0, MAX_SIZE)),
            Limit::Signed => solver.bounded_input(signed, Interval::new(-MAX_SIZE, MAX_SIZE)),
            // Even a `Bool` may be any byte, if it belongs to an enum variant that is not in use.
            Limit::None if bytes <= 2 => {
                solver.input(unsigned, Interval::new(0, (1 << (8 * bytes)) - 1), false)
            }
            Limit::None => solver.input(signed, Interval::full(ty, Sign::Signed), true),
        };
        self.polys.insert(value, poly);
    }

    /// The exact answer to a query about the launch.
    pub(super) fn query(&mut self, query: Query) -> Option<Poly> {
        if let Some(known) = self.queries.get(&query) {
            return Some(known.clone());
        }
        let answer = match query {
            Query::Target(_) | Query::StackIsFull => return None,
            Query::BlockDim(axis) if let Some(block) = self.inputs.block => {
                Poly::constant(block[axis as usize].into())
            }
            Query::BlockDim(axis) | Query::GridDim(axis) | Query::GlobalDim(axis)
                if axis as usize >= self.inputs.axes =>
            {
                Poly::constant(1)
            }
            Query::BlockDim(axis) => {
                let most = abi::MAX_BLOCK[axis as usize];
                self.dimension(GuardStep::BlockDim(axis as u8), most.into())
            }
            // The guard limits the number of threads, and a grid has no more blocks than threads.
            Query::GridDim(axis) => self.dimension(GuardStep::GridDim(axis as u8), MAX_SIZE),
            Query::GlobalDim(axis) => self.dimension(thread_count(axis), MAX_SIZE),
            Query::DynamicSharedBytes => self
                .solver
                .bounded_input(GuardStep::DynamicSharedBytes, Interval::new(0, MAX_SIZE)),
            Query::ThreadIdx(axis) => self.below(Query::BlockDim(axis))?,
            Query::BlockIdx(axis) => self.below(Query::GridDim(axis))?,
            Query::GlobalIdx(axis) => {
                let index = self.below(Query::GlobalDim(axis))?;
                self.solver.set_role(&index, Role::Independent);
                index
            }
            Query::Lane => self.up_to(&Poly::constant(i128::from(WARP_SIZE) - 1))?,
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

    /// The symbol for a size of the launch that is known to be in `1..=most`.
    fn dimension(&mut self, step: GuardStep, most: i128) -> Poly {
        self.solver.input(step, Interval::new(1, most), false)
    }

    /// A new variable in `0..count`, where `count` is the answer to a query.
    fn below(&mut self, count: Query) -> Option<Poly> {
        let last = self.query(count)?.plus_constant(-1);
        self.up_to(&last)
    }

    /// A new variable in `0..=last`.
    fn up_to(&mut self, last: &Poly) -> Option<Poly> {
        let high = self.solver.range(last)?.high;
        if high == 0 {
            return Some(Poly::default());
        }
        let index = self.solver.natural(high);
        self.solver.define(&index, last, FactKind::Plain);
        Some(index)
    }
}

/// The step that reads the number of threads along an axis from the parameter block's header.
fn thread_count(axis: Axis) -> GuardStep {
    GuardStep::Unsigned {
        offset: abi::THREAD_COUNTS_OFFSET + 8 * axis as u16,
        bytes: 8,
    }
}
