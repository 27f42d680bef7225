//! Detects methods of traits that are imported from crates which cannot be read.
//!
//! For each such import, a toolchain probe (see `front::probes`) asks rustc whether it offers any
//! item of the picked name. If it does, further ones ask whether that item is a method for a
//! receiver type under which it would win. Like those of `newer_std`, they set the import against a
//! trait `Fallback`, and make a deliberate type error to learn whether rustc picked that one.

use super::newer_std::Spelling;
use super::*;

impl FnCtxt<'_> {
    /// Refuses a call of `name` if such a trait may have a method for one of `adjustments`.
    pub(super) fn refuse_if_unreadable_trait_wins(
        &mut self,
        name: Name,
        adjustments: &[Adjustment],
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        let program = self.program;
        if adjustments.is_empty() {
            return Ok(());
        }
        let receivers = Vec::from_iter(
            adjustments
                .iter()
                .map(|adjustment| self.resolve(adjustment.ty)),
        );
        for import in program.unreadable_imports(scope.module).iter() {
            let holds = |items: String| (program.probes).holds(format!("{} {items}", import.item));
            // To rustc, `_` implements every trait, so any imported item of this name conflicts
            // with `Fallback`'s.
            let lacks_name = holds(format!(
                "trait Fallback {{ const r#{name}: Holds = HOLDS; }}
                impl<T: ?::std::marker::Sized> Fallback for T {{}}
                fn probe() {{ let () = <_>::r#{name}; }}"
            ));
            let lacks_method_for = |&receiver: &Ty| {
                let Spelling { text, is_exact } = program.spell(receiver);
                // No method takes an unsized receiver by value. rustc cannot be asked about a type
                // that names anything outside std, so the trait may have a method for that.
                receiver.is_unsized()
                    || is_exact
                        && holds(format!(
                            "trait Fallback: ::std::marker::Sized {{ fn r#{name}(self) -> Holds {{ HOLDS }} }}
                            impl Fallback for {text} {{}}
                            fn probe(receiver: {text}) {{ let () = receiver.r#{name}(); }}"
                        ))
            };
            if !lacks_name && !receivers.iter().all(lacks_method_for) {
                return Err(import.source.error(name));
            }
        }
        Ok(())
    }
}
