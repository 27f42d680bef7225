//! Normalisation, which replaces projections, opaque types and constant expressions by their
//! values.
//!
//! This mirrors `normalize` and `project` in `rustc_trait_selection::traits`. A projection is
//! resolved by selecting a candidate for its trait. `<Range<u8> as Iterator>::Item` finds an impl
//! and becomes `u8`. `<I as Iterator>::Item` finds a where-clause, and stays as it is, or rigid,
//! unless a projection predicate gives its value. `<?X as Iterator>::Item` is ambiguous, so it
//! becomes a new variable `?Y`, with the obligation `<?X as Iterator>::Item == ?Y`.

use super::fulfill::Progress;
use super::select::{Candidate, Selection};
use super::{Memo, Solver};
use crate::front::error::DeferredError;
use crate::front::limits::TRAIT_DEPTH;
use crate::front::names::{DefId, Namespace};
use crate::front::types::{Args, Head, Predicate, Ty, intern_args};

impl Solver<'_> {
    /// Resolves `ty` and normalises each alias in it. Opaque types are revealed only in
    /// monomorphisation.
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
            Head::Projection(_) | Head::Opaque(_) => self.replace_alias(part),
            _ => part,
        });
        self.table.resolve(normal)
    }

    fn replace_alias(&mut self, alias: Ty) -> Ty {
        let alias = self.table.resolve(alias);
        let revealed = || {
            let table = &self.program.tables().traits.revealed;
            (table.borrow().get(&alias).copied()).filter(|_| self.owner.is_none())
        };
        let memo = self.memos.get(&Memo::Normalized(alias)).copied();
        if let Some(known) = memo.or_else(revealed) {
            return known;
        }
        if self.depth > TRAIT_DEPTH {
            let message = format!("associated types nest more than {TRAIT_DEPTH} deep");
            return DeferredError::limit(message).into();
        }
        self.reset_if_root();
        self.depth += 1;
        let value = match alias.parts() {
            (Head::Projection(def), args) => self.project(def, args).unwrap_or_else(|| {
                let value = self.table.fresh();
                self.register(Predicate::Projection(def, args, value));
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

    /// Returns the value of the projection `def` with `args`, or `None` while that is ambiguous.
    fn project(&mut self, def: DefId, args: Args) -> Option<Ty> {
        let (program, bound) = (self.program, self.program.trait_ref_of(def, args));
        if args[0].is_ty_var() {
            return None;
        }
        let mut clauses = Vec::new();
        for clause in self.where_clauses_on(args[0]) {
            if let Predicate::Projection(assoc, inputs, value) = clause
                && assoc == def
                && !clauses.contains(&(inputs, value))
                && self.probe(|this| this.match_where_clause(inputs, args))
            {
                clauses.push((inputs, value));
            }
        }
        let rigid = |this: &Self| this.table.resolve(Ty::new(Head::Projection(def), args));
        let selection = self.select(bound);
        if let Some(&(inputs, value)) = clauses.first()
            && !matches!(selection, Selection::Ambiguous)
        {
            self.match_where_clause(inputs, args);
            // Two where-clauses may equate two projections in both directions. Treating this one as
            // rigid while its value is normalised ends that cycle.
            let alias = rigid(self);
            self.remember(Memo::Normalized(alias), alias);
            let value = self.normalize(value);
            self.remember(Memo::Normalized(alias), value);
            return Some(value);
        }
        let candidate = match selection {
            Selection::One(candidate) => candidate,
            Selection::Ambiguous => return None,
            Selection::None => return Some(self.unprojectable(args, program.missing_impl(bound))),
            Selection::Error(error) => return Some(self.unprojectable(args, error)),
        };
        let Some(impl_args) = self.confirm(candidate, bound) else {
            return Some(self.unprojectable(args, program.missing_impl(bound)));
        };
        Some(match candidate {
            Candidate::FnTrait(signature) => signature.result,
            Candidate::Impl(item) => {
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
            Candidate::WhereClause(_) | Candidate::BuiltinCopy => rigid(self),
        })
    }

    fn unprojectable(&mut self, args: Args, error: DeferredError) -> Ty {
        args.iter().for_each(|&arg| self.table.taint(arg, error));
        error.into()
    }

    /// Processes the obligation that the projection `def` with `args` equals `value`.
    pub(super) fn prove_projection(&mut self, def: DefId, args: Args, value: Ty) -> Progress {
        let memo = Memo::Normalized(Ty::new(Head::Projection(def), args));
        // A memoised value that is still a variable may be waiting for this very obligation.
        let known = self.memos.get(&memo).copied().filter(|&known| {
            !matches!(self.table.shallow_resolve(known).head(), Head::Var(..)) && known != value
        });
        let known = known.filter(|_| !args.iter().any(|arg| arg.has_var()));
        let Some(actual) = known.or_else(|| self.project(def, args)) else {
            return Progress::Stalled;
        };
        self.remember(memo, actual);
        let heads = [actual, value].map(|ty| self.table.shallow_resolve(ty).head());
        match heads {
            [Head::Error(_), Head::Var(var, _)] => self.table.bind(var, actual),
            _ if !self.table.unify(actual, value) => return Progress::Failed,
            _ => {}
        }
        Progress::Done
    }
}
