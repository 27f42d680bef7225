//! Matching. Variables get a copy of the bits while a pattern is tested; ownership moves to them
//! only once it and its guard have passed.

use std::ops::Range;

use super::emit::{Lowered, Value};
use super::flow::Exit;
use super::function::Builder;
use super::place::Place;
use crate::front::hir::{self, LocalId};
use crate::front::infer::{ExprId, Pat, PatId, PatKind, Step, any_pat, pat_access};
use crate::front::intern::DeferredError;
use crate::front::limits::PATTERN_ALTERNATIVES;
use crate::front::types::Mutability;
use crate::ir::{BinaryOp, Comparison, Op, Operand, Sign};

/// What is matched.
pub(super) enum Subject {
    Place(Place),
    /// A path that a closure holds only the far end of, or nothing of if no pattern looks.
    Captured(LocalId, Vec<Step>),
}

/// One way through a pattern: the case taken at some of its alternatives.
type Choices = Vec<(PatId, PatId)>;

struct Attempt<'c> {
    /// `None` where the pattern is known to match.
    refuted: Option<Exit>,
    choices: &'c Choices,
    /// The variables that take ownership, and from where.
    moves: Vec<(Place, Place)>,
}

impl Builder<'_, '_> {
    pub(super) fn subject(&mut self, value: ExprId, pats: &[PatId]) -> Lowered<Subject> {
        match self.as_path(value) {
            Some((local, path))
                if !self.locals.contains_key(&local) && !self.holds(local, &path) =>
            {
                Ok(Subject::Captured(local, path))
            }
            _ => {
                let access = pats
                    .iter()
                    .map(|&pat| pat_access(&self.body.pats, pat))
                    .max();
                self.place(value, access.unwrap_or(Mutability::Shared))
                    .map(Subject::Place)
            }
        }
    }

    fn holds(&self, local: LocalId, path: &[Step]) -> bool {
        self.captures
            .iter()
            .any(|capture| capture.0 == local && path.starts_with(&capture.1))
    }

    /// Gives each variable of `pat` a place, which `scope` drops.
    pub(super) fn declare(&mut self, pat: PatId, scope: usize) -> Lowered<()> {
        let node = &self.body.pats[pat];
        let children = node.kind.children();
        let count = if matches!(node.kind, PatKind::Or(_)) {
            1
        } else {
            children.len()
        };
        children[..count]
            .iter()
            .try_for_each(|&child| self.declare(child, scope))?;
        if let PatKind::Binding { local, .. } = node.kind {
            self.pos = node.pos;
            let place = self
                .allocate(self.concrete(self.body.locals[local.into_raw().into_u32() as usize]))?;
            let place = self.own(place, scope)?;
            self.locals.insert(local, place);
        }
        Ok(())
    }

    /// Matches a pattern that cannot fail against a value, the rest of which `scope` drops.
    pub(super) fn bind_value(&mut self, pat: PatId, value: Value, scope: usize) -> Lowered<()> {
        let place = self.spill(value, self.concrete(self.body.pats[pat].ty))?;
        let place = self.own(place, scope)?;
        self.mark(&place, true);
        match self.body.pats[pat].kind {
            PatKind::Binding {
                local,
                by_ref: None,
                inner: None,
            } => _ = self.locals.insert(local, place),
            _ => self.bind(pat, &Subject::Place(place), None, scope, None)?,
        }
        Ok(())
    }

    pub(super) fn bind_expr(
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
        let subject = self.subject(value, &[pat])?;
        self.bind(pat, &subject, None, scope, refuted)
    }

