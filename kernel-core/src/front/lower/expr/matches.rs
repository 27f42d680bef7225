//! Lowers patterns to tests and bindings.
//!
//! rustc merges all the arms of a `match` into a decision tree
//! (`rustc_mir_build::builder::matches`). Here each pattern is tested by itself, depth first, and
//! the first test that fails jumps to the next arm. The optimiser merges the repeated tests.
//!
//! A variable that binds by value gets a copy of the bits as soon as the walk reaches it. Ownership
//! moves to it only after the whole pattern and its match guard have passed, so a failed arm leaves
//! the scrutinee intact. `Some(x) if f(&x) => ..` becomes:
//!
//! ```text
//! if variant(scrutinee) != Some { break next }
//! x = scrutinee.0
//! if !f(&x) { break next }
//! flag(scrutinee.0) = false; flag(x) = true
//! ```
//!
//! An or-pattern normally tries its cases in place. If there is a match guard, or a move that needs
//! drop flags, the whole pattern is expanded instead into one candidate for each combination of
//! cases, since the match guard runs again for each, and each moves different parts.

use std::ops::Range;

use crate::front::error::DeferredError;
use crate::front::hir::{self, LocalId};
use crate::front::infer::{ExprId, Pat, PatId, PatKind, PlaceElem, any_pat, pat_access};
use crate::front::layout::Layout;
use crate::front::limits::PATTERN_ALTERNATIVES;
use crate::front::lower::{Builder, Exit, Lowered, Place, Value};
use crate::front::syntax::files::Pos;
use crate::front::types::Mutability;
use crate::ir::{BinaryOp, Comparison, Op, Operand, Sign, SourceVariable};

/// The value that is matched.
pub enum Scrutinee {
    Place(Place),
    /// A path from a variable outside this closure, of which only the parts that the patterns use
    /// have been captured.
    Captured(LocalId, Vec<PlaceElem>),
}

/// One combination of cases: pairs of an or-pattern and the case that is taken there.
type Choices = Vec<(PatId, PatId)>;

/// The state of testing a pattern with one combination of cases.
struct Candidate<'c> {
    /// Where to jump if a test fails, or `None` if the pattern is known to match.
    refuted: Option<Exit>,
    choices: &'c Choices,
    /// The moves to record once the pattern has matched, each as its source and its variable.
    moves: Vec<(Place, Place)>,
}

impl<'c> Candidate<'c> {
    fn new(refuted: Option<Exit>, choices: &'c Choices) -> Self {
        Candidate {
            refuted,
            choices,
            moves: Vec::new(),
        }
    }
}

impl Builder<'_, '_> {
    pub fn scrutinee(&mut self, value: ExprId, pats: &[PatId]) -> Lowered<Scrutinee> {
        match self.as_path(value) {
            Some((local, path))
                if !self.locals.contains_key(&local) && !self.is_captured(local, &path) =>
            {
                Ok(Scrutinee::Captured(local, path))
            }
            _ => {
                let accesses = pats.iter().map(|&pat| pat_access(&self.body.pats, pat));
                let access = accesses.max().unwrap_or(Mutability::Shared);
                self.place(value, access).map(Scrutinee::Place)
            }
        }
    }

    fn is_captured(&self, local: LocalId, path: &[PlaceElem]) -> bool {
        self.captures
            .iter()
            .any(|capture| capture.0 == local && path.starts_with(&capture.1))
    }

    /// Gives each variable of `pat` a place, which `scope` drops.
    pub fn declare(&mut self, pat: PatId, scope: usize) -> Lowered<()> {
        let node = &self.body.pats[pat];
        let mut children = node.kind.children();
        // Every case of an or-pattern binds the same variables.
        if matches!(node.kind, PatKind::Or(_)) {
            children.truncate(1);
        }
        for child in children {
            self.declare(child, scope)?;
        }
        if let PatKind::Binding { local, .. } = node.kind {
            self.pos = node.pos;
            let place = self.allocate(self.concrete(self.body.locals[local]))?;
            let place = self.schedule_drop(place, scope)?;
            self.define_local(local, node.pos, place);
        }
        Ok(())
    }

    /// Gives a variable its place. A stack slot is named after the first user's variable in it.
    fn define_local(&mut self, local: LocalId, pos: Pos, place: Place) {
        if let Operand::StackSlot(slot) = place.address
            && let Some(name) = self.body.local_names.get(local)
            && !self.is_in_library()
        {
            let (name, location) = (name.as_str(), self.module.location(pos));
            (self.function.slots[slot].variable).get_or_insert(SourceVariable { name, location });
        }
        self.locals.insert(local, place);
    }

