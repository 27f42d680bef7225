//! Raises the alignment of neighbouring accesses, so that LLVM can merge them into a vector access.
//!
//! The accesses of a region are grouped by their base pointer. If a group would fill a vector, the
//! base is proved to be aligned by running the known-bits [`Transfer`] functions backwards, from the
//! base to the kernel's parameters. What the parameters must be multiples of goes in the guard.
//!
//! ```text
//! %p = offset %in, %start, 4      ; aligned to 8 if %in is, and %start is even
//! %q = offset %p, 4, 1
//! %a: f32 = load %p               ; becomes `load %p align 8`
//! %b: f32 = load %q
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::GuardStep;
use crate::analysis::{Definitions, Transfer};
use crate::ir::*;

/// The greatest alignment that a guard can test, since it reads only a parameter's low byte.
const MAX_ALIGN: u64 = 256;
/// The most values that are looked at for one address.
const MAX_EFFORT: u32 = 200;

/// For some parameters, by position, a power of two that must divide them.
pub type Multiples = BTreeMap<usize, u64>;

/// Raises the alignment of accesses, up to `vector_bytes`, and returns what that relies on.
/// `index()` is a multiple of `threads_each`.
pub fn run(
    function: &mut Function,
    params: &[KernelParam],
    threads_each: u32,
    vector_bytes: u64,
) -> Multiples {
    let mut sources = Sources {
        function,
        params,
        threads_each,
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
        if let Op::Load { address, align, .. } | Op::Store { address, align, .. } = &mut inst.op {
            *align = alignments
                .get(address)
                .map_or(*align, |known: &u64| *known.max(align));
        }
    });
    multiples
}

/// Adds to a guard, if there is room, that a power of two up to 256 divides the number at `offset`.
pub fn require_multiple(guard: &mut Vec<GuardStep>, offset: u16, factor: u64) -> Option<()> {
    let mut step = |step| {
        guard.push(step);
        u8::try_from(guard.len() - 1).ok()
    };
    let low_byte = step(GuardStep::Unsigned { offset, bytes: 1 })?;
    let factor = step(GuardStep::Constant(factor as i64))?;
    let quotient = step(GuardStep::Div(low_byte, factor))?;
    let rounded = step(GuardStep::Mul(quotient, factor))?;
    let lost = step(GuardStep::Sub(rounded, low_byte))?;
    step(GuardStep::Require(lost)).map(drop)
}

struct Sources<'a> {
    function: &'a Function,
    params: &'a [KernelParam],
    threads_each: u32,
    max_align: u64,
    definitions: Definitions<'a>,
    /// What each block result and loop parameter may be given.
    merges: FxHashMap<Value, Vec<Operand>>,
}

/// A load or store at a constant distance from some address.
struct Neighbour {
    address: Operand,
    at: u64,
    size: u64,
    align: u64,
}

/// One attempt to show that a value is a multiple.
struct Proof {
    multiples: Multiples,
    /// What is taken to hold of merges, which breaks their cycles.
    assumed: Vec<(Value, u64)>,
}

impl Sources<'_> {
    fn region(
        &self,
        region: &[Inst],
        multiples: &mut Multiples,
        alignments: &mut FxHashMap<Operand, u64>,
    ) {
        let mut groups: Vec<((Operand, bool), Vec<Neighbour>)> = Vec::new();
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
            let (root, at) = self.definitions.split_address(address);
            let position = *positions.entry((root, is_store)).or_insert_with(|| {
                groups.push(((root, is_store), Vec::new()));
                groups.len() - 1
            });
            groups[position].1.push(Neighbour {
                address,
                at,
                size: self.function.type_of(value).size(),
                align,
            });
        }
        for ((root, _), group) in groups {
            let widths = (1..=self.max_align.ilog2()).rev().map(|power| 1 << power);
            let found = widths
                .filter(|&width| group.iter().any(|first| gains(&group, first, width)))
                .find_map(|width| {
                    let mut proof = Proof {
                        multiples: multiples.clone(),
                        assumed: Vec::new(),
                    };
                    self.divides(width, root, &mut proof, &mut { MAX_EFFORT })?;
                    Some((width, proof.multiples))
                });
            if let Some((width, needed)) = found {
                *multiples = needed;
                alignments.extend(
                    group
                        .iter()
                        .map(|one| (one.address, 1 << (one.at | width).trailing_zeros())),
                );
            }
        }
    }

    /// Succeeds if `factor` divides the operand, given the proof's multiples, which it may add to.
    fn divides(
        &self,
        factor: u64,
        operand: Operand,
        proof: &mut Proof,
        effort: &mut u32,
    ) -> Option<()> {
        *effort = effort.checked_sub(1)?;
        let value = match operand {
            _ if factor == 1 => return Some(()),
            Operand::Const(_, bits) => return (bits as u64).is_multiple_of(factor).then_some(()),
            Operand::Value(value) => value,
            _ => return None,
        };
        if let Some(position) = self
            .function
            .params
            .iter()
            .position(|&param| param == value)
        {
            // The host does not choose where a struct by value lies.
            (!matches!(self.params[position], KernelParam::Bytes { .. })).then_some(())?;
            let needed = proof.multiples.entry(position).or_insert(factor);
            *needed = factor.max(*needed);
            return Some(());
        }
        if let Some(args) = self.merges.get(&value) {
            if proof.assumed.contains(&(value, factor)) {
                return Some(());
            }
            proof.assumed.push((value, factor));
            return args
                .iter()
                .try_for_each(|&arg| self.divides(factor, arg, proof, effort));
        }
        let op = self.definitions.get(operand)?;
        if let Op::Query(Query::Index | Query::GlobalIdx(Axis::X)) = op {
            return u64::from(self.threads_each)
                .is_multiple_of(factor)
                .then_some(());
        }
        let before_shift = |by| factor.unbounded_shr(by).max(1);
        match Transfer::of(op)? {
            Transfer::Shifted(a, by) => self.divides(before_shift(by), a, proof, effort),
            Transfer::Min(a, b, by) => {
                self.divides(factor, a, proof, effort)?;
                self.divides(before_shift(by), b, proof, effort)
            }
            Transfer::Max(a, b) | Transfer::Sum(a, b) => [b, a].into_iter().find_map(|side| {
                let mut attempt = Proof {
                    multiples: proof.multiples.clone(),
                    assumed: proof.assumed.clone(),
                };
                self.divides(factor, side, &mut attempt, effort)?;
                *proof = attempt;
                Some(())
            }),
        }
    }
}

/// Whether `first` and its neighbours would fill `width` bytes, if only it were aligned to them.
fn gains(group: &[Neighbour], first: &Neighbour, width: u64) -> bool {
    let mut places = (0..width)
        .step_by(first.size as usize)
        .map(|distance| first.at.wrapping_add(distance));
    first.size < width
        && first.align < width
        && first.at.is_multiple_of(width)
        && places.all(|at| {
            group
                .iter()
                .any(|other| (other.at, other.size) == (at, first.size))
        })
}
