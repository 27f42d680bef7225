//! Detects methods of traits that are imported from crates which cannot be read.
//!
//! Such a method would win if it matched an earlier adjustment than the pick's. Under the same
//! adjustment it would lose to an inherent pick, or be an ambiguity that rustc reports. So for each
//! such import, a toolchain probe (see `front::probes`) asks rustc whether it offers any item of
//! this name. If it does, further probes ask whether that item is a method for one of the earlier
//! receiver types.

use super::newer_std::Spelling;
use super::*;

impl FnCtxt<'_> {
    /// Refuses a call of `name` if such a trait may have a method for one of the `earlier`
    /// adjustments.
    pub(super) fn refuse_if_unreadable_trait_wins(
        &mut self,
        name: Name,
        earlier: &[Adjustment],
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        let program = self.program;
        if earlier.is_empty() {
            return Ok(());
        }
        let earlier = Vec::from_iter(earlier.iter().map(|way| self.resolve(way.ty)));
        for import in program.unreadable_imports(scope.module).iter() {
            let holds = |items: String| (program.probes).holds(format!("{} {items}", import.item));
            // To rustc, `_` implements every trait, so any imported item of this name conflicts
            // with `Last`'s.
            let lacks_name = holds(format!(
                "trait Last {{ const r#{name}: Holds = HOLDS; }}
                impl<T: ?::std::marker::Sized> Last for T {{}}
                fn probe() {{ let () = <_>::r#{name}; }}"
            ));
            let lacks_method_for = |&receiver: &Ty| {
                let Spelling { text, is_exact } = program.spell(receiver);
                receiver.is_unsized()
                    || is_exact
                        && holds(format!(
                            "trait Last: ::std::marker::Sized {{ fn r#{name}(self) -> Holds {{ HOLDS }} }}
                            impl Last for {text} {{}}
                            fn probe(receiver: {text}) {{ let () = receiver.r#{name}(); }}"
                        ))
            };
            if !lacks_name && !earlier.iter().all(lacks_method_for) {
                return Err(import.source.error(name));
            }
        }
        Ok(())
    }
}
