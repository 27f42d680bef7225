//! Type inference. A generic body is checked once, against its bounds, into a tree in which every
//! dereference, borrow and coercion is explicit.
//!
//! rustc checks the same code, so this finds out what it means and does not prove it right.

mod call;
mod capture;
mod closure;
mod coerce;
mod expr;
mod finish;
mod flow;
mod method;
mod newer_std;
mod operator;
mod overlay;
mod pat;
mod path;
mod place;
mod tree;
mod unreadable_traits;
mod unsize;

use std::rc::Rc;

use la_arena::Arena;

pub use self::operator::is_built_in;
pub use self::tree::*;
use super::hir::{self, Ast, LabelId, LocalId};
use super::intern::DeferredError;
use super::names::{DefId, DefKind, Scope};
use super::program::Program;
use super::syntax::files::Pos;
use super::traits::Solver;
use super::types::{Head, Ty, TypeLowerer};

impl Program {
    /// The typed code of a function or constant.
    pub fn body(&self, def: DefId) -> Result<Rc<TypedBody>, DeferredError> {
        self.caches.bodies.try_get(def, || {
            let syntax = self.syntax(def)?;
            loop {
                let needed = self.needed_crate_count();
                let body = Checker::new(self, def, &syntax).check_body();
                if self.def(def).krate.is_library() {
                    return Ok(Rc::new(body));
                }
                // A type that the body names late may have impls that bear on its start.
                let exprs = body.exprs.values().map(|expr| expr.ty);
                self.need_impls_of(&Vec::from_iter(
                    exprs.chain(body.pats.values().map(|pat| pat.ty)),
                ));
                if self.needed_crate_count() == needed {
                    return Ok(Rc::new(body));
                }
            }
        })
    }
}

/// What the context wants of an expression. It is a hint: the context checks the result.
#[derive(Clone, Copy)]
enum Expect {
    Nothing,
    Type(Ty),
    /// It will be cast to this type.
    Cast(Ty),
    /// It will be borrowed, and the reference coerced to one to this unsized type.
    Unsized(Ty),
}

