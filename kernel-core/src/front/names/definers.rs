//! Which code may hold an impl or a kernel. Those count everywhere, even where nothing names that code.

use proc_macro2::{TokenStream, TokenTree};

use super::attributes::Target;
use super::*;
use crate::front::syntax::attrs::{is_built_in, is_tool};
use crate::front::syntax::hygiene::{crate_root, is_keyword, name_of};
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::tokens::{as_name, is_punct};

/// How many macros deep a call is followed before it is taken to define something.
const FOLLOWED_DEPTH: u32 = 4;

/// Whether `code` has a word that starts such an item, or a macro call that `defines` picks.
fn any_definition(code: TokenStream, defines: &mut dyn FnMut(&[TokenTree]) -> bool) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) if is_punct(tokens[..at].last(), '#') => {
            may_use_macro(group.stream())
        }
        TokenTree::Group(group) => any_definition(group.stream(), defines),
        TokenTree::Ident(word) if is_punct(tokens.get(at + 1), '!') => {
            let name = name_of(word).as_str();
            let is_call = matches!(tokens.get(at + 2), Some(TokenTree::Group(_)));
            name == "macro_rules"
                || is_call && !is_keyword(name) && !is_std_macro(name) && defines(&tokens[..=at])
        }
        TokenTree::Ident(word) => word == "impl" || word == "fn" || word == "mod" || word == "use",
        // As in `$($segment)::+!(..)`.
        TokenTree::Punct(_) if at > 0 && is_punct(Some(token), '!') => {
            is_punct(tokens.get(at - 1), '+') || is_punct(tokens.get(at - 1), '*')
        }
        _ => false,
    })
}

/// Whether the attribute whose brackets hold `content` may be a procedural macro, or list one.
fn may_use_macro(content: TokenStream) -> bool {
    let first = as_name(content.into_iter().next().as_ref());
    first.is_none_or(|name| match name.as_str() {
        "cfg_attr" | "derive" => true,
        name => !is_built_in(name) && !is_tool(name),
    })
}

/// The path that `tokens` end in, with `$crate` as the root of `krate`; `None` if it has a metavariable.
fn final_path(tokens: &[TokenTree], krate: CrateId) -> Option<syn::Path> {
    let (mut rest, mut path) = (tokens, Vec::new());
    loop {
        match rest {
            [.., dollar, TokenTree::Ident(name)] if is_punct(Some(dollar), '$') => {
                let root = (name_of(name) == "crate").then(|| crate_root(krate.0, name.span()))?;
                path.push(root.into());
                break;
            }
            [before @ .., a, b, name @ TokenTree::Ident(_)]
                if is_punct(Some(a), ':') && is_punct(Some(b), ':') =>
            {
                path.extend([name, b, a].map(Clone::clone));
                rest = before;
            }
            [.., name @ TokenTree::Ident(_)] => {
                path.push(name.clone());
                break;
            }
            // The end of a repetition.
            [.., last] if ['+', '*', '?'].into_iter().any(|c| is_punct(Some(last), c)) => {
                return None;
            }
            _ => break,
        }
    }
    syn::parse2(path.into_iter().rev().collect()).ok()
}

impl DefMap {
    /// Queues `def` for reading if its code may define something.
    pub(super) fn note_body(&self, def: DefId, code: impl FnOnce() -> TokenStream) {
        let code = (!self.def(def).krate.is_library()).then(code);
        if let Some(code) = code.filter(|code| any_definition(code.clone(), &mut |_| true)) {
            self.queue_body(def);
            self.note_functions(def, || code);
        }
    }

    /// Whether a use of the macro `path` at `scope` may define something, whatever its arguments.
    pub(super) fn call_may_define(&self, scope: &Scope, path: &str) -> bool {
        let path = syn::parse_str(path).ok();
        let is_attribute = |path| matches!(self.attribute_target(scope, path), Target::Macro(_));
        path.as_ref().is_some_and(is_attribute)
            || self.path_may_define(scope, path.clone(), FOLLOWED_DEPTH)
    }

    fn path_may_define(&self, scope: &Scope, path: Option<syn::Path>, depth: u32) -> bool {
        let (Some(path), Some(depth)) = (path, depth.checked_sub(1)) else {
            return true;
        };
        match self.resolve_macro(scope, &path) {
            MacroTarget::Defined(def) if let DefKind::Macro(rules) = &self.def(def).kind => {
                any_definition(rules.tokens.get(), &mut |call| {
                    self.path_may_define(scope, final_path(call, self.def(def).krate), depth)
                })
            }
            MacroTarget::BuiltIn(name) => name == "include",
            _ => true,
        }
    }
}
