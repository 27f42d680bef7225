//! Detects methods and associated items that std has gained since the release that the device
//! library follows.
//!
//! Suppose the user has a trait with a method `twice` for `u32`, and a later std adds `u32::twice`.
//! rustc then picks std's inherent method, while the front end knows only the user's. So on a newer
//! toolchain, a toolchain probe (see `front::probes`) asks rustc to resolve `<u32>::twice` with
//! only std in scope, beside a trait `Last` that gives every type a constant of that name. The
//! probe holds if rustc picks `Last`'s, which shows that std has none.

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

impl Program {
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
    /// `owners`, the `Self` types whose items would take precedence.
    pub(super) fn refuse_if_std_gained(
        &mut self,
        (def, args): (DefId, Args),
        owners: &[Ty],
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
        let Some(&owner) = owners.iter().find(|&&ty| self.std_gained(ty, name, scope)) else {
            return Ok(());
        };
        let show = |ty| program.show(self.resolve(ty));
        let meant = match program.trait_of_item(def) {
            Some(of) => format!("{} as {}", show(args[0]), program.def(of).name),
            None => show(program.type_of(item.parent.unwrap_or(def)).subst(args)),
        };
        Err(DeferredError::device(
            format!(
                "in Rust {release}, std has its own `{name}` for `{}`, which rustc may pick here and which has no device version",
                show(owner)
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
        let Spelling { text, is_exact } = program.spell(ty);
        let declares = |def| {
            program.def(def).krate == CrateId::CORE
                && program.assoc_item(def, name, Namespace::Value).is_some()
        };
        // If the library has this inherent item, rustc would find that one, which is nothing new.
        let impls = program.inherent_impls(ty.head());
        for &item in impls.iter().filter(|&&item| declares(item)) {
            let applies = |solver: &mut Solver| {
                let args = solver.fresh_args(item, &[]);
                solver.table.unify(program.type_of(item).subst(args), ty)
            };
            if !is_exact || self.solver.probe(applies) {
                return false;
            }
        }
        // The probe imports the traits of std that are in scope here, except any whose item of this
        // name is already known to apply.
        let in_scope = program.traits_in_scope(scope.module);
        let mut traits = Vec::from_iter(in_scope.iter().map(|found| found.def));
        traits.extend(self.traits_bounding(ty));
        let mut globs = program.std_globs_in_scope(scope.module);
        let prelude = program.prelude(scope.module);
        globs.extend(prelude.map(|_| Name::new("::core::prelude::v1")));

        // To rustc, a `_` in the type implements every trait, so the first probe may find too much.
        // Only then is a second one made, without the traits that `ty` does not implement, because
        // finding those means reading their impls.
        [false, true].into_iter().all(|is_narrowed| {
            let mut items = BTreeSet::from_iter(globs.iter().map(|glob| format!("use {glob}::*;")));
            for &def in &traits {
                let Some(path) = program.std_path(def) else {
                    continue;
                };
                let is_left_out = match declares(def) {
                    true => !is_exact || self.may_implement(ty, def),
                    false => is_narrowed && !is_exact && !self.may_implement(ty, def),
                };
                let name = program.def(def).name;
                if is_left_out {
                    // An item of the same name hides a trait from the globs.
                    items.insert(format!("enum {name} {{}}"));
                } else if !globs
                    .iter()
                    .any(|glob| path == format!("{glob}::{name}").as_str())
                {
                    items.insert(format!("use {path} as _;"));
                }
            }
            !program.probes.holds(format!(
                "{}
                trait Last {{ const r#{name}: Holds = HOLDS; }}
                impl<T: ?::std::marker::Sized> Last for T {{}}
                fn probe() {{ let () = <{text}>::r#{name}; }}",
                String::from_iter(items),
            ))
        })
    }
}