struct Checker<'a> {
    program: &'a Program,
    owner: DefId,
    syntax: &'a hir::Body,
    solver: Solver<'a>,
    exprs: Arena<Expr>,
    pats: Arena<Pat>,
    locals: Vec<Option<Ty>>,
    closures: Vec<Closure>,
    /// The closures whose bodies have been checked, inner ones first.
    finished_closures: Vec<usize>,
    /// What `return` returns.
    result: Ty,
    /// The loops and labelled blocks around this point.
    targets: Vec<(LabelId, coerce::Merge)>,
    /// Whether control cannot reach this point.
    diverges: bool,
    /// Variables that a value of type `!` was coerced to.
    diverging: Vec<Ty>,
    /// The operand and target of each cast, which decide nothing until the defaults have, and
    /// whether its coercion waits for that too.
    casts: Vec<(ExprId, Ty, bool)>,
    errors: Vec<(DeferredError, Pos)>,
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, owner: DefId, syntax: &'a hir::Body) -> Self {
        Checker {
            program,
            owner,
            syntax,
            solver: Solver::for_body(program, owner),
            exprs: Arena::new(),
            pats: Arena::new(),
            locals: vec![None; syntax.tree.locals.len()],
            closures: Vec::new(),
            finished_closures: Vec::new(),
            result: Ty::unit(),
            targets: Vec::new(),
            diverges: false,
            diverging: Vec::new(),
            casts: Vec::new(),
            errors: Vec::new(),
        }
    }

    fn check_body(mut self) -> TypedBody {
        let (program, mut hidden) = (self.program, Vec::new());
        let (params, result) = match program.def(self.owner).kind {
            DefKind::Fn { .. } => {
                let signature = program.signature(self.owner);
                (signature.params, signature.result)
            }
            _ => (&[][..], program.type_of(self.owner)),
        };
        let result = self.open_impl_traits(result, &mut hidden);
        self.result = self.solver.normalize(result);
        let params = self.syntax.params.iter().zip(params).map(|(&pat, &ty)| {
            let ty = self.solver.normalize(ty);
            self.pat(pat, ty, None)
        });
        let params = params.collect();
        let root = self.coerced(self.syntax.root, self.result);
        self.finish(params, root, hidden)
    }

    /// Replaces the function's own `impl Trait` types by variables that have their bounds.
    fn open_impl_traits(&mut self, ty: Ty, hidden: &mut Vec<(DefId, Ty)>) -> Ty {
        ty.rewrite(Ty::has_alias, &mut |part| {
            let Head::Opaque(def) = part.head() else {
                return part;
            };
            if let Some(known) = hidden.iter().find(|entry| entry.0 == def) {
                return known.1;
            }
            let var = self.fresh();
            hidden.push((def, var));
            for bound in self.program.implied_bounds(def).iter() {
                let bound = bound.map(|ty| self.open_impl_traits(ty, hidden));
                self.solver.require(bound);
            }
            var
        })
    }

    fn fresh(&self) -> Ty {
        self.solver.table.fresh()
    }

    /// `ty`, with its head as far decided as it can be by now.
    fn known(&mut self, ty: Ty) -> Ty {
        self.solver.solve();
        self.solver.table.shallow(ty)
    }

    /// `ty` with its head decided, or why it is not.
    fn decided(&mut self, ty: Ty) -> Result<Ty, DeferredError> {
        let ty = self.known(ty);
        match ty.head() {
            Head::Unknown(error) => Err(error),
            _ if ty.is_open() => Err(self.undecided()),
            _ => Ok(ty),
        }
    }

    fn undecided(&self) -> DeferredError {
        let own = || DeferredError::invalid("the kernel compiler cannot infer this type");
        self.solver
            .table
            .tainted
            .last()
            .map_or_else(own, |taint| taint.1)
    }

    fn ty(&self, expr: ExprId) -> Ty {
        self.exprs[expr].ty
    }

    fn add(&mut self, kind: ExprKind, ty: Ty, pos: Pos) -> ExprId {
        self.exprs.alloc(Expr { kind, ty, pos })
    }

    /// An expression around `inner`, at its position.
    fn around(&mut self, inner: ExprId, kind: ExprKind, ty: Ty) -> ExprId {
        self.add(kind, ty, self.exprs[inner].pos)
    }

    /// An expression that cannot be typed. Whatever it does to `operands` may decide their types.
    fn error(&mut self, error: DeferredError, operands: Vec<ExprId>, pos: Pos) -> ExprId {
        for &operand in &operands {
            self.solver
                .table
                .taint(self.exprs[operand].ty, error.consequence());
        }
        self.add(
            ExprKind::Error(error, operands),
            error.consequence().into(),
            pos,
        )
    }

    /// Makes two types equal. If they differ, either rustc says so too or nothing here is safe.
    fn equate(&mut self, found: Ty, expected: Ty, pos: Pos) {
        if !self.solver.table.unify(found, expected) {
            self.mismatch(found, expected, pos);
        }
    }

    fn mismatch(&mut self, found: Ty, expected: Ty, pos: Pos) {
        self.program
            .need_impls_of(&[self.solver.table.resolve(expected)]);
        let [found, expected] =
            [found, expected].map(|ty| self.program.show(self.solver.table.resolve(ty)));
        self.errors.push((
            DeferredError::invalid(format!("expected `{expected}`, found `{found}`")),
            pos,
        ));
    }

    fn lowering<T>(&self, scope: &Scope, lower: impl FnOnce(&TypeLowerer) -> T) -> T {
        lower(&TypeLowerer::for_body(
            self.program,
            self.owner,
            scope,
            &|| self.fresh(),
        ))
    }

    fn written_type(&mut self, written: &Ast<syn::Type>) -> Ty {
        let ty = self.lowering(&written.scope, |lowerer| lowerer.ty(&written.syntax));
        self.solver.normalize(ty)
    }

    fn local_type(&mut self, local: LocalId) -> Ty {
        let fresh = || self.solver.table.fresh();
        *self.locals[local.into_raw().into_u32() as usize].get_or_insert_with(fresh)
    }
}
