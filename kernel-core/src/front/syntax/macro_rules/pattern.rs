//! The two sides of a macro rule, parsed.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::Edition;
use crate::front::intern::Name;
use crate::front::syntax::files::Files;
use crate::front::syntax::fragment::FragmentKind;
use crate::front::syntax::hygiene::{Mark, crate_root, name_of, split};
use crate::front::syntax::tokens::{as_group, detach_last, is_punct};

/// Punctuation that rustc reads as one token.
const OPERATORS: &[&str] = &[
    "!=", "%=", "&&", "&=", "*=", "+=", "-=", "->", "..", "...", "..=", "/=", "::", "<-", "<<",
    "<<=", "<=", "==", "=>", ">=", ">>", ">>=", "^=", "|=", "||",
];

/// A metavariable's name. It is hygienic, which matters to macros that define macros.
pub type Variable = (Name, Mark);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Matcher,
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repetition {
    Any,
    AtLeastOne,
    AtMostOne,
}

/// The `kind` in `$name:kind`.
#[derive(Clone, Copy)]
pub struct Specifier {
    name: Name,
    /// The edition of the macro that wrote it, if one did.
    edition: Option<Edition>,
}

impl Specifier {
    /// What it means in a macro whose edition is `own`.
    pub fn kind(self, own: Edition) -> Option<FragmentKind> {
        FragmentKind::named(self.name.as_str(), self.edition.unwrap_or(own))
    }
}

pub enum Piece {
    /// One token as rustc counts them: `=>` or `'a` is one.
    Token(Vec<TokenTree>),
    Group(Delimiter, Vec<Piece>),
    /// `$name:kind`, in a matcher.
    Fragment(Variable, Specifier),
    /// `$name`, in a template, with those two tokens.
    Substitute(Variable, Vec<TokenTree>),
    Repeat {
        body: Vec<Piece>,
        separator: Vec<TokenTree>,
        repetition: Repetition,
    },
}

impl Piece {
    /// Calls `visit` with each metavariable in `pieces`.
    pub fn variables(pieces: &[Piece], visit: &mut impl FnMut(Variable)) {
        for piece in pieces {
            match piece {
                Piece::Token(_) => {}
                Piece::Group(_, body) | Piece::Repeat { body, .. } => Piece::variables(body, visit),
                Piece::Fragment(variable, _) | Piece::Substitute(variable, _) => visit(*variable),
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

fn repetition(token: &[TokenTree]) -> Option<Repetition> {
    let [TokenTree::Punct(punct)] = token else {
        return None;
    };
    match punct.as_char() {
        '*' => Some(Repetition::Any),
        '+' => Some(Repetition::AtLeastOne),
        '?' => Some(Repetition::AtMostOne),
        _ => None,
    }
}

/// Whether `token` is the `#` that the lexer makes of a documentation comment.
fn starts_doc_comment(token: &TokenTree) -> bool {
    is_punct(Some(token), '#')
        && token
            .span()
            .source_text()
            .is_some_and(|text| text.starts_with('/'))
}

/// Parses one side of a rule of the crate with the index `krate`.
pub fn parse(tokens: &TokenStream, side: Side, krate: u32, files: &Files) -> Vec<Piece> {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let mut rest = tokens.as_slice();
    let mut pieces = Vec::new();
    while let Some(first) = rest.first() {
        if side == Side::Matcher && starts_doc_comment(first) {
            let length = 2 + usize::from(is_punct(rest.get(1), '!'));
            rest = rest.get(length..).unwrap_or_default();
            continue;
        }
        let dollar = is_punct(Some(first), '$');
        let piece = if dollar && let Some(group) = as_group(rest.get(1), Delimiter::Parenthesis) {
            rest = &rest[2..];
            let mut separator = take_token(&mut rest);
            let repetition = match repetition(&separator) {
                Some(repetition) => {
                    separator.clear();
                    repetition
                }
                None => repetition(&take_token(&mut rest)).unwrap_or(Repetition::Any),
            };
            Piece::Repeat {
                body: parse(&group.stream(), side, krate, files),
                separator,
                repetition,
            }
        } else if dollar && let Some(TokenTree::Ident(name)) = rest.get(1) {
            let (piece, length) = match rest.get(3) {
                _ if name_of(name) == "crate" => {
                    (Piece::Token(vec![crate_root(krate, name.span()).into()]), 2)
                }
                Some(TokenTree::Ident(kind))
                    if side == Side::Matcher && is_punct(rest.get(2), ':') =>
                {
                    let span = kind.span();
                    let specifier = Specifier {
                        name: name_of(kind),
                        edition: files.is_from_expansion(span).then(|| files.edition(span)),
                    };
                    (Piece::Fragment(split(name), specifier), 4)
                }
                _ => (Piece::Substitute(split(name), rest[..2].to_vec()), 2),
            };
            rest = &rest[length..];
            piece
        } else if let TokenTree::Group(group) = first {
            rest = &rest[1..];
            Piece::Group(
                group.delimiter(),
                parse(&group.stream(), side, krate, files),
            )
        } else {
            Piece::Token(take_token(&mut rest))
        };
        pieces.push(piece);
    }
    pieces
}
