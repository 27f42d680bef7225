//! Capture analysis: which places each closure captures, and how.
//!
//! This mirrors `rustc_hir_typeck::upvar`. The result decides a closure's size, and when the values
//! that it owns are dropped, so it must be rustc's exactly. It takes three steps:
//!
//! 1. `expr_use` lists each use of an upvar, a variable from outside, as a path such as `p.0.x`.
//! 2. Each path is truncated to a prefix that can be captured. For example, nothing can be moved
//!    out from behind a reference, or out of a type with a destructor.
//! 3. A place and its parts are merged into one capture, with the strongest mode among them.
//!
//! So `|| { p.0.x += 1; read(&p.0); drop(p.1) }` captures `p.0` by mutable reference and `p.1` by
//! value. Before Rust 2021, a closure captures whole variables.

use super::expr_use::PlaceUse;
use super::*;
use crate::front::types::Mutability;

impl PlaceUse {
    fn truncate(&mut self, length: usize) {
        self.path.truncate(length);
        self.types.truncate(length + 1);
    }

    /// Truncates the path before the first projection that `stops` rejects, given the type before it.
    fn truncate_before(&mut self, stops: impl Fn(PlaceElem, Ty) -> bool) {
        let mut steps = self.path.iter().zip(&self.types);
        if let Some(at) = steps.position(|(&step, &ty)| stops(step, ty)) {
            self.truncate(at);
        }
    }
}

/// Adds `new` to `captures`, and merges it with each capture that contains it or that it contains.
fn merge(captures: &mut Vec<Capture>, mut new: Capture) {
    // The merged capture takes the position of the first of them.
    let mut first = None;
    while let Some(at) = captures.iter().position(|old| {
        old.local == new.local
            && (old.path.starts_with(&new.path) || new.path.starts_with(&old.path))
    }) {
        let mut old = captures.remove(at);
        let mode = old.mode.max(new.mode);
        if old.path.len() == new.path.len() {
            old.is_imprecise &= new.is_imprecise;
        }
        if old.path.len() <= new.path.len() {
            new = old;
        }
        new.mode = mode;
        first = first.or(Some(at));
    }
    let last_sibling = captures.iter().rposition(|old| old.local == new.local);
    let at = first.or(last_sibling.map(|at| at + 1));
    captures.insert(at.unwrap_or(captures.len()), new);
}

impl FnCtxt<'_> {
    /// Computes the captures and the kind of the closure `index`. Its inner closures must be done.
    pub(super) fn analyze_closure(&mut self, index: usize) {
        let mut usages = self.upvar_uses(index);
        // The uses of a variable's parts come first, so they decide the mode and the position.
        let whole = |&local: &LocalId| PlaceUse::whole(local, self.locals[local], UseKind::Borrow);
        usages.extend(self.closures[index].whole_variables.iter().map(whole));
        let strongest = usages.iter().map(|usage| usage.how).max();
        self.closures[index].kind = strongest.unwrap_or(UseKind::Borrow);
        let mut captures = Vec::new();
        for usage in usages {
            let capture = self.capture_for(usage, self.closures[index].is_move);
            merge(&mut captures, capture);
        }
        // The parts of one variable are stored, and so dropped, in the order of their fields.
        for parts in captures.chunk_by_mut(|a, b| a.local == b.local) {
            parts.sort_by(|a, b| a.path.cmp(&b.path));
        }
        self.solver.closures[index].is_copy =
            (captures.iter()).all(|capture| self.is_copy(capture.stored_type()));
        self.closures[index].captures = captures;
    }

    /// Truncates a use to the place that is captured for it.
    fn capture_for(&mut self, mut usage: PlaceUse, is_move: bool) -> Capture {
        let program = self.program;
        // Going through these needs `unsafe`, or may give a misaligned place.
        usage.truncate_before(|_, ty| match ty.head() {
            Head::Adt(def) => program.is_union(def) || program.repr(def).pack.is_some(),
            head => matches!(head, Head::Ptr(_)),
        });
        let mode = if is_move { UseKind::ByValue } else { usage.how };
        let last_deref = (usage.path.iter()).rposition(|&step| step == PlaceElem::Deref);
        if mode == UseKind::ByValue {
            usage.truncate_before(|step, _| step == PlaceElem::Deref);
            if !self.is_copy(usage.ty()) {
                usage.truncate_before(
                    |_, ty| matches!(ty.head(), Head::Adt(def) if program.has_destructor(def)),
                );
            }
        } else if let Some(last) = last_deref
            && usage.types[last].head() == Head::Ref(Mutability::Shared)
        {
            // One shared reference serves for all the fields behind it, and is smaller than several.
            usage.truncate(last + 1);
        }
        Capture {
            local: usage.local,
            ty: usage.ty(),
            path: usage.path,
            mode,
            is_imprecise: usage.is_imprecise,
        }
    }
}
