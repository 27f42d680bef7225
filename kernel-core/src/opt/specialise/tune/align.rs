//! Versioning for alignment: raises the alignment of adjacent accesses, so that LLVM's load and
//! store vectoriser can merge them.
//!
//! The accesses of a region are grouped by their base pointer. If a group would fill a vector, the
//! base is proved to be aligned by running the known-bits [`Transfer`] functions backwards, from
//! the base to the kernel's parameters. What the parameters must be multiples of goes in the guard.
//!
//! ```text
//! %p = offset %in, %start, 4      ; aligned to 8 if %in is, and %start is even
//! %q = offset %p, 4, 1
//! %a: f32 = load %p               ; becomes `load %p align 8`
//! %b: f32 = load %q
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::{Definitions, Transfer};
use crate::ir::*;
use crate::{GuardStep, abi};

/// The greatest alignment that a guard can test, since it reads only a parameter's low byte.
const MAX_ALIGN: u64 = 256;
/// The most values that are looked at for one address.
const MAX_STEPS: u32 = 200;

/// For some parameters, by position, a power of two that must divide them.
pub type Multiples = BTreeMap<usize, u64>;

/// Raises the alignment of the entry's accesses, up to `vector_bytes`, and returns what that relies
/// on. `index()` is a multiple of `coarsening`.
pub fn run(kernel: &mut Kernel, coarsening: u32, vector_bytes: u64) -> Multiples {
    let function = &mut kernel.module.functions[kernel.entry];
    let mut sources = Sources {
        function,
        params: &kernel.params,
        coarsening,
        max_align: vector_bytes.min(MAX_ALIGN),
        definitions: Definitions::new(function),
        merges: FxHashMap::default(),
    };
    walk_merges(function, |target, arg| {
        sources.merges.entry(target).or_default().push(arg)
    });
    let (mut multiples, mut alignments) = (Multiples::new(), FxHashMap::default());
    sources.region(&function.body, &mut multiples, &mut alignments);
    walk_mut(&mut function.body, &mut |inst| {
        if let Op::Load { address, align, .. } | Op::Store { address, align, .. } = &mut inst.op
            && let Some(&proved) = alignments.get(address)
        {
            *align = proved.max(*align);
        }
    });
    multiples
}

/// Makes a guard test `multiples`, unless it would become too long.
pub fn add_to_guard(
    guard: &mut Vec<GuardStep>,
    params: &[KernelParam],
    multiples: &Multiples,
) -> Option<()> {
    let (offsets, _) = abi::param_offsets(params);
    guard.extend(
        multiples
            .iter()
            .map(|(&position, &factor)| GuardStep::RequireMultiple {
                offset: offsets[position] as u16,
                factor: factor as u16,
            }),
    );
    (guard.len() <= abi::MAX_GUARD_STEPS).then_some(())
}

/// What is needed to follow a value back to the kernel's parameters.
struct Sources<'a> {
    function: &'a Function,
    params: &'a [KernelParam],
    coarsening: u32,
    max_align: u64,
    definitions: Definitions<'a>,
    /// The values that may be passed to each block result and loop parameter.
    merges: FxHashMap<Value, Vec<Operand>>,
}

/// A load or store that is `at` bytes from its group's base pointer.
struct GroupedAccess {
    address: Operand,
    at: u64,
    size: u64,
    align: u64,
}

/// One attempt to prove that a value is a multiple of something.
#[derive(Clone, Default)]
struct Proof {
    /// The positions of the parameters that it relies on, with their factors.
    multiples: Vec<(usize, u64)>,
    /// The merges that are being proved. Assuming them on a cycle makes the proof an induction.
    assumed: Vec<(Value, u64)>,
}

