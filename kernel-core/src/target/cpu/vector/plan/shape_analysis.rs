//! Finds the [`Shape`] of each value, and where the lanes of a gang diverge and reconverge.
//!
//! This is the vectorisation analysis of Karrenberg and Hack. The propagation is done by
//! `analysis::uniformity`; this file supplies the sources and the transfer function. The lanes of a
//! gang differ only in x, so `thread_idx.y` is uniform, and `thread_idx.x` is affine with a stride
//! of one.
//!
//! ```text
//! %i = index                   ; affine, stride 1
//! %p = offset %in, %i, 4       ; affine, stride 4
//! %x: f32 = load %p            ; varying
//! %k: f32 = load %in           ; uniform
//! ```
//!
//! A gang has no way to suspend only some of its lanes. So the analysis fails if a barrier or warp
//! operation is under a divergent branch.
use rustc_hash::FxHashMap;

use super::{Division, NotVectorised, Role, Shape, StorageMap};
use crate::analysis::uniformity::{Client, Lattice, Point, Uniformity};
use crate::analysis::{KnownBits, contains, jumps_out};
use crate::ir::*;

/// The shape of each value, and the labels at which lanes reconverge.
pub type Shapes = Uniformity<Shape>;

/// The gang's client of the uniformity analysis.
pub(super) struct ShapeAnalysis<'f> {
    pub function: &'f Function,
    pub storage: &'f StorageMap,
    pub divisions: &'f FxHashMap<Value, Division>,
    pub width: u32,
    /// Whether a gang starts at a multiple of its width, both in its block and along x.
    pub is_aligned: bool,
    /// Whether the launch is a whole number of blocks, as that of a kernel that cooperates is. Each
    /// row of the launch then starts at an aligned `index()` too.
    pub has_whole_blocks: bool,
    /// Set if only some lanes may reach a barrier or warp operation.
    pub has_divergent_sync: bool,
}

impl ShapeAnalysis<'_> {
    pub fn run(mut self, role: Role) -> Result<Shapes, NotVectorised> {
        let given = match role {
            Role::Entry => &[],
            Role::Callee(shapes) => shapes,
        };
        let function = self.function;
        let params = function.params.iter().copied().zip(given.iter().copied());
        let shapes = Uniformity::new(function, params, &mut self);
        match self.has_divergent_sync {
            true => Err(NotVectorised::DivergentSync),
            false => Ok(shapes),
        }
    }

    fn query(&self, query: Query) -> Shape {
        let consecutive = |is_aligned: bool| Shape::Affine {
            stride: 1,
            known: KnownBits::multiple_of(if is_aligned { self.width.into() } else { 1 }),
        };
        match query {
            Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) => consecutive(self.is_aligned),
            Query::Index => consecutive(self.is_aligned && self.has_whole_blocks),
            Query::Lane if self.is_aligned => consecutive(true),
            Query::Lane => Shape::Varying,
            _ => Shape::UNIFORM,
        }
    }
}

impl Client for ShapeAnalysis<'_> {
    type Fact = Shape;
    const SKIPS_UNDEF: bool = true;

    fn constant(&self, operand: Operand) -> Shape {
        match operand {
            Operand::Const(_, bits) => Shape::Affine {
                stride: 0,
                known: KnownBits::multiple_of(bits),
            },
            _ => Shape::affine(self.storage.fixed_stride(self.function, operand)),
        }
    }

    fn transfer(&mut self, at: &Point<Shape>, args: &[Shape], results: &mut [Shape]) {
        let op = &at.inst.op;
        self.has_divergent_sync |= at.divergence.is_some() && op.is_convergent();
        let Some(result) = at.inst.results.first() else {
            return;
        };
        results.fill(match *op {
            _ if let Some(division) = self.divisions.get(result) => division.shape(),
            Op::Query(query) => self.query(query),
            Op::Ballot(_) => Shape::UNIFORM,
            Op::Load { .. } | Op::Shuffle { .. } if args[0].is_uniform() => Shape::UNIFORM,
            Op::Shuffle {
                kind: ShuffleKind::Index,
                lane: Operand::Const(_, lane),
                ..
            } if lane < WARP_SIZE.into() => Shape::UNIFORM,
            _ if op.is_pure() => {
                let ty = self.function.values[*result];
                Shape::of(op, args, ty, self.width, self.storage)
            }
            _ => Shape::Varying,
        });
    }

    /// A check does not split the gang, since the whole gang ends if any lane fails it.
    fn ignores(&self, inst: &Inst, _: &[Inst]) -> bool {
        let mut is_check = false;
        inst.op
            .for_each_region(|arm| is_check |= always_panics(arm));
        is_check
    }
}

/// Whether a lane that enters the region is sure to panic, which ends the whole gang.
pub fn always_panics(region: &[Inst]) -> bool {
    let Some((last, before)) = region.split_last() else {
        return false;
    };
    let ends_in_panic = match &last.op {
        Op::Panic { .. } | Op::Unreachable => true,
        Op::If {
            then, otherwise, ..
        } => always_panics(then) && always_panics(otherwise),
        _ => false,
    };
    let may_not_go_on = |op: &Op| matches!(op, Op::Return(_)) || op.is_convergent();
    ends_in_panic && !jumps_out(before) && !contains(before, &may_not_go_on)
}
