//! Corrects the output of macros that read their whole input as a string.
//!
//! The server spaces tokens differently from rustc, so `input.to_string().replace("self.0", ..)`
//! would find no match there. But the server prints a literal unchanged. So the macro is run again
//! on a single literal that holds the server's text. If its output is the same, it reads only that
//! text, and can be given rustc's text in the same way.

use kernel_core::{Brackets, Invocation, Token, TokenKind, TokenSpan};

/// The text that the server's `to_string` returns for `tokens`.
pub fn server_text(tokens: &[Token]) -> String {
    let (mut text, mut gap) = (String::new(), "");
    for token in tokens {
        text += std::mem::replace(&mut gap, " ");
        match &token.kind {
            TokenKind::Ident(word) | TokenKind::Literal(word) => text += word,
            &TokenKind::Punct(c, is_joint) => {
                text.push(c.into());
                gap = if is_joint { "" } else { " " };
            }
            TokenKind::Group(brackets, inside) => {
                let [open, close] = brackets.symbols();
                text.extend([open, &server_text(inside), close]);
                gap = "";
            }
        }
    }
    text
}

/// The server's text for the input and for the arguments.
fn server_texts(invocation: &Invocation) -> [String; 2] {
    let arguments = invocation.arguments.as_deref().unwrap_or_default();
    [server_text(&invocation.input), server_text(arguments)]
}

/// Wraps a token in invisible brackets, after which the server prints no space.
pub fn unspaced(token: Token) -> Token {
    Token {
        span: token.span,
        kind: TokenKind::Group(Brackets::Invisible, vec![token]),
    }
}

/// A version of the invocation that the server prints with no space between its outermost tokens,
/// if that differs. A macro whose output is the same for this version prints the tokens one by one,
/// and spaces them itself.
pub fn without_spaces(invocation: &Invocation) -> Option<Invocation> {
    let closed = invocation.map_tokens(|tokens| tokens.iter().cloned().map(unspaced).collect());
    (server_texts(&closed) != server_texts(invocation)).then_some(closed)
}

/// Two versions of the invocation in which the input is one literal: the server's text, and
/// rustc's. Returns `None` if those are equal.
pub fn as_texts(invocation: &Invocation) -> Option<[Invocation; 2]> {
    let by_server = server_texts(invocation);
    let literal = |text: &String| {
        let (kind, span) = (TokenKind::Literal(text.clone()), TokenSpan::CALL_SITE);
        Vec::from_iter((!text.is_empty()).then_some(Token { kind, span }))
    };
    let with = |texts: &[String; 2]| Invocation {
        name: invocation.name.clone(),
        input: literal(&texts[0]),
        arguments: invocation.arguments.as_ref().map(|_| literal(&texts[1])),
        texts: texts.clone(),
    };
    (by_server != invocation.texts).then(|| [with(&by_server), with(&invocation.texts)])
}

/// Whether an output has a span from the input. A macro that only reparses a string cannot produce
/// one.
pub fn has_input_span(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| {
        token.span.position > TokenSpan::MIXED_SITE.position
            || matches!(&token.kind, TokenKind::Group(_, inside) if has_input_span(inside))
    })
}