    /// Matches an irrefutable pattern against `value`. `scope` drops the variables and what is
    /// left.
    pub fn bind_value(&mut self, pat: PatId, value: Value, scope: usize) -> Lowered<()> {
        let place = self.materialize(value, self.concrete(self.body.pats[pat].ty))?;
        let place = self.schedule_drop(place, scope)?;
        self.set_initialized(&place, true);
        match self.body.pats[pat].kind {
            PatKind::Binding {
                local,
                by_ref: None,
                inner: None,
            } => self.define_local(local, self.body.pats[pat].pos, place),
            _ => self.bind(pat, &Scrutinee::Place(place), None, scope, None)?,
        }
        Ok(())
    }

    pub fn bind_expr(
        &mut self,
        pat: PatId,
        value: ExprId,
        scope: usize,
        refuted: Option<Exit>,
    ) -> Lowered<()> {
        if let PatKind::Binding {
            by_ref: None,
            inner: None,
            ..
        } = self.body.pats[pat].kind
        {
            let value = self.value(value)?;
            return self.bind_value(pat, value, scope);
        }
        let scrutinee = self.scrutinee(value, &[pat])?;
        self.bind(pat, &scrutinee, None, scope, refuted)
    }

    /// Falls through with the variables of `pat` bound if it matches and `guard` holds, and
    /// otherwise jumps to `refuted`.
    pub fn bind(
        &mut self,
        pat: PatId,
        scrutinee: &Scrutinee,
        guard: Option<ExprId>,
        scope: usize,
        refuted: Option<Exit>,
    ) -> Lowered<()> {
        // A pattern with an error must not be passed over as one that is known to match.
        let mut error = None;
        any_pat(&self.body.pats, pat, &mut |pat| {
            if let PatKind::Error(found, _) = pat.kind {
                error = Some((found, pat.pos));
            }
            error.is_some()
        });
        if let Some((error, pos)) = error {
            self.pos = pos;
            return Err(self.fail(error));
        }
        // An arm that cannot match is skipped at once, as its variables may have types with no
        // layout.
        match refuted {
            _ if !self.is_impossible(pat) => {}
            Some(refuted) => self.jump(refuted),
            None => self.perform(Op::Unreachable),
        }
        self.declare(pat, scope)?;
        let moves = self.binds_by_value(pat, |layout| layout.needs_drop);
        if guard.is_some() && self.binds_by_value(pat, |layout| layout.has_cell) {
            // The match guard would see a copy, and a change to that would be lost if it failed.
            return self.refuse(
                "a guard cannot follow a pattern that binds a `Cell` by value",
                "bind it with `ref`, or test inside the arm",
            );
        }

        let alternatives = if guard.is_some() || moves {
            self.or_fail(self.expand_or_patterns(pat))?
        } else {
            vec![Choices::new()]
        };
        let candidate = |this: &mut Self, choices: &Choices, refuted: Option<Exit>| {
            let mut candidate = Candidate::new(refuted, choices);
            let outcome = this.test_scrutinee(pat, scrutinee, &mut candidate);
            match (refuted, outcome, guard) {
                (Some(refuted), Err(emitted), _) => this.jump_unless(Err(emitted), refuted),
                (Some(refuted), _, Some(guard)) => this.condition(guard, refuted),
                _ => {}
            }
            for (from, to) in candidate.moves {
                this.set_initialized(&from, false);
                this.set_initialized(&to, true);
            }
        };
        self.first_of(&alternatives, refuted, candidate);
        Ok(())
    }

    /// Whether `pat` has a by-value binding whose layout passes `test`.
    fn binds_by_value(&self, pat: PatId, test: fn(&Layout) -> bool) -> bool {
        any_pat(&self.body.pats, pat, &mut |pat| {
            let layout = || self.program.layout(self.concrete(pat.ty));
            matches!(pat.kind, PatKind::Binding { by_ref: None, .. })
                && layout().is_ok_and(|layout| test(&layout))
        })
    }

    /// Whether `pat` needs a variant of which there are no values.
    fn is_impossible(&self, pat: PatId) -> bool {
        let Pat { kind, ty, .. } = &self.body.pats[pat];
        let layout = || self.program.layout(self.concrete(*ty));
        let mut children = kind.children().into_iter();
        match *kind {
            PatKind::Or(_) => children.all(|child| self.is_impossible(child)),
            PatKind::Fields {
                variant: Some(variant),
                ..
            } if layout().is_ok_and(|layout| layout.is_impossible(variant)) => true,
            _ => children.any(|child| self.is_impossible(child)),
        }
    }

