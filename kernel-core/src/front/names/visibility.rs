//! Resolves and compares visibilities, which follow `rustc_middle::ty::Visibility`.

use super::*;
use crate::front::syntax::items::RawVisibility;

impl DefMap {
    /// Resolves a visibility that is written in `module`.
    pub(super) fn visibility(&self, raw: RawVisibility, module: DefId) -> Visibility {
        let around = || (self.ancestors(module)).filter(|&module| !self.module(module).is_block);
        let levels_up = match raw {
            RawVisibility::Public => return Visibility::Public,
            RawVisibility::Up(levels) => levels,
            RawVisibility::BelowRoot(levels) => around().count().saturating_sub(levels + 1),
        };
        let root = self.krate(self.def(module).krate).root;
        Visibility::Within(around().nth(levels_up).unwrap_or(root))
    }

    pub fn is_visible(&self, visibility: Visibility, from: DefId) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Within(scope) => self.ancestors(from).any(|module| module == scope),
        }
    }

    fn covers(&self, outer: Visibility, inner: Visibility) -> bool {
        match inner {
            Visibility::Public => outer == Visibility::Public,
            Visibility::Within(scope) => self.is_visible(outer, scope),
        }
    }

    /// The narrower of two visibilities, one of which must contain the other.
    pub(super) fn narrower(&self, a: Visibility, b: Visibility) -> Visibility {
        if self.covers(a, b) { b } else { a }
    }

    /// The wider of two such visibilities.
    pub(super) fn wider(&self, a: Visibility, b: Visibility) -> Visibility {
        if self.covers(a, b) { a } else { b }
    }
}