    /// Goes on with the variables of `pat` bound, or jumps to `refuted`.
    pub(super) fn bind(
        &mut self,
        pat: PatId,
        subject: &Subject,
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
        // Its variables may be of types that no device has.
        match refuted {
            _ if !self.is_impossible(pat) => {}
            Some(refuted) => self.jump(refuted),
            None => self.perform(Op::Unreachable),
        }
        self.declare(pat, scope)?;
        let needs_drop = |ty| {
            self.program
                .layout(self.concrete(ty))
                .is_ok_and(|layout| layout.needs_drop)
        };
        let moves = any_pat(&self.body.pats, pat, &mut |pat| {
            matches!(pat.kind, PatKind::Binding { by_ref: None, .. }) && needs_drop(pat.ty)
        });
        let has_cell = |ty| {
            self.program
                .layout(self.concrete(ty))
                .is_ok_and(|layout| layout.has_cell)
        };
        let mut copies_cell = |pat: &Pat| {
            matches!(pat.kind, PatKind::Binding { by_ref: None, .. }) && has_cell(pat.ty)
        };
        if guard.is_some() && any_pat(&self.body.pats, pat, &mut copies_cell) {
            // The guard would see a copy, and a change to it would be lost if the guard failed.
            return Err(self.fail(DeferredError::device(
                "a guard cannot follow a pattern that binds a `Cell` by value",
                "bind it with `ref`, or test inside the arm",
            )));
        }
        // A guard runs for each alternative that matches, and each alternative moves its own parts.
        let ways = if guard.is_some() || moves {
            self.check(self.ways(pat))?
        } else {
            vec![Choices::new()]
        };
        let attempt = |this: &mut Self, choices: &Choices, refuted: Option<Exit>| {
            let mut attempt = Attempt {
                refuted,
                choices,
                moves: Vec::new(),
            };
            let outcome = this.test_subject(pat, subject, &mut attempt);
            match (refuted, outcome, guard) {
                (Some(refuted), Err(poison), _) => this.jump_unless(Err(poison), refuted),
                (Some(refuted), _, Some(guard)) => this.condition(guard, refuted),
                _ => {}
            }
            for (from, to) in attempt.moves {
                this.mark(&from, false);
                this.mark(&to, true);
            }
        };
        self.first_of(&ways, refuted, attempt);
        Ok(())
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

    /// Tries each of `cases` until one does not jump to the exit that it is given.
    fn first_of<T>(
        &mut self,
        cases: &[T],
        refuted: Option<Exit>,
        mut attempt: impl FnMut(&mut Self, &T, Option<Exit>),
    ) {
        match cases {
            [] => {}
            [only] => attempt(self, only, refuted),
            [others @ .., last] => self.with_exit(|this, matched| {
                for case in others {
                    this.with_exit(|this, next| {
                        attempt(this, case, Some(next));
                        this.jump(matched);
                    });
                }
                attempt(this, last, refuted);
            }),
        }
    }

    fn ways(&self, pat: PatId) -> Result<Vec<Choices>, DeferredError> {
        let kind = &self.body.pats[pat].kind;
        let mut ways = if matches!(kind, PatKind::Or(_)) {
            Vec::new()
        } else {
            vec![Choices::new()]
        };
        for child in kind.children() {
            let inner = self.ways(child)?;
            if matches!(kind, PatKind::Or(_)) {
                ways.extend(
                    inner
                        .into_iter()
                        .map(|rest| [vec![(pat, child)], rest].concat()),
                );
            } else {
                ways = ways
                    .iter()
                    .flat_map(|first| inner.iter().map(move |rest| [&first[..], rest].concat()))
                    .collect();
            }
            if ways.len() > PATTERN_ALTERNATIVES {
                return Err(DeferredError::limit(format!(
                    "a pattern with a guard or a move has more than {PATTERN_ALTERNATIVES} alternatives"
                )));
            }
        }
        Ok(ways)
    }

    fn test_subject(
        &mut self,
        pat: PatId,
        subject: &Subject,
        attempt: &mut Attempt,
    ) -> Lowered<()> {
        let (local, path) = match subject {
            Subject::Place(place) => return self.test(pat, place, attempt),
            Subject::Captured(local, path) => (*local, path),
        };
        let steps = match &self.body.pats[pat].kind {
            PatKind::Deref(inner) if !self.holds(local, path) => vec![(Step::Deref, *inner)],
            PatKind::Fields {
                variant: None,
                fields,
            } if !self.holds(local, path) => fields
                .iter()
                .map(|&(index, inner)| (Step::Field(index), inner))
                .collect(),
            _ => {
                return self
                    .variable(local, path)
                    .and_then(|place| self.test(pat, &place, attempt));
            }
        };
        steps.into_iter().try_for_each(|(step, inner)| {
            self.test_subject(
                inner,
                &Subject::Captured(local, [&path[..], &[step]].concat()),
                attempt,
            )
        })
    }

    fn require(&mut self, attempt: &Attempt, holds: impl FnOnce(&mut Self) -> Lowered<Operand>) {
        if let Some(refuted) = attempt.refuted {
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
            return self
                .operate(op, (value, place.ty), constant)
                .map(|holds| holds.scalar());
        }
        let constant = self.spill(constant, place.ty)?;
        Ok(self
            .call_core(
                "cmp::PartialEq::eq",
                &[place.ty; 2],
                vec![place.pointer(), constant.pointer()],
            )?
            .scalar())
    }

    fn test(&mut self, pat: PatId, place: &Place, attempt: &mut Attempt) -> Lowered<()> {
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
                    .try_for_each(|&inner| self.test(inner, place, attempt))?;
                let variable = self.variable(*local, &[])?;
                let value = if by_ref.is_some() {
                    place.pointer()
                } else {
                    self.load(place)
                };
                self.store(&variable, &value);
                if by_ref.is_none() {
                    self.ensure_movable(place)?;
                    attempt.moves.push((place.clone(), variable));
                }
            }
            PatKind::Constant(constant) => self.require(attempt, |this| {
                this.compare_with(hir::BinaryOp::Eq, place, *constant)
            }),
            PatKind::Range {
                start,
                end,
                is_inclusive,
            } => {
                let below = if *is_inclusive {
                    hir::BinaryOp::Le
                } else {
                    hir::BinaryOp::Lt
                };
                for (op, bound) in [(hir::BinaryOp::Ge, start), (below, end)] {
                    bound.iter().for_each(|&bound| {
                        self.require(attempt, |this| this.compare_with(op, place, bound))
                    });
                }
            }
            PatKind::Fields { variant, fields } => {
                variant.iter().for_each(|&variant| {
                    self.require(attempt, |this| Ok(this.is_variant(place, variant)))
                });
                for &(index, inner) in fields {
                    let field = self.field(place, variant.unwrap_or(0), index)?;
                    self.test(inner, &field, attempt)?;
                }
            }
            PatKind::Deref(inner) => {
                let pointee = self.deref(place)?;
                self.test(*inner, &pointee, attempt)?;
            }
            PatKind::Slice {
                before,
                middle,
                after,
            } => self.test_slice(before, *middle, after, place, attempt)?,
            PatKind::Or(cases) => match attempt.choices.iter().find(|choice| choice.0 == pat) {
                Some(&(_, case)) => self.test(case, place, attempt)?,
                None => self.first_of(cases, attempt.refuted, |this, &case, refuted| {
                    let outcome = this.test(
                        case,
                        place,
                        &mut Attempt {
                            refuted,
                            choices: attempt.choices,
                            moves: Vec::new(),
                        },
                    );
                    if let (Err(poison), Some(refuted)) = (outcome, refuted) {
                        this.jump_unless(Err(poison), refuted);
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
        attempt: &mut Attempt,
    ) -> Lowered<()> {
        let fixed = (before.len() + after.len()) as u64;
        let comparison = if middle.is_some() {
            Comparison::LessEqual(Sign::Unsigned)
        } else {
            Comparison::Equal
        };
        if let Some(length) = place.metadata {
            self.require(attempt, |this| {
                Ok(this.compare(comparison, Operand::usize(fixed), length))
            });
        }
        let from_end = |this: &mut Self, distance: u64| match place.ty.array_length() {
            Some(length) => Operand::usize(length - distance),
            None => this.binary(BinaryOp::Sub, place.count(), Operand::usize(distance)),
        };
        // Only an array has owned elements, so a slice's positions do not matter.
        let tail = place
            .ty
            .array_length()
            .map_or(0, |length| (length as usize).saturating_sub(after.len()));
        for (at, &pat) in before.iter().enumerate() {
            let element = self.element(place, Operand::usize(at as u64))?;
            self.test_elements(pat, &element, (place, at..at + 1), attempt)?;
        }
        if let Some(pat) = middle {
            let first = self.element(place, Operand::usize(before.len() as u64))?;
            let (ty, length) = (
                self.concrete(self.body.pats[pat].ty),
                place.metadata.map(|_| from_end(self, fixed)),
            );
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
            self.test_elements(pat, &run, (place, before.len()..tail), attempt)?;
        }
        for (at, &pat) in after.iter().enumerate() {
            let index = from_end(self, (after.len() - at) as u64);
            let element = self.element(place, index)?;
            self.test_elements(pat, &element, (place, tail + at..tail + at + 1), attempt)?;
        }
        Ok(())
    }

    /// Tests `part`, which is the `elements` of `whole`, and records any move out of it.
    fn test_elements(
        &mut self,
        pat: PatId,
        part: &Place,
        (whole, elements): (&Place, Range<usize>),
        attempt: &mut Attempt,
    ) -> Lowered<()> {
        let earlier = attempt.moves.len();
        self.test(pat, part, attempt)?;
        if attempt.moves[earlier..]
            .iter()
            .any(|(from, _)| from.layout.needs_drop)
            && let Some(split) = whole.flags.as_ref().and_then(|flags| flags.split.as_ref())
        {
            let nesting = attempt.refuted.is_none().then_some(self.nesting);
            elements.for_each(|element| split.borrow_mut().record(element, nesting));
        }
        Ok(())
    }
}
