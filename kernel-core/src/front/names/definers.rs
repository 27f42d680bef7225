//! Which code may hold an impl or a kernel. Those count everywhere, even where nothing names that code.

use proc_macro2::{TokenStream, TokenTree};

use super::attributes::Target;
use super::*;
use crate::front::syntax::attrs::{is_built_in, is_tool};
use crate::front::syntax::hygiene::{crate_root, is_keyword, name_of};
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::tokens::{as_name, is_punct};

/// What some code shows of the items that it defines.
#[derive(Default)]
pub(super) struct Definitions {
    /// It has an impl, or an attribute or module that may make one.
    has_impl: bool,
    /// It has a function, which may be a kernel.
    has_function: bool,
    /// It may change what the path of a macro refers to.
    names_macros: bool,
    /// The macros that it calls, other than std's; `None` for a path with a metavariable.
    calls: Vec<Option<syn::Path>>,
}

impl Definitions {
    /// `krate` is what `$crate` means in `code`.
    fn of(code: TokenStream, krate: CrateId) -> Definitions {
        let mut found = Definitions::default();
        found.scan(code, krate);
        found
    }

    fn scan(&mut self, code: TokenStream, krate: CrateId) {
        let tokens = Vec::from_iter(code);
        for (at, token) in tokens.iter().enumerate() {
            let before = tokens[..at].last();
            match token {
                TokenTree::Group(group) if is_punct(before, '#') => {
                    self.has_impl |= may_use_macro(group.stream())
                }
                TokenTree::Group(group) => self.scan(group.stream(), krate),
                TokenTree::Ident(word) if is_punct(tokens.get(at + 1), '!') => {
                    let name = name_of(word).as_str();
                    let is_call = matches!(tokens.get(at + 2), Some(TokenTree::Group(_)));
                    self.names_macros |= name == "macro_rules";
                    if is_call && !is_keyword(name) && !is_std_macro(name) {
                        self.calls.push(final_path(&tokens[..=at], krate));
                    }
                }
                TokenTree::Ident(word) => {
                    self.has_impl |= word == "impl" || word == "mod";
                    self.has_function |= word == "fn";
                    self.names_macros |= word == "use";
                }
                // As in `$($segment)::+!(..)`.
                TokenTree::Punct(bang) if bang.as_char() == '!' => {
                    self.has_impl |= is_punct(before, '+') || is_punct(before, '*')
                }
                _ => {}
            }
        }
    }
}

/// Whether the attribute whose brackets hold `content` may be a procedural macro, list one or export a macro.
fn may_use_macro(content: TokenStream) -> bool {
    let first = as_name(content.into_iter().next().as_ref());
    first.is_none_or(|name| match name.as_str() {
        "cfg_attr" | "derive" | "macro_export" => true,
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
        let krate = self.def(def).krate;
        if krate.is_library() {
            return;
        }
        let code = code();
        let found = Definitions::of(code.clone(), krate);
        let has_kernel = found.has_function && krate == CrateId::LOCAL;
        if found.has_impl || has_kernel || !found.calls.is_empty() {
            self.defer(krate, ImplSource::Body(def));
            self.note_functions(def, code);
        }
        if krate.is_dependency() && !found.calls.is_empty() {
            self.calling_bodies.borrow_mut().insert(def, found);
        }
    }

    /// Whether the queued code of `def` must be read, now that the macros which it calls are known.
    pub fn body_may_define(&self, def: DefId) -> bool {
        let found = self.calling_bodies.borrow_mut().remove(&def);
        found.is_none_or(|found| self.may_define(&self.def(def).scope, Rc::new(found)))
    }

    /// Whether a use of the macro `path` at `scope` may define something, whatever its arguments.
    pub(super) fn call_may_define(&self, scope: &Scope, path: &str) -> bool {
        let path = syn::parse_str(path).ok();
        let is_attribute = |path| matches!(self.attribute_target(scope, path), Target::Macro(_));
        let call = Definitions {
            calls: vec![path.clone()],
            ..Definitions::default()
        };
        path.as_ref().is_some_and(is_attribute) || self.may_define(scope, Rc::new(call))
    }

    /// Follows the calls of `code` through the rules of each macro that they lead to.
    fn may_define(&self, scope: &Scope, code: Rc<Definitions>) -> bool {
        let seeks_kernels = self.def(scope.module).krate == CrateId::LOCAL;
        let (mut queue, mut seen) = (vec![code], FxHashSet::default());
        while let Some(code) = queue.pop() {
            if code.has_impl
                || code.has_function && seeks_kernels
                || code.names_macros && !code.calls.is_empty()
            {
                return true;
            }
            for path in &code.calls {
                match path.as_ref().map(|path| self.resolve_macro(scope, path)) {
                    Some(MacroTarget::Defined(def))
                        if let DefKind::Macro(rules) = &self.def(def).kind =>
                    {
                        if seen.insert(def) {
                            let scan = || Definitions::of(rules.tokens.get(), self.def(def).krate);
                            let mut known = self.macro_definitions.borrow_mut();
                            queue.push(known.entry(def).or_insert_with(|| scan().into()).clone());
                        }
                    }
                    Some(MacroTarget::BuiltIn(name)) if name != "include" => {}
                    _ => return true,
                }
            }
        }
        false
    }
}
