//! Method lookup: which item `receiver.name(..)` or `Type::name` means.
//!
//! This mirrors `rustc_hir_typeck::method`. [`FnCtxt::lookup_method`] dereferences the receiver's
//! type for as long as possible, which gives the autoderef steps. It calls [`FnCtxt::lookup`] for
//! the five phases below, and then wraps the receiver in explicit dereferences and borrows.
//!
//! 1. **List the adjustments** (`probe`). Each step `T` can be passed by value, as `&T` or as
//!    `&mut T`, in that order; the last two are called autoref. An array can then also be passed as
//!    a slice, and a `*mut` as a `*const`.
//! 2. **Assemble the candidates** (`probe`), which are the visible items called `name`. Inherent
//!    candidates come from the inherent impls of every step, and from the bounds on a step that is
//!    a type parameter or a trait object. Extension candidates come from every trait in scope.
//! 3. **Pick** (`probe`). For each adjustment in order, the inherent candidates are tried and then
//!    the extension candidates. A candidate matches if the type of its `self` parameter unifies
//!    with the adjusted type, and the bounds of its impl or trait may hold. The first match wins.
//!    Two inherent matches, or two extension matches, are an ambiguity, unless exactly one of them
//!    is certain (see below). The other arguments of the call play no part.
//! 4. **Confirm** (`confirm`). The pick is unified for good, and its bounds become obligations. For
//!    a trait's method, the result names the trait's item; the impl is chosen in monomorphisation.
//! 5. **Rule out unavailable items** (`unavailable`), which is explained below.
//!
//! A path `Type::name` has the same phases, but its only adjustment is `Type` itself, which is
//! compared with each candidate's `Self` type. It finds constants and functions without `self` too.
//!
//! # Example
//!
//! ```text
//! struct Grid([f32; 4]);    impl Deref for Grid { type Target = [f32; 4]; .. }
//! trait Size { fn len(&self) -> usize; }    impl Size for [f32; 4] { .. }
//!
//! fn count(grid: &Grid) -> usize { grid.len() }
//! ```
//!
//! The steps are `&Grid`, `Grid` and `[f32; 4]`. The one inherent candidate is `<[T]>::len`. The
//! extension candidates are `Size::len` and the prelude's `ExactSizeIterator::len`. All take
//! `&self`.
//!
//! | step | adjusted type | outcome |
//! | --- | --- | --- |
//! | `&Grid` | `&Grid`, `&&Grid`, `&mut &Grid` | Neither `Grid` nor `&Grid` implements either trait. |
//! | `Grid` | `Grid`, `&Grid`, `&mut Grid` | Nothing matches, for the same reason. |
//! | `[f32; 4]` | `[f32; 4]` | It is not a reference, so it matches no `&self`. |
//! | | `&[f32; 4]` | `Size::len` matches, and is picked. |
//! | | `&mut [f32; 4]`, `&[f32]`, `&mut [f32]` | These are not tried. |
//!
//! So the trait's method beats the slice's own `len`: inherent candidates come first only within
//! one adjustment. The call becomes `<[f32; 4] as Size>::len(&**grid)`, where the outer `*` calls
//! `Deref`.
//!
//! # Unavailable items
//!
//! An item is *unavailable* if rustc sees it and the front end does not. If rustc picked one, the
//! two could silently call different functions. Each source of such items has its own remedy:
//!
//! - **std.** Kernels see the device library in its place. That declares every stable method of its
//!   types, if only by name (`DefKind::HostOnlyAssocItem`), and confirmation reports that such a
//!   method has no device version. Its receiver is not declared, so it matches `self`, `&self` and
//!   `&mut self`. It may thus be picked earlier than rustc would pick it, which refuses a valid
//!   call but does not miscompile one.
//! - **A newer std** may have gained a method since. If the pick is not an item of std, `newer_std`
//!   asks the toolchain whether std has one of that name that would come first.
//! - **An unreadable crate** is a dependency whose source the front end does not have, such as one
//!   that cargo did not build. It may have a trait that is imported here. `unreadable_traits` asks
//!   the toolchain whether that has a method that would come first.
//! - **A macro that cannot be expanded** may have written impls. `unavailable` assumes that none
//!   comes first. The kernel's stub, which is the host code that `#[kernel]` generates, then has
//!   rustc confirm that where it can (see `front::assumptions`).
//!
//! A match is *uncertain* if it rests on a bound that cannot be decided, such as one on a trait of
//! an unreadable crate. So is a match in a trait whose import may resolve to something else
//! (`TraitInScope::ambiguity`). [`Probe::pick`] accepts an uncertain match only if nothing else
//! matches.
//!
//! An overlay, which replaces a function's body on a device, has no bearing on lookup. A call is
//! checked against the original method, and is redirected when it is lowered (`lower::overlay`).
//!
//! As in rustc, a [`Probe`] is the search among the candidates, and `Solver::probe` is a trial that
//! is rolled back. A *toolchain probe* is unrelated: it is a small program that puts a question to
//! the user's rustc (see `front::probes`).

