//! Ways to visit operands, regions, instructions and callees.

use la_arena::Idx;
use rustc_hash::FxHashSet;

use super::{
    Access, FuncId, Function, Global, GlobalId, Inst, Module, Op, Operand, Region, Site, SiteId,
    Value,
};

/// An id's position in its arena, for side tables.
pub(crate) fn index<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}

/// Serves shared and mutable references alike.
macro_rules! visit_operands {
    ($op:expr, $visit:ident, $iter:ident) => {
        match $op {
            Op::Unary(_, a)
            | Op::Cast(_, a)
            | Op::Ballot(a)
            | Op::AssumeUniform(_, a)
            | Op::Load { address: a, .. }
            | Op::If { condition: a, .. } => $visit(a),
            Op::Binary(_, a, b)
            | Op::Overflows(_, _, a, b)
            | Op::Float(_, _, a, b)
            | Op::Compare(_, a, b)
            | Op::Offset {
                base: a, index: b, ..
            }
            | Op::Store {
                address: a,
                value: b,
                ..
            }
            | Op::Atomic {
                address: a,
                value: b,
                ..
            }
            | Op::Shuffle {
                value: a, lane: b, ..
            } => {
                $visit(a);
                $visit(b);
            }
            Op::MulAdd(a, b, c)
            | Op::Select(a, b, c)
            | Op::Copy {
                to: a,
                from: b,
                size: c,
                ..
            }
            | Op::CompareExchange {
                address: a,
                expected: b,
                new: c,
            } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Op::Call { args, .. }
            | Op::Gpu { args, .. }
            | Op::Loop { init: args, .. }
            | Op::Break { args, .. }
            | Op::Continue { args, .. }
            | Op::Simd(_, args)
            | Op::Return(args) => args.$iter().for_each($visit),
            Op::Panic { location, args, .. } => {
                $visit(location);
                args.$iter().for_each($visit);
            }
            Op::Fence
            | Op::Query(_)
            | Op::Barrier(_)
            | Op::KnownWhole(_)
            | Op::Block { .. }
            | Op::Unreachable
            | Op::Unsupported(_) => {}
        }
    };
}

impl Op {
    /// Visits the operands in the order of their fields, but not those inside regions.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        visit_operands!(self, visit, iter)
    }

    /// Like [`Op::for_each_operand`], to change them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        visit_operands!(self, visit, iter_mut)
    }

    /// Visits the regions directly inside this operation.
    pub fn for_each_region<'a>(&'a self, mut visit: impl FnMut(&'a Region)) {
        match self {
            Op::Block { body, .. } | Op::Loop { body, .. } => visit(body),
            Op::If {
                then, otherwise, ..
            } => {
                visit(then);
                visit(otherwise);
            }
            _ => {}
        }
    }

    /// Like [`Op::for_each_region`], to change them.
    pub fn for_each_region_mut(&mut self, mut visit: impl FnMut(&mut Region)) {
        match self {
            Op::Block { body, .. } | Op::Loop { body, .. } => visit(body),
            Op::If {
                then, otherwise, ..
            } => {
                visit(then);
                visit(otherwise);
            }
            _ => {}
        }
    }

    /// Whether nothing may follow this operation in its region.
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Op::Loop { .. }
                | Op::Break { .. }
                | Op::Continue { .. }
                | Op::Return(_)
                | Op::Panic { .. }
                | Op::Unreachable
        )
    }

    /// Whether it has no effect, and gives one thread the same result for the same operands.
    /// Division is pure, but may be undefined outside the conditions that guard it.
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Op::Unary(..)
                | Op::Binary(..)
                | Op::Overflows(..)
                | Op::Float(..)
                | Op::MulAdd(..)
                | Op::Compare(..)
                | Op::Cast(..)
                | Op::Select(..)
                | Op::Offset { .. }
                | Op::Query(_)
        )
    }

    /// Whether threads must reach it together, so that it may be neither copied nor moved.
    pub fn is_convergent(&self) -> bool {
        self.cooperates() || matches!(self, Op::Simd(..))
    }

    /// Whether it works with other threads of the launch, and not only with the lanes of its own.
    pub fn cooperates(&self) -> bool {
        matches!(self, Op::Gpu { op, .. } if op.is_convergent())
            || matches!(
                self,
                Op::Barrier(_)
                    | Op::Shuffle { .. }
                    | Op::Ballot(_)
                    | Op::KnownWhole(_)
                    | Op::AssumeUniform(..)
            )
    }

    /// Whether it is an atomic operation that gives what memory held.
    pub fn reads_atomically(&self) -> bool {
        matches!(
            self,
            Op::Atomic { .. }
                | Op::CompareExchange { .. }
                | Op::Load {
                    access: Access::Atomic,
                    ..
                }
        )
    }
}

