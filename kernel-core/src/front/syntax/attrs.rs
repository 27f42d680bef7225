//! Attributes, and the `cfg` predicates in them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

use super::hygiene::unmarked;
use super::tokens::{as_group, as_name, is_punct, split_commas, string_value, ungrouped};
use crate::front::intern::Name;

/// Attributes that rustc itself handles, which cannot rewrite an item.
const BUILT_IN: &[&str] = &[
    "allow",
    "automatically_derived",
    "bench",
    "cold",
    "collapse_debuginfo",
    "default",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "global_allocator",
    "ignore",
    "inline",
    "link",
    "link_name",
    "link_section",
    "macro_export",
    "macro_use",
    "must_use",
    "no_implicit_prelude",
    "no_mangle",
    "non_exhaustive",
    "path",
    "repr",
    "should_panic",
    "target_feature",
    "test",
    "track_caller",
    "unsafe",
    "used",
    "warn",
];
const TOOLS: &[&str] = &["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];

/// One attribute.
#[derive(Clone, Debug)]
pub struct Attr {
    /// The last segment of its path.
    pub name: Name,
    /// What is in its brackets, or after its `=`.
    pub args: TokenStream,
}

impl Attr {
    /// Whether this may be a procedural macro, other than our own.
    pub fn is_foreign(&self) -> bool {
        !BUILT_IN.contains(&self.name.as_str())
            && !matches!(self.name.as_str(), "kernel" | "overlay")
    }
}

/// The attributes of one thing, with `cfg_attr` applied and documentation left out.
#[derive(Clone, Debug, Default)]
pub struct Attrs(pub Vec<Attr>);

impl Attrs {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a TokenStream> {
        self.0
            .iter()
            .filter(move |attr| attr.name == name)
            .map(|attr| &attr.args)
    }

    pub fn get(&self, name: &str) -> Option<TokenStream> {
        self.all(name).next().cloned()
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }
}

/// A crate's configuration.
pub struct Cfg {
    set: BTreeSet<(String, Option<String>)>,
    /// Each option that was asked about, as source text, and whether it held.
    pub asked: RefCell<BTreeMap<String, bool>>,
}

impl Cfg {
    pub fn new(set: BTreeSet<(String, Option<String>)>) -> Cfg {
        Cfg {
            set,
            asked: RefCell::default(),
        }
    }

    /// Whether a predicate holds.
    pub fn holds(&self, predicate: TokenStream) -> bool {
        let tokens = ungrouped(predicate);
        let Some(name) = as_name(tokens.first()) else {
            return false;
        };
        if let Some(group) = as_group(tokens.get(1), Delimiter::Parenthesis) {
            let mut parts = split_commas(group.stream())
                .into_iter()
                .map(|part| self.holds(part));
            return match name.as_str() {
                "all" => parts.all(|holds| holds),
                "any" => parts.any(|holds| holds),
                "not" => parts.next() == Some(false),
                _ => false,
            };
        }
        if name == "true" || name == "false" {
            return name == "true";
        }
        let value = tokens
            .get(2)
            .and_then(|token| string_value(token.to_token_stream()));
        let option = unmarked(&tokens[0].to_string());
        let text = value
            .as_ref()
            .map_or(option.clone(), |value| format!("{option} = {value:?}"));
        let holds = self.set.contains(&(name.to_string(), value));
        self.asked.borrow_mut().insert(text, holds);
        holds
    }

    /// Reads attributes from the contents of their brackets; `None` if a `cfg` removes their owner.
    pub fn attrs(&self, contents: impl IntoIterator<Item = TokenStream>) -> Option<Attrs> {
        let mut attrs = Attrs::default();
        contents
            .into_iter()
            .try_for_each(|content| self.read(content, &mut attrs))?;
        Some(attrs)
    }

    /// [`Cfg::attrs`] for parsed attributes.
    pub fn parsed_attrs(&self, attrs: &[syn::Attribute]) -> Option<Attrs> {
        self.attrs(attrs.iter().map(|attr| attr.meta.to_token_stream()))
    }

    pub fn keeps(&self, attrs: &[syn::Attribute]) -> bool {
        attrs.is_empty() || self.parsed_attrs(attrs).is_some()
    }

    fn read(&self, content: TokenStream, attrs: &mut Attrs) -> Option<()> {
        if matches!(content.clone().into_iter().next(), Some(TokenTree::Ident(i)) if i == "doc") {
            return Some(());
        }
        let tokens = ungrouped(content);
        let ends_path = |t: &TokenTree| matches!(t, TokenTree::Group(_)) || is_punct(Some(t), '=');
        let (path, rest) =
            tokens.split_at(tokens.iter().position(ends_path).unwrap_or(tokens.len()));
        let Some(name) = as_name(path.last()) else {
            return Some(());
        };
        let args = match rest {
            [TokenTree::Group(group)] => group.stream(),
            _ => rest.iter().skip(1).cloned().collect(),
        };
        match name.as_str() {
            _ if as_name(path.first()).is_some_and(|first| TOOLS.contains(&first.as_str())) => {}
            "cfg" => return self.holds(args).then_some(()),
            "cfg_attr" => {
                let mut parts = split_commas(args).into_iter();
                if parts.next().is_some_and(|predicate| self.holds(predicate)) {
                    return parts.try_for_each(|part| self.read(part, attrs));
                }
            }
            _ => attrs.0.push(Attr { name, args }),
        }
        Some(())
    }
}