mod confirm;
mod newer_std;
mod probe;
mod unavailable;
mod unreadable_traits;

use self::probe::{Adjustment, Mode, Pick, Probe};
use super::*;
use crate::front::intern::Name;
use crate::front::syntax::hygiene::name_of;
use crate::front::types::{Args, Predicate};

impl FnCtxt<'_> {
    /// Checks the call `args[0].method(args[1..])`.
    pub(super) fn method_call(
        &mut self,
        method: &Ast<syn::PathSegment>,
        args: &[hir::ExprId],
        expect: Expectation,
        pos: Pos,
    ) -> ExprId {
        let (receiver, args) = (self.infer_expr(args[0]), &args[1..]);
        match self.lookup_method(receiver, method) {
            Ok((function, Signature { params, result }, receiver)) => {
                let args = self.arguments(args, &params[1..], result, expect, pos);
                let call = ExprKind::Call(function, [vec![receiver], args].concat());
                self.add(call, result, pos)
            }
            Err(error) => {
                let operands = [vec![receiver], self.infer_exprs(args)].concat();
                self.error(error, operands, pos)
            }
        }
    }

    /// Returns the method as a function item type, its signature, and the adjusted receiver.
    fn lookup_method(
        &mut self,
        receiver: ExprId,
        method: &Ast<syn::PathSegment>,
    ) -> Result<(Ty, Signature, ExprId), DeferredError> {
        let mut steps = vec![self.structurally_resolve(self.ty(receiver))?];
        while let Some(next) = self.autoderef_step(&steps) {
            // A step that is an error fails the lookup, even if an earlier step has the method.
            // That is how a call on a host-only type, such as `Vec`, is reported.
            steps.push(self.structurally_resolve(next)?);
        }
        let (def, generic_args, adjustment) =
            self.lookup(Mode::MethodCall, &steps, &method.syntax, &method.scope)?;
        let receiver = self.adjust_receiver(receiver, &steps, adjustment);
        let function = Ty::new(Head::FnItem(def), generic_args);
        // Only a type that nests too deeply has no signature here.
        let signature = self
            .solver
            .fn_signature(function)
            .ok_or_else(|| self.cannot_infer())?;
        Ok((function, signature, receiver))
    }

    /// Resolves the path `ty::segment` to a function or constant, with its generic arguments.
    pub(super) fn associated_item(
        &mut self,
        ty: Ty,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<(DefId, Args), DeferredError> {
        self.program.host_only(ty).map_or(Ok(()), Err)?;
        let (def, args, _) = self.lookup(Mode::Path, &[ty], segment, scope)?;
        Ok((def, args))
    }

    /// Finds the item that `segment` names for the autoderef `steps`. Returns it with its generic
    /// arguments and the adjustment that the receiver needs.
    fn lookup(
        &mut self,
        mode: Mode,
        steps: &[Ty],
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<(DefId, Args, Adjustment), DeferredError> {
        let probe = self.assemble(mode, steps, &segment.ident, scope);
        let Some(pick) = probe.pick(&mut self.solver)? else {
            return Err(self.not_found(mode, name_of(&segment.ident), steps));
        };
        let args = self.confirm(&probe, pick, segment, scope)?;
        self.rule_out_unavailable_items(&probe, pick, args, scope)?;
        Ok((
            pick.candidate.def,
            args,
            probe.adjustments[pick.adjustment_index],
        ))
    }

    /// The error for a failed lookup. It blames an unresolved bound or an error type if there is one.
    fn not_found(&mut self, mode: Mode, name: Name, steps: &[Ty]) -> DeferredError {
        let mut clauses = (steps.iter()).flat_map(|&ty| self.solver.where_clauses_on(ty));
        let unresolved = clauses.find_map(|clause| match clause {
            Predicate::Error(_, error) => Some(error),
            _ => None,
        });
        let ty = self.resolve(steps[0]);
        unresolved.or(ty.error()).unwrap_or_else(|| {
            let what = if mode == Mode::Path { "item" } else { "method" };
            let ty = self.program.show(ty);
            let message = format!("`{ty}` has no {what} `{name}` on a device");
            self.program.not_implemented(message, steps)
        })
    }
}
