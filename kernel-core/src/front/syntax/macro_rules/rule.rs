//! Parses the two sides of a macro rule into trees. This mirrors `rustc_expand::mbe::quoted`.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::Edition;
use crate::front::intern::Name;
use crate::front::syntax::files::Files;
use crate::front::syntax::fragment::FragmentKind;
use crate::front::syntax::hygiene::{SyntaxContext, crate_root, name_of, split};
use crate::front::syntax::tokens::{as_group, detach_last, is_punct};

/// Punctuation that rustc reads as one token.
const OPERATORS: &[&str] = &[
    "!=", "%=", "&&", "&=", "*=", "+=", "-=", "->", "..", "...", "..=", "/=", "::", "<-", "<<",
    "<<=", "<=", "==", "=>", ">=", ">>", ">>=", "^=", "|=", "||",
];

/// A metavariable's name. It is hygienic, which matters to macros that define macros.
pub type MetaVar = (Name, SyntaxContext);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Matcher,
    Transcriber,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KleeneOp {
    ZeroOrMore,
    OneOrMore,
    ZeroOrOne,
}

/// The `kind` in `$name:kind`.
#[derive(Clone, Copy)]
pub struct Specifier {
    name: Name,
    /// The edition of the macro that wrote this token, if a macro did.
    edition: Option<Edition>,
}

impl Specifier {
    /// The kind of fragment that it selects in a macro of this edition.
    pub fn kind(self, macro_edition: Edition) -> Option<FragmentKind> {
        FragmentKind::named(self.name.as_str(), self.edition.unwrap_or(macro_edition))
    }
}

pub enum RuleTree {
    /// One token as rustc counts them, so `=>` and `'a` are one each.
    Token(Vec<TokenTree>),
    Group(Delimiter, Vec<RuleTree>),
    /// A `$name:kind` in a matcher.
    MetaVarDecl(MetaVar, Specifier),
    /// A `$name` in a transcriber. Its two tokens are kept for the case that it is not bound.
    MetaVar(MetaVar, Vec<TokenTree>),
    Sequence {
        body: Vec<RuleTree>,
        separator: Vec<TokenTree>,
        kleene_op: KleeneOp,
    },
}

impl RuleTree {
    /// Calls `visit` with each metavariable in `trees`.
    pub fn variables(trees: &[RuleTree], visit: &mut impl FnMut(MetaVar)) {
        for tree in trees {
            match tree {
                RuleTree::Token(_) => {}
                RuleTree::Group(_, body) | RuleTree::Sequence { body, .. } => {
                    RuleTree::variables(body, visit)
                }
                RuleTree::MetaVarDecl(variable, _) | RuleTree::MetaVar(variable, _) => {
                    visit(*variable)
                }
            }
        }
    }
}

/// How many of `tokens` make up the first token as rustc counts them.
pub fn token_length(tokens: &[TokenTree]) -> usize {
    match tokens.first() {
        Some(TokenTree::Punct(punct)) if punct.as_char() == '\'' => return tokens.len().min(2),
        Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint => {}
        _ => return tokens.len().min(1),
    }
    let mut text = String::new();
    let mut length = 1;
    for token in tokens.iter().take(3) {
        let TokenTree::Punct(punct) = token else {
            break;
        };
        text.push(punct.as_char());
        if OPERATORS.contains(&text.as_str()) {
            length = text.len();
        }
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    length
}

fn take_token(rest: &mut &[TokenTree]) -> Vec<TokenTree> {
    let (token, after) = rest.split_at(token_length(rest));
    *rest = after;
    let mut token = token.to_vec();
    detach_last(&mut token);
    token
}

fn kleene_op(token: &[TokenTree]) -> Option<KleeneOp> {
    let [TokenTree::Punct(punct)] = token else {
        return None;
    };
    match punct.as_char() {
        '*' => Some(KleeneOp::ZeroOrMore),
        '+' => Some(KleeneOp::OneOrMore),
        '?' => Some(KleeneOp::ZeroOrOne),
        _ => None,
    }
}

/// Whether `token` is the `#` that the lexer generates for a doc comment. rustc ignores doc
/// comments in a matcher.
fn starts_doc_comment(token: &TokenTree) -> bool {
    is_punct(Some(token), '#')
        && token
            .span()
            .source_text()
            .is_some_and(|text| text.starts_with('/'))
}

/// Parses one side of a rule. `krate` is the index of the crate that `$crate` refers to.
pub fn parse(tokens: &TokenStream, side: Side, krate: u32, files: &Files) -> Vec<RuleTree> {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let mut rest = tokens.as_slice();
    let mut trees = Vec::new();
    while let Some(first) = rest.first() {
        if side == Side::Matcher && starts_doc_comment(first) {
            let length = 2 + usize::from(is_punct(rest.get(1), '!'));
            rest = rest.get(length..).unwrap_or_default();
            continue;
        }
        let dollar = is_punct(Some(first), '$');
        let tree = if dollar && let Some(group) = as_group(rest.get(1), Delimiter::Parenthesis) {
            rest = &rest[2..];
            let mut separator = take_token(&mut rest);
            let kleene_op = match kleene_op(&separator) {
                Some(kleene_op) => {
                    separator.clear();
                    kleene_op
                }
                None => kleene_op(&take_token(&mut rest)).unwrap_or(KleeneOp::ZeroOrMore),
            };
            RuleTree::Sequence {
                body: parse(&group.stream(), side, krate, files),
                separator,
                kleene_op,
            }
        } else if dollar && let Some(TokenTree::Ident(name)) = rest.get(1) {
            let (tree, length) = match rest.get(3) {
                _ if name_of(name) == "crate" => (
                    RuleTree::Token(vec![crate_root(krate, name.span()).into()]),
                    2,
                ),
                Some(TokenTree::Ident(kind))
                    if side == Side::Matcher && is_punct(rest.get(2), ':') =>
                {
                    let span = kind.span();
                    let specifier = Specifier {
                        name: name_of(kind),
                        edition: files.is_from_expansion(span).then(|| files.edition(span)),
                    };
                    (RuleTree::MetaVarDecl(split(name), specifier), 4)
                }
                _ => (RuleTree::MetaVar(split(name), rest[..2].to_vec()), 2),
            };
            rest = &rest[length..];
            tree
        } else if let TokenTree::Group(group) = first {
            rest = &rest[1..];
            RuleTree::Group(
                group.delimiter(),
                parse(&group.stream(), side, krate, files),
            )
        } else {
            RuleTree::Token(take_token(&mut rest))
        };
        trees.push(tree);
    }
    trees
}
