//! Finds the bodies that may contain a non-local definition, which matters even to code that never
//! names the body.
//!
//! An impl counts everywhere, even if it is written inside a function, and so does a kernel. rustc
//! collects every body, and merely warns of such impls in `rustc_lint::non_local_def`. Here a body
//! is lowered for its items only if its tokens have `impl` or the like, or if it calls a macro
//! whose rules may. Any case that cannot be decided counts as a possible definition.

use proc_macro2::{TokenStream, TokenTree};

use super::attr_macros::AttrRes;
use super::*;
use crate::front::syntax::attrs::{is_built_in, is_tool};
use crate::front::syntax::hygiene::{crate_root, name_of};
use crate::front::syntax::keywords::is_keyword;
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::tokens::{as_name, is_punct};

/// What the tokens of some code reveal about the items that it may define.
#[derive(Default)]
struct CodeSummary {
    /// Whether it has an impl, or an attribute or module that may produce one.
    has_impl: bool,
    /// Whether it has a function, which may be a kernel.
    has_function: bool,
    /// Whether it has a `use` or a `macro_rules!`, which may change what a macro's path resolves
    /// to.
    names_macros: bool,
    /// The macros that it calls, other than std's. A path with a metavariable is `None`.
    calls: Vec<Option<syn::Path>>,
}

/// The summaries that are kept for later.
#[derive(Default)]
pub(super) struct Summaries {
    /// The summaries of the queued bodies of dependencies that call macros.
    bodies: RefCell<FxHashMap<DefId, CodeSummary>>,
    /// The summary of the rules of each `macro_rules!`.
    macros: Memo<DefId, Rc<CodeSummary>>,
}

impl CodeSummary {
    /// Summarises `code`, in which `$crate` refers to `krate`.
    fn of(code: TokenStream, krate: CrateId) -> CodeSummary {
        let mut found = CodeSummary::default();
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
                // The macro's path is a repetition, as in `$($segment)::+!(..)`.
                TokenTree::Punct(bang) if bang.as_char() == '!' => {
                    self.has_impl |= is_punct(before, '+') || is_punct(before, '*')
                }
                _ => {}
            }
        }
    }
}

/// Whether the attribute whose brackets hold `content` may be a procedural macro, list one or
/// export a macro.
fn may_use_macro(content: TokenStream) -> bool {
    let first = as_name(content.into_iter().next().as_ref());
    first.is_none_or(|name| match name.as_str() {
        "cfg_attr" | "derive" | "macro_export" => true,
        name => !is_built_in(name) && !is_tool(name),
    })
}

/// The path at the end of `tokens`, with `$crate` as the root of `krate`. Returns `None` if it has
/// a metavariable.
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
            // The path starts with a repetition.
            [.., last] if ['+', '*', '?'].into_iter().any(|c| is_punct(Some(last), c)) => {
                return None;
            }
            _ => break,
        }
    }
    syn::parse2(path.into_iter().rev().collect()).ok()
}

impl DefMap {
    /// Queues the body of `def` if its tokens suggest that it may define an impl or a kernel.
    pub(super) fn note_body(&self, def: DefId, code: impl FnOnce() -> TokenStream) {
        let krate = self.def(def).krate;
        if krate.is_library() {
            return;
        }
        let code = code();
        let found = CodeSummary::of(code.clone(), krate);
        let has_kernel = found.has_function && krate == CrateId::LOCAL;
        if found.has_impl || has_kernel || !found.calls.is_empty() {
            self.defer(krate, ImplSource::Body(def));
            self.note_functions(def, code);
        }
        if krate.is_dependency() && !found.calls.is_empty() {
            self.summaries.bodies.borrow_mut().insert(def, found);
        }
    }

    /// Whether the queued body of `def` must be lowered, now that the macros which it calls can be
    /// resolved.
    pub fn body_may_define(&self, def: DefId) -> bool {
        let found = self.summaries.bodies.borrow_mut().remove(&def);
        found.is_none_or(|found| self.may_define(&self.def(def).scope, Rc::new(found)))
    }

    /// Whether invoking the macro `path` at `scope` may define an impl or a kernel, whatever the
    /// arguments are.
    pub(super) fn call_may_define(&self, scope: &Scope, path: &str) -> bool {
        let path = syn::parse_str(path).ok();
        let is_attribute = |path| matches!(self.resolve_attribute(scope, path), AttrRes::Macro(_));
        let call = CodeSummary {
            calls: vec![path.clone()],
            ..CodeSummary::default()
        };
        path.as_ref().is_some_and(is_attribute) || self.may_define(scope, Rc::new(call))
    }

    /// Searches `code`, and the rules of every macro that it calls directly or indirectly.
    fn may_define(&self, scope: &Scope, code: Rc<CodeSummary>) -> bool {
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
                    Some(MacroRes::Def(def)) if let DefKind::Macro(rules) = &self.def(def).kind => {
                        if seen.insert(def) {
                            let scan = || CodeSummary::of(rules.tokens.get(), self.def(def).krate);
                            queue.push(self.summaries.macros.get(def, || scan().into()));
                        }
                    }
                    Some(MacroRes::BuiltIn(name)) if name != "include" => {}
                    _ => return true,
                }
            }
        }
        false
    }
}