/// Visits every instruction of a region, each before those inside it.
pub fn walk<'a>(region: &'a [Inst], visit: &mut impl FnMut(&'a Inst)) {
    for inst in region {
        visit(inst);
        match &inst.op {
            Op::Block { body, .. } | Op::Loop { body, .. } => walk(body, visit),
            Op::If {
                then, otherwise, ..
            } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            _ => {}
        }
    }
}

/// Like [`walk`], to change the instructions.
pub fn walk_mut(region: &mut [Inst], visit: &mut impl FnMut(&mut Inst)) {
    for inst in region {
        visit(inst);
        match &mut inst.op {
            Op::Block { body, .. } | Op::Loop { body, .. } => walk_mut(body, visit),
            Op::If {
                then, otherwise, ..
            } => {
                walk_mut(then, visit);
                walk_mut(otherwise, visit);
            }
            _ => {}
        }
    }
}

/// Visits each block result and loop parameter with each operand that a jump or the loop's start gives it.
pub fn walk_merges(function: &Function, mut visit: impl FnMut(Value, Operand)) {
    let mut targets: Vec<&[Value]> = vec![&[]; function.label_count as usize];
    walk(&function.body, &mut |inst| {
        let (label, args) = match &inst.op {
            Op::Block { label, .. } => return targets[label.0 as usize] = &inst.results,
            Op::Loop {
                label,
                params,
                init,
                ..
            } => {
                targets[label.0 as usize] = params;
                (label, init)
            }
            Op::Break { label, args } | Op::Continue { label, args } => (label, args),
            _ => return,
        };
        for (&target, &arg) in targets[label.0 as usize].iter().zip(args) {
            visit(target, arg);
        }
    });
}

/// Whether control can run off the end of a region.
pub fn falls_through(region: &[Inst]) -> bool {
    match region.last().map(|inst| &inst.op) {
        None => true,
        Some(Op::If {
            then, otherwise, ..
        }) => falls_through(otherwise) || falls_through(then),
        Some(Op::Block { label, body }) => {
            let mut left = false;
            walk(body, &mut |inst| {
                left |= matches!(inst.op, Op::Break { label: target, .. } if target == *label);
            });
            left || falls_through(body)
        }
        Some(op) => !op.is_terminator(),
    }
}

impl Function {
    /// The function that each call names, in order and with repeats.
    pub fn callees(&self) -> Vec<FuncId> {
        let mut callees = Vec::new();
        walk(&self.body, &mut |inst| {
            if let Op::Call { callee, .. } = inst.op {
                callees.push(callee);
            }
        });
        callees
    }
}

impl Module {
    /// A site and the calls that it was inlined through, innermost first.
    pub fn site_chain(&self, site: SiteId) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(self.sites[site]), |site| {
            Some(self.sites[site.inlined_at?])
        })
    }

    /// Those of them that are outside the device library.
    pub fn user_sites(&self, site: SiteId) -> impl Iterator<Item = Site> {
        self.site_chain(site)
            .filter(|site| !self.locations[site.location].in_library)
    }

    /// `root`, then every function that it can call.
    pub fn reachable_functions(&self, root: FuncId) -> Vec<FuncId> {
        let mut found = vec![root];
        let mut seen = FxHashSet::from_iter([root]);
        let mut next = 0;
        while let Some(&function) = found.get(next) {
            let callees = self.functions[function].callees();
            found.extend(callees.into_iter().filter(|&callee| seen.insert(callee)));
            next += 1;
        }
        found
    }

    /// The globals that `functions` name, and those that these point to.
    pub fn reachable_globals(&self, functions: &[FuncId]) -> Vec<GlobalId> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        for &function in functions {
            walk(&self.functions[function].body, &mut |inst| {
                inst.op.for_each_operand(|operand| match *operand {
                    Operand::Global(global) if seen.insert(global) => found.push(global),
                    _ => {}
                });
            });
        }
        let mut next = 0;
        while let Some(&global) = found.get(next) {
            if let Global::Constant(data) = &self.globals[global] {
                let targets = data.pointers.iter().map(|&(_, target)| target);
                found.extend(targets.filter(|&target| seen.insert(target)));
            }
            next += 1;
        }
        found
    }
}