    /// Emits `cases` in order. Each jumps to the next if it fails, and the last jumps to `refuted`.
    fn first_of<T>(
        &mut self,
        cases: &[T],
        refuted: Option<Exit>,
        mut candidate: impl FnMut(&mut Self, &T, Option<Exit>),
    ) {
        match cases {
            [] => {}
            [only] => candidate(self, only, refuted),
            [others @ .., last] => self.with_exit(|this, matched| {
                for case in others {
                    this.with_exit(|this, next| {
                        candidate(this, case, Some(next));
                        this.jump(matched);
                    });
                }
                candidate(this, last, refuted);
            }),
        }
    }

    /// Lists every combination of cases of the or-patterns in `pat`, in the order of the source.
    fn expand_or_patterns(&self, pat: PatId) -> Result<Vec<Choices>, DeferredError> {
        let kind = &self.body.pats[pat].kind;
        let is_or = matches!(kind, PatKind::Or(_));
        let mut alternatives = Vec::from_iter((!is_or).then(Choices::new));
        for child in kind.children() {
            let inner = self.expand_or_patterns(child)?;
            let extended =
                |first: &[_]| Vec::from_iter(inner.iter().map(|rest| [first, rest].concat()));
            match is_or {
                true => alternatives.extend(extended(&[(pat, child)])),
                false => alternatives = alternatives.iter().flat_map(|c| extended(c)).collect(),
            }
            if alternatives.len() > PATTERN_ALTERNATIVES {
                return Err(DeferredError::limit(format!(
                    "a pattern with a guard or a move has more than {PATTERN_ALTERNATIVES} alternatives"
                )));
            }
        }
        Ok(alternatives)
    }

    fn test_scrutinee(
        &mut self,
        pat: PatId,
        scrutinee: &Scrutinee,
        candidate: &mut Candidate,
    ) -> Lowered<()> {
        let (local, path) = match scrutinee {
            Scrutinee::Place(place) => return self.test(pat, place, candidate),
            Scrutinee::Captured(local, path) => (*local, path),
        };
        let parts = self.body.pats[pat].kind.projections();
        let Some(parts) = parts.filter(|_| !self.is_captured(local, path)) else {
            let place = self.variable(local, path)?;
            return self.test(pat, &place, candidate);
        };
        parts.into_iter().try_for_each(|(elem, inner)| {
            let part = Scrutinee::Captured(local, [&path[..], &[elem]].concat());
            self.test_scrutinee(inner, &part, candidate)
        })
    }

    /// Emits the test `holds` and a jump for its failure, unless the pattern is known to match.
    fn require(
        &mut self,
        candidate: &Candidate,
        holds: impl FnOnce(&mut Self) -> Lowered<Operand>,
    ) {
        if let Some(refuted) = candidate.refuted {
            let holds = holds(self).map(Value::from);
            self.jump_unless(holds, refuted);
        }
    }

    fn compare_with(
        &mut self,
        op: hir::BinaryOp,
        place: &Place,
        constant: ExprId,
    ) -> Lowered<Operand> {
        let constant = self.value(constant)?;
        if place.ty.is_primitive() {
            let value = self.load(place);
            return Ok(self.binary_op(op, (value, place.ty), constant)?.scalar());
        }
        let constant = self.materialize(constant, place.ty)?;
        let operands = vec![place.pointer(), constant.pointer()];
        let is_equal = self.call_core("cmp::PartialEq::eq", &[place.ty; 2], operands)?;
        Ok(is_equal.scalar())
    }

