//! Finds the shape of each value, and the jumps that only some lanes take.
//!
//! A label is *masked* if lanes can reach it at different times, so that early ones have to wait
//! there. Values leave a region only through a label, so nothing else can mix lanes up.

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Declined, Division, Origins, Role, Shape};
use crate::analysis::KnownBits;
use crate::ir::*;

/// What the analysis starts from.
pub(super) struct Facts<'f> {
    pub function: &'f Function,
    pub role: Role<'f>,
    pub origins: &'f Origins,
    pub divisions: &'f FxHashMap<Value, Division>,
    pub width: u32,
    /// Whether a gang starts at a multiple of its width, in its block and along x.
    pub aligned: bool,
    pub whole_blocks: bool,
}

#[derive(Default)]
pub struct Divergence {
    shapes: ArenaMap<Value, Shape>,
    masked: FxHashSet<Label>,
    /// Labels that some lanes jump past while others stay.
    thinning: FxHashSet<Label>,
    /// Values that lanes bring to a masked label at different times.
    blended: FxHashSet<Value>,
}

impl Divergence {
    pub(super) fn new(facts: &Facts) -> Result<Divergence, Declined> {
        let mut pass = Pass {
            facts,
            found: Divergence::default(),
            scopes: Vec::new(),
            changed: true,
            waits: 0,
            waits_apart: false,
        };
        for (at, &param) in facts.function.params.iter().enumerate() {
            let shape = match facts.role {
                Role::Entry => Shape::UNIFORM,
                Role::Callee(shapes) => shapes[at],
            };
            pass.found.shapes.insert(param, shape);
        }
        while std::mem::take(&mut pass.changed) {
            pass.region(&facts.function.body);
        }
        match pass.waits_apart {
            true => Err(Declined::DivergentWait),
            false => Ok(pass.found),
        }
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes.get(value).copied().unwrap_or(Shape::UNIFORM)
    }

    /// Notes a new value that has no line.
    pub fn vary(&mut self, value: Value) {
        self.shapes.insert(value, Shape::Varying);
    }

    pub fn is_masked(&self, label: Label) -> bool {
        self.masked.contains(&label)
    }

    pub fn loses_lanes(&self, label: Label) -> bool {
        self.thinning.contains(&label)
    }

    pub fn is_blended(&self, value: Value) -> bool {
        self.blended.contains(&value)
    }
}

/// Whether a lane that enters the region is sure to panic. That ends the whole gang.
pub fn is_fatal(region: &[Inst]) -> bool {
    let Some((last, before)) = region.split_last() else {
        return false;
    };
    let mut fatal = match &last.op {
        Op::Panic { .. } | Op::Unreachable => true,
        Op::If {
            then, otherwise, ..
        } => is_fatal(then) && is_fatal(otherwise),
        _ => false,
    };
    if fatal {
        let mut inner = Vec::new();
        walk(before, &mut |inst| match &inst.op {
            Op::Block { label, .. } | Op::Loop { label, .. } => inner.push(*label),
            Op::Break { label, .. } | Op::Continue { label, .. } => fatal &= inner.contains(label),
            op => fatal &= !matches!(op, Op::Return(_)) && !op.is_convergent(),
        });
    }
    fatal
}

enum Scope<'f> {
    /// An arm that only some lanes take.
    Arm,
    Target(Target<'f>),
}

struct Target<'f> {
    label: Label,
    is_loop: bool,
    values: &'f [Value],
    /// Whether an earlier jump has given each value.
    given: Vec<bool>,
    /// Whether an earlier jump may have left lanes waiting here.
    holds_lanes: bool,
}

struct Pass<'a, 'f> {
    facts: &'a Facts<'f>,
    found: Divergence,
    scopes: Vec<Scope<'f>>,
    changed: bool,
    /// Barriers and warp operations so far.
    waits: usize,
    waits_apart: bool,
}

