//! A kernel's table of overlays: functions that are called in place of others.
//!
//! rustc has no counterpart. `infer::overlay` works out which function each overlay replaces. The
//! table is consulted only when a call is lowered, so an overlay never affects type checking or
//! method lookup.

use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Ty, intern_args};

/// Pairs of a function item type, which may be generic, and the overlay that replaces it.
#[derive(Clone, Default)]
pub struct Overlays(Vec<(Ty, DefId)>);

/// Whether substituting for the parameters of `pattern` gives `ty`. Records them in `found`.
fn matches(pattern: Ty, ty: Ty, found: &mut [Option<Ty>]) -> bool {
    match pattern.head() {
        Head::Param(index) => *found[index as usize].get_or_insert(ty) == ty,
        head => {
            let mut pairs = pattern.args().iter().zip(ty.args());
            head == ty.head()
                && pattern.args().len() == ty.args().len()
                && pairs.all(|(&pattern, &ty)| matches(pattern, ty, found))
        }
    }
}

impl Overlays {
    /// Collects the overlays that are defined in `module` or in a module inside it.
    pub fn of(program: &Program, module: DefId) -> Result<Overlays, Vec<(DeferredError, Pos)>> {
        let (mut table, mut errors) = (Overlays::default(), Vec::new());
        program.read_whole_crate(program.def(module).krate);
        for overlay in program.overlay_functions() {
            let item = program.def(overlay);
            let mut ancestors = program.ancestors(item.scope.module);
            if ancestors.any(|outer| outer == module) {
                let original = program.overlaid(overlay);
                match original.and_then(|original| table.validate(program, original)) {
                    Ok(original) => table.0.push((original, overlay)),
                    Err(error) => errors.push((error, item.pos)),
                }
            }
        }
        // An overlay for one instance comes before a generic one.
        table.0.sort_by_key(|entry| entry.0.has_param());
        errors.is_empty().then_some(table).ok_or(errors)
    }

    /// Fails if `original` cannot be replaced, or already is.
    fn validate(&self, program: &Program, original: Ty) -> Result<Ty, DeferredError> {
        let Head::FnItem(def) = original.head() else {
            return Ok(original);
        };
        let item = program.def(def);
        let shown = program.show_instance(def, original.args());
        let module = program
            .trait_of_item(def)
            .filter(|_| item.krate.is_library())
            .map(|owner| program.def(owner).scope.module);
        let is_operator = module.is_some_and(|module| {
            program
                .ancestors(module)
                .any(|m| [program.core("ops"), program.core("cmp")].contains(&m))
        });
        let is_built_in = is_operator
            && original
                .args()
                .first()
                .is_some_and(|ty| ty.is_primitive() || matches!(ty.head(), Head::Param(_)));
        if is_built_in
            || item.as_variant().is_some()
            || item.has_library_attr("intrinsic") && item.name == "shared"
        {
            return Err(DeferredError::device(
                format!("`{shown}` is built into the language, so no overlay can replace it"),
                "call a function of your own, and overlay that",
            ));
        }
        if self.0.iter().any(|entry| entry.0 == original) {
            return Err(DeferredError::device(
                format!("two overlays replace `{shown}`"),
                "remove one, or move it to another table",
            ));
        }
        Ok(original)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the overlay of a concrete function, with the overlay's generic arguments.
    pub fn replacement(&self, program: &Program, def: DefId, args: Args) -> Option<(DefId, Args)> {
        let is_candidate = |entry: &&(Ty, DefId)| entry.0.head() == Head::FnItem(def);
        let mut candidates = self.0.iter().filter(is_candidate);
        candidates.find_map(|&(original, overlay)| {
            let mut found = vec![None; program.generics(overlay).params.len()];
            matches(original, Ty::new(Head::FnItem(def), args), &mut found).then_some(())?;
            let found: Option<Vec<_>> = found.into_iter().collect();
            Some((overlay, intern_args(&found?)))
        })
    }
}