    fn test(&mut self, pat: PatId, place: &Place, candidate: &mut Candidate) -> Lowered<()> {
        let node = &self.body.pats[pat];
        self.pos = node.pos;
        match &node.kind {
            PatKind::Error(error, _) => return Err(self.fail(*error)),
            PatKind::Binding {
                local,
                by_ref,
                inner,
            } => {
                inner
                    .iter()
                    .try_for_each(|&inner| self.test(inner, place, candidate))?;
                let variable = self.variable(*local, &[])?;
                let value = by_ref.map_or_else(|| self.load(place), |_| place.pointer());
                self.store(&variable, &value);
                if by_ref.is_none() {
                    self.ensure_movable(place)?;
                    candidate.moves.push((place.clone(), variable));
                }
            }
            PatKind::Constant(constant) => self.require(candidate, |this| {
                this.compare_with(hir::BinaryOp::Eq, place, *constant)
            }),
            PatKind::Range {
                start,
                end,
                is_inclusive,
            } => {
                let below = match is_inclusive {
                    true => hir::BinaryOp::Le,
                    false => hir::BinaryOp::Lt,
                };
                for (op, bound) in [(hir::BinaryOp::Ge, start), (below, end)] {
                    bound.iter().for_each(|&bound| {
                        self.require(candidate, |this| this.compare_with(op, place, bound))
                    });
                }
            }
            PatKind::Fields { variant, fields } => {
                variant.iter().for_each(|&variant| {
                    self.require(candidate, |this| Ok(this.is_variant(place, variant)))
                });
                for &(index, inner) in fields {
                    let field = self.field(place, variant.unwrap_or(0), index)?;
                    self.test(inner, &field, candidate)?;
                }
            }
            PatKind::Deref(inner) => {
                let pointee = self.deref(place)?;
                self.test(*inner, &pointee, candidate)?;
            }
            PatKind::Slice {
                before,
                middle,
                after,
            } => self.test_slice(before, *middle, after, place, candidate)?,
            PatKind::Or(cases) => match candidate.choices.iter().find(|choice| choice.0 == pat) {
                Some(&(_, case)) => self.test(case, place, candidate)?,
                None => self.first_of(cases, candidate.refuted, |this, &case, refuted| {
                    let mut candidate = Candidate::new(refuted, candidate.choices);
                    let outcome = this.test(case, place, &mut candidate);
                    if let (Err(emitted), Some(refuted)) = (outcome, refuted) {
                        this.jump_unless(Err(emitted), refuted);
                    }
                }),
            },
        }
        Ok(())
    }

    fn test_slice(
        &mut self,
        before: &[PatId],
        middle: Option<PatId>,
        after: &[PatId],
        place: &Place,
        candidate: &mut Candidate,
    ) -> Lowered<()> {
        let fixed = (before.len() + after.len()) as u64;
        let comparison = if middle.is_some() {
            Comparison::LessEqual(Sign::Unsigned)
        } else {
            Comparison::Equal
        };
        if let Some(length) = place.metadata {
            self.require(candidate, |this| {
                Ok(this.compare(comparison, Operand::usize(fixed), length))
            });
        }
        let from_end = |this: &mut Self, distance: u64| match place.ty.array_length() {
            Some(length) => Operand::usize(length - distance),
            None => this.binary(BinaryOp::Sub, place.count(), Operand::usize(distance)),
        };
        // Elements can be moved only out of an array, so for a slice these positions are not used.
        let tail = (place.ty.array_length().unwrap_or(0) as usize).saturating_sub(after.len());
        for (at, &pat) in before.iter().enumerate() {
            let element = self.element(place, Operand::usize(at as u64))?;
            self.test_elements(pat, &element, (place, at..at + 1), candidate)?;
        }
        if let Some(pat) = middle {
            let first = self.element(place, Operand::usize(before.len() as u64))?;
            let ty = self.concrete(self.body.pats[pat].ty);
            let length = place.metadata.map(|_| from_end(self, fixed));
            let flags = place
                .flags
                .as_ref()
                .zip(ty.array_length())
                .and_then(|(flags, count)| flags.run(before.len(), count as usize));
            let run = Place {
                align: first.align,
                flags,
                ..self.place_at(first.address, length, ty)?
            };
            self.test_elements(pat, &run, (place, before.len()..tail), candidate)?;
        }
        for (at, &pat) in after.iter().enumerate() {
            let index = from_end(self, (after.len() - at) as u64);
            let element = self.element(place, index)?;
            self.test_elements(pat, &element, (place, tail + at..tail + at + 1), candidate)?;
        }
        Ok(())
    }

    /// Tests `part`, which is the `elements` of `whole`, and records any move out of it.
    fn test_elements(
        &mut self,
        pat: PatId,
        part: &Place,
        (whole, elements): (&Place, Range<usize>),
        candidate: &mut Candidate,
    ) -> Lowered<()> {
        let earlier = candidate.moves.len();
        self.test(pat, part, candidate)?;
        if candidate.moves[earlier..]
            .iter()
            .any(|(from, _)| from.layout.needs_drop)
            && let Some(moves) = whole.flags.as_ref().and_then(|flags| flags.moves.as_ref())
        {
            let nesting = candidate.refuted.is_none().then_some(self.nesting);
            elements.for_each(|element| moves.borrow_mut().record(element, nesting));
        }
        Ok(())
    }
}
