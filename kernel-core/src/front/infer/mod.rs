//! Type checking of a body, which mirrors `rustc_hir_typeck`.
//!
//! A generic body is checked once, under its where-clauses. One walk over the HIR creates inference
//! variables and obligations, and builds the THIR directly; rustc fills side tables and builds THIR
//! from them later. The order of the walk follows rustc's closely, because method lookup and
//! coercion depend on what is known when they run.
//!
//! rustc checks the same code, so the aim is to find out what it means and not to prove it right.
//!
//! | file | job |
//! | --- | --- |
//! | `thir` | Defines the result, in which every dereference, borrow and coercion is explicit. |
//! | `expr` | Dispatches on the kind of expression. Start here. |
//! | `call`, `cast`, `closure`, `flow`, `operator`, `pat`, `path`, `place` | Check one kind of syntax each. |
//! | `method` | Looks up methods and associated items. |
//! | `expectation` | Passes type hints down the tree. |
//! | `autoderef`, `coerce`, `unsize` | Insert adjustments. |
//! | `fallback`, `writeback` | Give the remaining variables defaults, and then remove all variables. |
//! | `upvar`, `expr_use` | Work out what closures capture. |
//! | `overlay` | Finds the function that an overlay replaces. |

mod autoderef;
mod call;
mod cast;
mod closure;
mod coerce;
mod expectation;
mod expr;
mod expr_use;
mod fallback;
mod flow;
mod method;

mod operator;
mod overlay;
mod pat;
mod path;
mod place;
mod thir;
mod unsize;
mod upvar;
mod writeback;

use std::cell::RefCell;
use std::rc::Rc;

use la_arena::{Arena, ArenaMap};
use rustc_hash::FxHashMap;

use self::expectation::Expectation;

pub use self::operator::is_built_in;
pub use self::thir::*;
use super::error::DeferredError;
use super::hir::{self, Ast, LabelId, LocalId};
use super::names::{DefId, DefKind, Scope, Unavailable};
use super::program::Program;
use super::query::QueryCache;
use super::syntax::files::Pos;
use super::traits::Solver;
use super::types::{Head, Signature, Ty, TypeLowerer};

/// The results of this module's queries.
#[derive(Default)]
pub struct Tables {
    bodies: QueryCache<DefId, Result<Rc<Thir>, DeferredError>>,
    /// The declarations that overlays supply for functions of unreadable crates.
    unavailable_declarations: QueryCache<Unavailable, Option<DefId>>,
    /// Why each of those declarations has no body.
    missing_bodies: RefCell<FxHashMap<DefId, DeferredError>>,
}

impl Program {
    /// Type-checks the body of a function or constant.
    pub fn thir(&self, def: DefId) -> Result<Rc<Thir>, DeferredError> {
        self.tables().infer.bodies.try_get(def, || {
            let syntax = self.syntax(def)?;
            loop {
                let needed = self.needed_crate_count();
                let body = FnCtxt::new(self, def, &syntax).check_body();
                if self.def(def).krate.is_library() {
                    return Ok(Rc::new(body));
                }
                // Impls are read on demand. A type that appears late in the body may bring in a
                // crate whose impls bear on its start, and then the body is checked again.
                let exprs = body.exprs.values().map(|expr| expr.ty);
                let pats = body.pats.values().map(|pat| pat.ty);
                self.need_impls_of(&Vec::from_iter(exprs.chain(pats)));
                if self.needed_crate_count() == needed {
                    return Ok(Rc::new(body));
                }
            }
        })
    }
}

/// The state of checking one body, with the closures inside it.
struct FnCtxt<'a> {
    program: &'a Program,
    owner: DefId,
    syntax: &'a hir::Body,
    solver: Solver<'a>,
    exprs: Arena<Expr>,
    pats: Arena<Pat>,
    locals: ArenaMap<LocalId, Ty>,
    closures: Vec<Closure>,
    /// The closures whose bodies have been checked, inner ones first.
    finished_closures: Vec<usize>,

    return_type: Ty,
    /// The loops and labelled blocks around this point.
    breakables: Vec<(LabelId, coerce::CoerceMany)>,
    /// Whether control cannot reach this point.
    diverges: bool,
    /// The types that a `!` was coerced to. One that stays a variable gets the never type fallback.
    diverging: Vec<Ty>,
    casts: Vec<cast::DeferredCast>,
    errors: Vec<(DeferredError, Pos)>,
}

impl<'a> FnCtxt<'a> {
    fn new(program: &'a Program, owner: DefId, syntax: &'a hir::Body) -> Self {
        FnCtxt {
            program,
            owner,
            syntax,
            solver: Solver::for_body(program, owner),
            exprs: Arena::new(),
            pats: Arena::new(),
            locals: ArenaMap::default(),
            closures: Vec::new(),
            finished_closures: Vec::new(),
            return_type: Ty::unit(),
            breakables: Vec::new(),
            diverges: false,
            diverging: Vec::new(),
            casts: Vec::new(),
            errors: Vec::new(),
        }
    }

