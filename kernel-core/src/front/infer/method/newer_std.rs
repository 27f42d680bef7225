//! Detects methods and associated items that std has gained since the release that the device
//! library follows.
//!
//! Suppose the user has a trait with a method `twice` for `u32`, and a later std adds `u32::twice`.
//! rustc then picks std's inherent method, while the front end knows only the user's. So on a newer
//! toolchain, a toolchain probe (see `front::probes`) asks rustc to resolve `<u32>::twice` with
//! only std in scope, beside a trait `Fallback` that gives every type a constant of that name. If
//! rustc picks that constant, std has none. The type error in `let () = ..` is deliberate: it makes
//! rustc print the type of what it picked, and the toolchain probe holds if that is `Holds`.

use std::collections::BTreeSet;

use super::*;

use crate::front::names::{CrateId, Namespace};
use crate::front::types::{Mutability, TraitRef};

/// A type as source text that names only std, with `_` for any other part.
pub(super) struct Spelling {
    pub text: String,
    /// Whether no part of it had to be left as `_`.
    pub is_exact: bool,
}

/// Which of std's traits in scope a toolchain probe asks about.
#[derive(Clone, Copy, PartialEq)]
enum Traits {
    All,
    /// Those that the type may implement.
    Implemented,
}

impl Program {
    /// Whether `container` is an impl or trait of the device library that has an item `name`.
    fn library_declares(&self, container: DefId, name: Name) -> bool {
        self.def(container).krate == CrateId::CORE
            && self.assoc_item(container, name, Namespace::Value).is_some()
    }

    /// Writes `ty` for a toolchain probe.
    pub(super) fn spell(&self, ty: Ty) -> Spelling {
        let args: Vec<_> = ty.args().iter().map(|&arg| self.spell(arg)).collect();
        let list = String::from_iter(args.iter().map(|arg| format!("{},", arg.text)));
        let text = match ty.head() {
            Head::Ref(Mutability::Shared) => format!("&{}", args[0].text),
            Head::Ref(Mutability::Mut) => format!("&mut {}", args[0].text),
            Head::Ptr(Mutability::Shared) => format!("*const {}", args[0].text),
            Head::Ptr(Mutability::Mut) => format!("*mut {}", args[0].text),
            Head::Array => format!("[{}; {}]", args[0].text, args[1].text),
            Head::Slice => format!("[{}]", args[0].text),
            Head::Tuple => format!("({list})"),
            Head::Adt(adt) if let Some(path) = self.std_path(adt) => format!("{path}<{list}>"),
            Head::Bool
            | Head::Char
            | Head::Str
            | Head::Int(_)
            | Head::Float(_)
            | Head::Const(_) => self.show(ty),
            _ => "_".to_owned(),
        };
        let is_exact = text != "_" && args.iter().all(|arg| arg.is_exact);
        Spelling { text, is_exact }
    }
}

impl FnCtxt<'_> {
    /// Refuses the picked item `def` if the toolchain's std has an item of the same name for one of
    /// `self_types`, whose items would take precedence.
    pub(super) fn refuse_if_std_gained(
        &mut self,
        (def, args): (DefId, Args),
        self_types: &[Ty],
        scope: &Scope,
    ) -> Result<(), DeferredError> {
        let (program, item) = (self.program, self.program.def(def));
        // A new release of std does not change what calls of its own items mean, and rustc never
        // compiles the device library.
        let is_at_risk = item.krate != CrateId::CORE && !program.def(self.owner).krate.is_library();
        let Some(release) = program.probes.newer_release().filter(|_| is_at_risk) else {
            return Ok(());
        };
        let name = item.name;
        let Some(&self_ty) = self_types
            .iter()
            .find(|&&ty| self.std_gained(ty, name, scope))
        else {
            return Ok(());
        };
        let show = |ty| program.show(self.resolve(ty));
        let meant = match program.trait_of_item(def) {
            Some(trait_def) => format!("{} as {}", show(args[0]), program.def(trait_def).name),
            None => show(program.type_of(item.parent.unwrap_or(def)).subst(args)),
        };
        Err(DeferredError::device(
            format!(
                "in Rust {release}, std has its own `{name}` for `{}`, which rustc may pick here and which has no device version",
                show(self_ty)
            ),
            format!("write `<{meant}>::{name}`, or give that item another name"),
        ))
    }

    /// Whether `ty` may implement the trait `def`, with any arguments.
    fn may_implement(&mut self, ty: Ty, def: DefId) -> bool {
        self.solver.probe(|solver| {
            let args = solver.fresh_args(def, &[ty]);
            solver.register(Predicate::Trait(TraitRef { def, args }));
            solver.evaluate_pending()
        })
    }

    /// Whether rustc finds an item of std for `<ty>::name` that the device library does not.
    fn std_gained(&mut self, ty: Ty, name: Name, scope: &Scope) -> bool {
        let (program, ty) = (self.program, self.resolve(ty));
        // If the library has this inherent item, rustc would find that one, which is nothing new.
        // With a `_` in the type it would find that one whichever instance the impl is for, so a
        // toolchain probe could tell nothing. std is then assumed not to have added a second one.
        let is_exact = program.spell(ty).is_exact;
        let is_known = program.inherent_impls(ty.head()).iter().any(|&impl_def| {
            program.library_declares(impl_def, name)
                && (!is_exact || self.impl_covers(impl_def, ty))
        });
        // To rustc, a `_` in the type implements every trait, so the first question may find too
        // much. The second is asked only then, since it means reading the traits' impls.
        !is_known
            && self.std_has(ty, name, scope, Traits::All)
            && (is_exact || self.std_has(ty, name, scope, Traits::Implemented))
    }

    /// Asks rustc whether `<ty>::name` is an item of std, with std's traits in scope as they are in
    /// `scope`.
    fn std_has(&mut self, ty: Ty, name: Name, scope: &Scope, wanted: Traits) -> bool {
        let program = self.program;
        let Spelling { text, is_exact } = program.spell(ty);
        let in_scope = program.traits_in_scope(scope.module);
        let mut traits = Vec::from_iter(in_scope.iter().map(|found| found.def));
        traits.extend(self.traits_bounding(ty));
        let mut globs = program.std_globs_in_scope(scope.module);
        let prelude = program.prelude(scope.module);
        globs.extend(prelude.map(|_| Name::new("::core::prelude::v1")));

        let mut items = BTreeSet::from_iter(globs.iter().map(|glob| format!("use {glob}::*;")));
        for def in traits {
            let Some(path) = program.std_path(def) else {
                continue;
            };
            let is_hidden = match program.library_declares(def, name) {
                // Its item is nothing new, and would be a false alarm if rustc found it.
                true => !is_exact || self.may_implement(ty, def),
                // It may have gained the item.
                false => wanted == Traits::Implemented && !self.may_implement(ty, def),
            };
            let trait_name = program.def(def).name;
            let imports_it = |glob: &Name| path == format!("{glob}::{trait_name}").as_str();
            if is_hidden {
                // An enum named like the trait shadows a glob's import, which takes the trait out
                // of scope.
                items.insert(format!("enum {trait_name} {{}}"));
            } else if !globs.iter().any(imports_it) {
                items.insert(format!("use {path} as _;"));
            }
        }
        !program.probes.holds(format!(
            "{}
            trait Fallback {{ const r#{name}: Holds = HOLDS; }}
            impl<T: ?::std::marker::Sized> Fallback for T {{}}
            fn probe() {{ let () = <{text}>::r#{name}; }}",
            String::from_iter(items),
        ))
    }
}
