//! Normalising: replacing associated types and constant expressions by what they are.

use super::Solver;
use super::select::{Selection, Source};
use super::solver::{Memo, Progress};
use crate::front::intern::DeferredError;
use crate::front::limits::TRAIT_DEPTH;
use crate::front::names::{DefId, Namespace};
use crate::front::types::{Args, Head, Predicate, Ty, intern_args};

impl Solver<'_> {
    /// `ty`, resolved, without aliases that can be replaced. One that cannot be decided yet becomes
    /// a variable, and a queued predicate.
    pub fn normalize(&mut self, ty: Ty) -> Ty {
        let ty = self.table.resolve(ty);
        if !ty.has_alias() {
            return ty;
        }
        let normal = ty.rewrite(Ty::has_alias, &mut |part| match part.head() {
            Head::Unevaluated(def) => self
                .program
                .integer(def, &[])
                .map_or_else(Ty::from, |bits| Head::Const(bits).into()),
            Head::Opaque(_) if self.owner.is_some() => part,
            Head::Assoc(_) | Head::Opaque(_) => self.replace_alias(part),
            _ => part,
        });
        self.table.resolve(normal)
    }

    fn replace_alias(&mut self, alias: Ty) -> Ty {
        let alias = self.table.resolve(alias);
        let revealed = || {
            self.program
                .caches
                .revealed
                .borrow()
                .get(&alias)
                .copied()
                .filter(|_| self.owner.is_none())
        };
        if let Some(known) = self
            .memos
            .get(&Memo::Normalized(alias))
            .copied()
            .or_else(revealed)
        {
            return known;
        }
        if self.depth > TRAIT_DEPTH {
            return DeferredError::limit(format!(
                "associated types nest more than {TRAIT_DEPTH} deep"
            ))
            .into();
        }
        self.depth += 1;
        let value = match alias.parts() {
            (Head::Assoc(def), args) => self.project(def, args).unwrap_or_else(|| {
                let value = self.table.fresh();
                self.require(Predicate::Projection(def, args, value));
                value
            }),
            _ => self
                .program
                .hidden_type(alias)
                .map_or_else(Ty::from, |hidden| self.normalize(hidden)),
        };
        self.depth -= 1;
        self.remember(Memo::Normalized(alias), value);
        value
    }

    /// The associated type `def`, or `None` until more is known.
    fn project(&mut self, def: DefId, args: Args) -> Option<Ty> {
        let (program, bound) = (self.program, self.program.trait_ref_of(def, args));
        if args[0].is_open() {
            return None;
        }
        let mut promised = Vec::new();
        for promise in self.promises(args[0]) {
            if let Predicate::Projection(assoc, inputs, value) = promise
                && assoc == def
                && !promised.contains(&(inputs, value))
                && self.probe(|this| this.match_promise(inputs, args))
            {
                promised.push((inputs, value));
            }
        }
        let rigid = |this: &Self| this.table.resolve(Ty::new(Head::Assoc(def), args));
        let selection = self.select(bound);
        if let (Some(&(inputs, value)), false) =
            (promised.first(), matches!(selection, Selection::Ambiguous))
        {
            self.match_promise(inputs, args);
            // Two bounds may equate two associated types each way; either then stands for both.
            let alias = rigid(self);
            self.remember(Memo::Normalized(alias), alias);
            let value = self.normalize(value);
            self.remember(Memo::Normalized(alias), value);
            return Some(value);
        }
        let source = match selection {
            Selection::One(source) => source,
            Selection::Ambiguous => return None,
            Selection::None => return Some(self.unprojectable(args, program.missing_impl(bound))),
            Selection::Unknown(error) => return Some(self.unprojectable(args, error)),
        };
        let Some(impl_args) = self.confirm(source, bound) else {
            return Some(self.unprojectable(args, program.missing_impl(bound)));
        };
        Some(match source {
            Source::Callable(signature) => signature.result,
            Source::Impl(item) => {
                match program.assoc_item(item, program.def(def).name, Namespace::Type) {
                    Some(member) => {
                        let all = intern_args(&[impl_args, &args[bound.args.len()..]].concat());
                        self.normalize(program.type_of(member).subst(all))
                    }
                    None => program
                        .unexpanded_assoc_items(item)
                        .unwrap_or_else(|| program.missing_impl(bound))
                        .into(),
                }
            }
            Source::Bound(_) | Source::Copies => rigid(self),
        })
    }

    fn unprojectable(&mut self, args: Args, error: DeferredError) -> Ty {
        args.iter().for_each(|&arg| self.table.taint(arg, error));
        error.into()
    }

    /// Tries to show that the associated type `def` is `value`.
    pub(super) fn equate(&mut self, def: DefId, args: Args, value: Ty) -> Progress {
        let memo = Memo::Normalized(Ty::new(Head::Assoc(def), args));
        // A memo that is still a bare variable may be waiting for this very predicate.
        let known = self.memos.get(&memo).copied().filter(|&known| {
            !matches!(self.table.shallow(known).head(), Head::Var(..)) && known != value
        });
        let known = known.filter(|_| !args.iter().any(|arg| arg.has_var()));
        let Some(actual) = known.or_else(|| self.project(def, args)) else {
            return Progress::Stalled;
        };
        self.remember(memo, actual);
        match (
            self.table.shallow(actual).head(),
            self.table.shallow(value).head(),
        ) {
            (Head::Unknown(_), Head::Var(var, _)) => self.table.bind(var, actual),
            _ if !self.table.unify(actual, value) => return Progress::Failed,
            _ => {}
        }
        Progress::Done
    }
}
