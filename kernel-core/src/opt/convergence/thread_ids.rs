//! Finds arithmetic on the thread's index whose result is uniform in a warp or block.
//!
//! A value is a *thread id* if it is `base + position`, where `base` is a uniform multiple of the
//! group's width and `position` is below that width. An operation that discards the position is
//! uniform although its operand is not. For a warp in a block of 256 threads:
//!
//! ```text
//! %t = thread_idx.x       ; a thread id
//! %u = add %t, 64         ; a thread id
//! %w = div.u %u, 32       ; uniform
//! %c = lt.u %t, 64        ; uniform
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::KnownBits;
use crate::ir::*;

/// The thread ids of a function, for one scope.
pub struct ThreadIds {
    scope: Scope,
    block: Option<[u32; 3]>,
    width: u128,
    ids: FxHashSet<Operand>,
    /// The known bits of values that depend only on constants and the launch's geometry.
    bases: FxHashMap<Operand, KnownBits>,
}

impl ThreadIds {
    pub fn new(function: &Function, scope: Scope, block: Option<[u32; 3]>) -> ThreadIds {
        let width = match scope {
            Scope::Warp => WARP_SIZE,
            Scope::Block => block.map_or(1, |[x, ..]| x),
        };
        let mut ids = ThreadIds {
            scope,
            block,
            width: width.into(),
            ids: FxHashSet::default(),
            bases: FxHashMap::default(),
        };
        walk(&function.body, &mut |inst| {
            if let [result] = inst.results[..] {
                ids.note(&inst.op, result.into(), function.values[result]);
            }
        });
        ids
    }

    /// Whether the group's threads are consecutive along x, starting at a multiple of `width`.
    fn is_row(&self) -> bool {
        self.block.is_some_and(|[x, y, z]| match self.scope {
            Scope::Warp => x.is_multiple_of(WARP_SIZE),
            Scope::Block => y * z == 1,
        })
    }

    /// Whether the query's result may differ within the group.
    pub fn varies(&self, query: Query) -> bool {
        match query {
            Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) | Query::Index | Query::Lane => {
                true
            }
            Query::ThreadIdx(_) | Query::GlobalIdx(_) => !self.is_row(),
            _ => false,
        }
    }

    fn known_base(&self, operand: Operand) -> Option<KnownBits> {
        match operand {
            Operand::Const(_, bits) => Some(KnownBits::multiple_of(bits)),
            _ => self.bases.get(&operand).copied(),
        }
    }

    /// Whether the operand is a uniform multiple of `width`, which must be a power of two.
    fn is_multiple(&self, operand: Operand) -> bool {
        (self.known_base(operand)).is_some_and(|known| known.are_zero(self.width - 1))
    }

    fn note(&mut self, op: &Op, result: Operand, ty: Type) {
        // A sum may wrap, and only a power of two is sure to divide it afterwards.
        let survives_wrapping = self.width.is_power_of_two() && ty.size() >= 4;
        let has = |operand| self.ids.contains(&operand);
        let is_id = match *op {
            Op::Query(Query::Lane) => self.scope == Scope::Warp,
            Op::Query(Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) | Query::Index) => {
                self.is_row()
            }
            Op::Cast(Cast::Truncate | Cast::Extend(_), from) => survives_wrapping && has(from),
            Op::Binary(BinaryOp::Add, a, b) => {
                survives_wrapping
                    && (has(a) && self.is_multiple(b) || has(b) && self.is_multiple(a))
            }
            _ => false,
        };
        self.ids.extend(is_id.then_some(result));
        let mut is_base = op.is_pure() && !matches!(*op, Op::Query(query) if self.varies(query));
        op.for_each_operand(|&operand| is_base &= self.known_base(operand).is_some());
        if is_base {
            let of = |operand| self.known_base(operand).expect("each operand is a base");
            self.bases.insert(result, KnownBits::of_result(op, of));
        }
    }

    /// Whether the operation reads a thread id, and has the same result for every position.
    pub fn discards_position(&self, op: &Op) -> bool {
        let divides =
            |number, by: u128| self.ids.contains(&number) && by.is_multiple_of(self.width);
        match *op {
            Op::Binary(BinaryOp::Div(Sign::Unsigned), a, Operand::Const(_, by))
            | Op::Compare(Comparison::Less(Sign::Unsigned), a, Operand::Const(_, by))
            | Op::Compare(Comparison::LessEqual(Sign::Unsigned), Operand::Const(_, by), a) => {
                divides(a, by)
            }
            Op::Compare(Comparison::LessEqual(Sign::Unsigned), a, Operand::Const(_, last))
            | Op::Compare(Comparison::Less(Sign::Unsigned), Operand::Const(_, last), a) => {
                divides(a, last.wrapping_add(1))
            }
            Op::Binary(BinaryOp::Shr(_), a, Operand::Const(_, shift @ ..32)) => {
                divides(a, 1 << shift)
            }
            Op::Binary(BinaryOp::And, a, Operand::Const(_, mask)) => {
                divides(a, mask & mask.wrapping_neg())
            }
            _ => false,
        }
    }
}
