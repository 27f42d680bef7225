//! Traits of crates that cannot be read. A method of one may come before the one that was found, so
//! rustc is asked whether any does.

use super::newer_std::Spelling;
use super::*;
use crate::front::intern::Name;

impl Checker<'_> {
    /// Refuses a call of `name` if such a trait may have a method for one of the `earlier` receivers.
    pub(super) fn refuse_if_unreadable_trait_wins(
        &mut self,
        name: Name,
        earlier: impl ExactSizeIterator<Item = Ty>,
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        let program = self.program;
        if earlier.len() == 0 {
            return Ok(());
        }
        let earlier = Vec::from_iter(earlier.map(|ty| self.solver.table.resolve(ty)));
        for import in program.unreadable_imports(scope.module).iter() {
            let holds = |items: String| (program.probes).holds(format!("{} {items}", import.item));
            // To rustc, `_` implements every trait, so any other item of this name is a rival.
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