impl<'f> Pass<'_, 'f> {
    fn shape(&self, operand: Operand) -> Shape {
        let facts = self.facts;
        match operand {
            Operand::Value(value) => self.found.shape(value),
            Operand::Const(_, bits) => Shape::Linear {
                stride: 0,
                known: KnownBits::multiple_of(bits),
            },
            Operand::Slot(slot) => {
                Shape::linear(facts.origins.slot_stride(facts.function, slot) as i64)
            }
            _ => Shape::UNIFORM,
        }
    }

    /// Only a label's values are read before they are written, so only they need another pass.
    fn merge(&mut self, value: Value, shape: Shape) {
        let old = self.found.shapes.get(value).copied();
        let new = old.map_or(shape, |old| old.meet(shape));
        self.changed |= old != Some(new);
        self.found.shapes.insert(value, new);
    }

    fn region(&mut self, region: &'f [Inst]) {
        for inst in region {
            match &inst.op {
                Op::Block { label, body } => self.labelled(*label, false, &inst.results, body),
                Op::Loop {
                    label,
                    params,
                    init,
                    body,
                } => {
                    for (&param, &arg) in params.iter().zip(init) {
                        if !matches!(arg, Operand::Undef(_)) {
                            self.merge(param, self.shape(arg));
                        }
                    }
                    let waits = self.waits;
                    self.labelled(*label, true, params, body);
                    // Lanes that left in one round miss the waits of the next.
                    self.waits_apart |= self.waits > waits && self.lanes_are_apart();
                }
                Op::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let is_uniform = self.shape(*condition).is_uniform();
                    for (arm, other) in [(then, otherwise), (otherwise, then)] {
                        let depth = self.scopes.len();
                        self.scopes
                            .extend((!is_uniform && !is_fatal(other)).then_some(Scope::Arm));
                        self.region(arm);
                        self.scopes.truncate(depth);
                    }
                }
                Op::Break { label, args } | Op::Continue { label, args } => {
                    self.jump(Some(*label), args)
                }
                Op::Return(_) => self.jump(None, &[]),
                _ => self.simple(inst),
            }
        }
    }

    fn labelled(&mut self, label: Label, is_loop: bool, values: &'f [Value], body: &'f [Inst]) {
        let given = vec![false; values.len()];
        self.scopes.push(Scope::Target(Target {
            label,
            is_loop,
            values,
            given,
            holds_lanes: false,
        }));
        self.region(body);
        self.scopes.pop();
    }

    fn lanes_are_apart(&self) -> bool {
        self.scopes.iter().any(|scope| match scope {
            Scope::Arm => true,
            Scope::Target(target) => target.holds_lanes,
        })
    }

    /// A jump without a label ends the thread.
    fn jump(&mut self, label: Option<Label>, args: &[Operand]) {
        let (mut is_partial, mut leaves_loop, mut reached) = (false, false, None);
        for scope in self.scopes.iter_mut().rev() {
            let Scope::Target(target) = scope else {
                is_partial = true;
                continue;
            };
            if Some(target.label) == label {
                reached = Some(target);
                break;
            }
            is_partial |= self.found.masked.contains(&target.label);
            leaves_loop |= target.is_loop;
            self.changed |= is_partial && self.found.thinning.insert(target.label);
        }
        let Some(target) = reached else { return };
        target.holds_lanes |= is_partial;
        self.changed |= is_partial && self.found.masked.insert(target.label);
        let is_masked = self.found.masked.contains(&target.label);
        let mut arrivals = Vec::new();
        for ((&value, given), &arg) in target.values.iter().zip(&mut target.given).zip(args) {
            if !matches!(arg, Operand::Undef(_)) {
                let mixes = std::mem::replace(given, true) || leaves_loop;
                arrivals.push((value, arg, is_masked && mixes));
            }
        }
        for (value, arg, mixes) in arrivals {
            if mixes {
                self.found.blended.insert(value);
            }
            self.merge(
                value,
                if mixes {
                    Shape::Varying
                } else {
                    self.shape(arg)
                },
            );
        }
    }

    fn simple(&mut self, inst: &Inst) {
        let (facts, op) = (self.facts, &inst.op);
        if op.is_convergent() {
            self.waits += 1;
            self.waits_apart |= self.lanes_are_apart();
        }
        for &result in &inst.results {
            let shape = match *op {
                _ if let Some(division) = facts.divisions.get(&result) => division.shape(),
                Op::Query(query) => facts.query(query),
                Op::Ballot(_) => Shape::UNIFORM,
                Op::Load {
                    address: source, ..
                }
                | Op::Shuffle { value: source, .. }
                    if self.shape(source).is_uniform() =>
                {
                    Shape::UNIFORM
                }
                Op::Shuffle {
                    kind: ShuffleKind::Index,
                    lane: Operand::Const(_, ..32),
                    ..
                } => Shape::UNIFORM,
                _ if op.is_pure() => {
                    let mut args = Vec::with_capacity(3);
                    op.for_each_operand(|&operand| args.push(self.shape(operand)));
                    Shape::of(
                        op,
                        &args,
                        facts.function.values[result],
                        facts.width,
                        facts.origins,
                    )
                }
                _ => Shape::Varying,
            };
            self.found.shapes.insert(result, shape);
        }
    }
}

impl Facts<'_> {
    fn query(&self, query: Query) -> Shape {
        let counting = |aligned: bool| Shape::Linear {
            stride: 1,
            known: KnownBits::multiple_of(if aligned { self.width.into() } else { 1 }),
        };
        match query {
            Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X) => counting(self.aligned),
            Query::Index => counting(self.aligned && self.whole_blocks),
            Query::Lane if self.aligned => counting(true),
            Query::Lane => Shape::Varying,
            _ => Shape::UNIFORM,
        }
    }
}