impl Sources<'_> {
    /// Groups the loads, and the stores, of each region, and proves the widest useful alignment of
    /// each group.
    fn region(
        &self,
        region: &[Inst],
        multiples: &mut Multiples,
        alignments: &mut FxHashMap<Operand, u64>,
    ) {
        let mut groups: Vec<((Operand, bool), Vec<GroupedAccess>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for inst in region {
            inst.op
                .for_each_region(|inner| self.region(inner, multiples, alignments));
            let (address, align, value, is_store) = match inst.op {
                Op::Load {
                    address,
                    align,
                    access,
                } if access != Access::Atomic => (address, align, inst.results[0].into(), false),
                Op::Store {
                    address,
                    align,
                    access,
                    value,
                } if access != Access::Atomic => (address, align, value, true),
                _ => continue,
            };
            let (base, at) = self.definitions.split_address(address);
            let position = *positions.entry((base, is_store)).or_insert_with(|| {
                groups.push(((base, is_store), Vec::new()));
                groups.len() - 1
            });
            groups[position].1.push(GroupedAccess {
                address,
                at,
                size: self.function.type_of(value).size(),
                align,
            });
        }
        for ((base, _), group) in groups {
            let widths = (1..=self.max_align.ilog2()).rev().map(|power| 1 << power);
            for width in widths {
                let mut proof = Proof::default();
                if group.iter().any(|first| fills_vector(&group, first, width))
                    && let Some(()) = self.divides(width, base, &mut proof, &mut { MAX_STEPS })
                {
                    for (position, factor) in proof.multiples {
                        let needed = multiples.entry(position).or_insert(factor);
                        *needed = factor.max(*needed);
                    }
                    for access in group {
                        let align = 1 << (access.at | width).trailing_zeros();
                        alignments.insert(access.address, align);
                    }
                    break;
                }
            }
        }
    }

    /// Proves that `factor` divides the operand, by adding what that relies on to `proof`.
    fn divides(
        &self,
        factor: u64,
        operand: Operand,
        proof: &mut Proof,
        budget: &mut u32,
    ) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        let value = match operand {
            _ if factor == 1 => return Some(()),
            Operand::Const(_, bits) => return (bits as u64).is_multiple_of(factor).then_some(()),
            Operand::Value(value) => value,
            _ => return None,
        };
        if let Some(position) = self.function.params.iter().position(|&p| p == value) {
            // The guard cannot test the address of a parameter that is passed as bytes.
            let is_testable = !matches!(self.params[position], KernelParam::Bytes { .. });
            return is_testable.then(|| proof.multiples.push((position, factor)));
        }
        if let Some(args) = self.merges.get(&value) {
            if proof.assumed.contains(&(value, factor)) {
                return Some(());
            }
            proof.assumed.push((value, factor));
            return args
                .iter()
                .try_for_each(|&arg| self.divides(factor, arg, proof, budget));
        }
        let op = self.definitions.get(operand)?;
        if let Op::Query(Query::Index | Query::GlobalIdx(Axis::X)) = op {
            let coarsening = u64::from(self.coarsening);
            return coarsening.is_multiple_of(factor).then_some(());
        }
        let before_shift = |by| factor.unbounded_shr(by).max(1);
        match Transfer::of(op)? {
            Transfer::Shifted(a, by) => self.divides(before_shift(by), a, proof, budget),
            Transfer::Min(a, b, by) => {
                self.divides(factor, a, proof, budget)?;
                self.divides(before_shift(by), b, proof, budget)
            }
            Transfer::Max(a, b) | Transfer::Sum(a, b) => [b, a].into_iter().find_map(|side| {
                let mut attempt = proof.clone();
                self.divides(factor, side, &mut attempt, budget)?;
                *proof = attempt;
                Some(())
            }),
        }
    }
}

/// Whether `first` and the accesses after it would make one access of `width` bytes, if it were
/// known to be aligned to that.
fn fills_vector(group: &[GroupedAccess], first: &GroupedAccess, width: u64) -> bool {
    let is_accessed = |distance| {
        let wanted = (first.at.wrapping_add(distance), first.size);
        group.iter().any(|other| (other.at, other.size) == wanted)
    };
    first.size < width
        && first.align < width
        && first.at.is_multiple_of(width)
        && (0..width).step_by(first.size as usize).all(is_accessed)
}
