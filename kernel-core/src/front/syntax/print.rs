//! Tokens as text, the way `stringify!` and `assert!` show them.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::fragment::Fragment;
use super::hygiene::{is_keyword, name_of, unmarked};
use super::tokens::{as_group, is_punct};

/// The tokens on one line, with a space wherever the source has any.
pub fn source_text(tokens: TokenStream) -> String {
    let mut text = String::new();
    let mut previous: Option<TokenTree> = None;
    for token in tokens {
        if previous.is_some_and(|previous| is_spaced(&previous, &token)) {
            text.push(' ');
        }
        match &token {
            TokenTree::Group(group) => {
                let fragment = Fragment::read(&token).map(|fragment| fragment.tokens);
                let inner = source_text(fragment.map_or(group.stream(), TokenStream::from_iter));
                text.push_str(&match group.delimiter() {
                    Delimiter::Parenthesis => format!("({inner})"),
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace if inner.is_empty() => "{}".to_owned(),
                    Delimiter::Brace => format!("{{ {inner} }}"),
                    Delimiter::None => inner,
                });
            }
            token => text.push_str(&unmarked(&token.to_string())),
        }
        previous = Some(token);
    }
    text
}

fn is_spaced(previous: &TokenTree, next: &TokenTree) -> bool {
    let touches = |a: Span, b: Span| a.end() == b.start();
    let is_joint =
        matches!(previous, TokenTree::Punct(p) if p.spacing() == proc_macro2::Spacing::Joint);
    let is_applied = match previous {
        TokenTree::Ident(word) => {
            let word = name_of(word).as_str();
            let is_name = !is_keyword(word) || matches!(word, "Self" | "fn" | "pub");
            is_name && as_group(Some(next), Delimiter::Parenthesis).is_some()
        }
        _ => is_punct(Some(previous), '#') && as_group(Some(next), Delimiter::Bracket).is_some(),
    };
    let hugs = ['.', ',', ';'].into_iter().any(|c| is_punct(Some(next), c))
        || is_punct(Some(previous), '.');
    !(is_joint || is_applied || hugs || touches(previous.span(), next.span()))
}
