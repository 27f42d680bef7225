//! Explains a name that did not resolve.
//!
//! In rustc that is simply an error. Here the code is probably valid, and the definition is merely
//! unavailable. This finds its likely source, so that the error can say why the kernel cannot use
//! it.

use super::*;

impl Resolver<'_> {
    /// The first glob import in `module` whose source is unavailable, so that its names cannot be
    /// listed.
    pub(super) fn unavailable_glob(&mut self, module: DefId) -> Option<(Unavailable, Name)> {
        self.map.load_scope(module);
        let globs = self.map.module(module).globs.borrow().clone();
        globs.iter().find_map(|glob| match self.glob_source(glob)? {
            Res::Unavailable(why, name) => Some((why, name)),
            Res::Def(_) => None,
        })
    }

    /// Resolves `module::name` after the ordinary lookup has failed. Returns `None` if the name
    /// certainly does not exist in `namespace`.
    pub(super) fn missing(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Res> {
        let krate = self.map.def(module).krate;
        if self.map.krate(krate).macros.get().is_some() {
            let unlisted =
                (namespace == Namespace::Macro).then(|| self.map.list_macros(module, name));
            return Some(unlisted??.0);
        }
        let mut namespaces = [Namespace::Type, Namespace::Value, Namespace::Macro].into_iter();
        if namespaces.any(|namespace| self.binding(module, name, namespace).is_some()) {
            return None;
        }
        if let Some(real) = self.map.real_module(module) {
            return Some(self.binding(real, name, namespace)?.0);
        }
        if krate.is_library() {
            return Some(Res::Unavailable(Unavailable::Std, name));
        }
        self.unavailable_source(module, name)
    }

    /// Looks in `module` for a glob import or an unexpanded macro that could provide the unresolved
    /// `name`.
    fn unavailable_source(&mut self, module: DefId, name: Name) -> Option<Res> {
        if let Some((why, _)) = self.unavailable_glob(module) {
            return Some(why.child(name));
        }
        if self.may_be_intrinsic(module, name) {
            return Some(Res::Unavailable(Unavailable::Std, name));
        }
        let mut namespaces = [Namespace::Type, Namespace::Value].into_iter();
        let in_std = namespaces.find_map(|namespace| self.only_in_std(module, name, namespace));
        in_std.or_else(|| {
            let error = self.map.module(module).unexpanded.borrow().first()?.error;
            Some(Res::Unavailable(Unavailable::Error(error), name))
        })
    }
}

impl DefMap {
    /// Looks for a glob import or an unexpanded macro that could provide `name`, which did not
    /// resolve in `module`.
    pub fn unavailable_source(&self, module: DefId, name: Name) -> Option<Res> {
        (self.scopes(module)).find_map(|scope| Resolver::new(self).unavailable_source(scope, name))
    }
}