    fn check_body(mut self) -> Thir {
        let (program, mut hidden_types) = (self.program, Vec::new());
        let (params, result) = match program.def(self.owner).kind {
            DefKind::Fn { .. } => {
                let signature = program.signature(self.owner);
                (signature.params, signature.result)
            }
            _ => (&[][..], program.type_of(self.owner)),
        };
        let result = self.replace_opaques_with_vars(result, &mut hidden_types);
        self.return_type = self.solver.normalize(result);
        let params = self.syntax.params.iter().zip(params).map(|(&pat, &ty)| {
            let ty = self.solver.normalize(ty);
            self.check_pat(pat, ty, None)
        });
        let params = params.collect();
        let root = self.check_coercible(self.syntax.root, self.return_type);
        self.writeback(params, root, hidden_types)
    }

    /// Replaces each `impl Trait` in the function's result by a variable that must meet its bounds.
    /// The variable's final value is the hidden type.
    fn replace_opaques_with_vars(&mut self, ty: Ty, hidden_types: &mut Vec<(DefId, Ty)>) -> Ty {
        ty.rewrite(Ty::has_alias, &mut |part| {
            let Head::Opaque(def) = part.head() else {
                return part;
            };
            if let Some(known) = hidden_types.iter().find(|entry| entry.0 == def) {
                return known.1;
            }
            let var = self.fresh();
            hidden_types.push((def, var));
            for bound in self.program.item_bounds(def).iter() {
                let bound = bound.map(|ty| self.replace_opaques_with_vars(ty, hidden_types));
                self.solver.register(bound);
            }
            var
        })
    }

    fn fresh(&self) -> Ty {
        self.solver.table.fresh()
    }

    fn unify(&mut self, a: Ty, b: Ty) -> bool {
        self.solver.table.unify(a, b)
    }

    fn resolve(&self, ty: Ty) -> Ty {
        self.solver.table.resolve(ty)
    }

    fn shallow_resolve(&self, ty: Ty) -> Ty {
        self.solver.table.shallow_resolve(ty)
    }

    /// Processes the pending obligations, and resolves the head of `ty` if it is known by then.
    fn resolve_head(&mut self, ty: Ty) -> Ty {
        self.solver.fulfill();
        self.shallow_resolve(ty)
    }

    /// Like [`FnCtxt::resolve_head`], for a place where the head must be known already.
    fn structurally_resolve(&mut self, ty: Ty) -> Result<Ty, DeferredError> {
        let ty = self.resolve_head(ty);
        match ty.head() {
            Head::Error(error) => Err(error),
            _ if ty.is_ty_var() => Err(self.cannot_infer()),
            _ => Ok(ty),
        }
    }

    fn cannot_infer(&self) -> DeferredError {
        let own = || DeferredError::invalid("the kernel compiler cannot infer this type");
        self.solver.table.last_taint().unwrap_or_else(own)
    }

    fn ty(&self, expr: ExprId) -> Ty {
        self.exprs[expr].ty
    }

    fn add(&mut self, kind: ExprKind, ty: Ty, pos: Pos) -> ExprId {
        self.exprs.alloc(Expr { kind, ty, pos })
    }

    /// Adds an adjustment around `inner`, at the same source position.
    fn adjust(&mut self, inner: ExprId, kind: ExprKind, ty: Ty) -> ExprId {
        self.add(kind, ty, self.exprs[inner].pos)
    }

    /// Adds an expression that cannot be typed. It might have decided its operands' types, so they
    /// are tainted.
    fn error(&mut self, error: DeferredError, operands: Vec<ExprId>, pos: Pos) -> ExprId {
        let consequence = error.consequence();
        for &operand in &operands {
            self.solver.table.taint(self.ty(operand), consequence);
        }
        self.add(ExprKind::Error(error, operands), consequence.into(), pos)
    }

    /// Unifies two types, or records a mismatch. After a mismatch, either rustc rejects the code
    /// too or inference has gone wrong, so the whole body is an error.
    fn demand_eq(&mut self, found: Ty, expected: Ty, pos: Pos) {
        if !self.unify(found, expected) {
            self.mismatch(found, expected, pos);
        }
    }

    fn mismatch(&mut self, found: Ty, expected: Ty, pos: Pos) {
        self.program.need_impls_of(&[self.resolve(expected)]);
        let [found, expected] = [found, expected].map(|ty| self.program.show(self.resolve(ty)));
        let error = DeferredError::invalid(format!("expected `{expected}`, found `{found}`"));
        self.errors.push((error, pos));
    }

    fn lowering<T>(&self, scope: &Scope, lower: impl FnOnce(&TypeLowerer) -> T) -> T {
        let fresh = || self.fresh();
        lower(&TypeLowerer::for_body(
            self.program,
            self.owner,
            scope,
            &fresh,
        ))
    }

    fn written_type(&mut self, written: &Ast<syn::Type>) -> Ty {
        let ty = self.lowering(&written.scope, |lowerer| lowerer.ty(&written.syntax));
        self.solver.normalize(ty)
    }

    fn local_type(&mut self, local: LocalId) -> Ty {
        let fresh = || self.solver.table.fresh();
        *self.locals.entry(local).or_insert_with(fresh)
    }
}
