//! Tells from a file's tokens whether a position is inside an impl or a trait.
//!
//! rustc does not tell an attribute macro where its item is, and `#[kernel]` needs this to explain
//! that a method cannot be a kernel.

use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};

use super::tokens::is_punct;

/// Whether `place` is directly inside an impl or a trait. The brackets of macro calls are looked
/// through.
pub fn is_among_members(file: TokenStream, place: LineColumn) -> bool {
    let (mut tokens, mut is_member) = (Vec::from_iter(file), false);
    loop {
        let around = tokens
            .iter()
            .enumerate()
            .find_map(|(at, token)| match token {
                TokenTree::Group(group)
                    if (group.span().start()..group.span().end()).contains(&place) =>
                {
                    Some((&tokens[..at], group))
                }
                _ => None,
            });
        let Some((before, group)) = around else {
            return is_member;
        };
        if !is_punct(before.last(), '!') {
            let ends_item = |token: &TokenTree| match token {
                TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
                _ => is_punct(Some(token), ';'),
            };
            let header = before.rsplit(ends_item).next().unwrap_or_default();
            let mut words = header.iter().map(ToString::to_string);
            let keyword = words.find(|word| ["fn", "impl", "trait"].contains(&word.as_str()));
            is_member = keyword.is_some_and(|keyword| keyword != "fn");
        }
        tokens = Vec::from_iter(group.stream());
    }
}
