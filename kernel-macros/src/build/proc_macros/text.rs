//! Macros that read their input as a string.
//!
//! The server spaces tokens otherwise than rustc, so `input.to_string().replace("self.0", ..)` would
//! miss there. But it prints a literal as it is. If a macro gives the same for one literal that holds the
//! server's text as for the tokens, then it reads only that text, and can be handed rustc's in the same way.

use kernel_core::{Brackets, Invocation, Token, TokenKind, TokenSpan};

/// What the server's `to_string` gives.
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
                let [open, close] = match brackets {
                    Brackets::Invisible => ["", ""],
                    Brackets::Round => ["(", ")"],
                    Brackets::Curly => ["{", "}"],
                    Brackets::Square => ["[", "]"],
                };
                text.extend([open, &server_text(inside), close]);
                gap = "";
            }
        }
    }
    text
}

/// A token in invisible brackets, after which the server prints no space.
pub fn unspaced(token: Token) -> Token {
    Token {
        span: token.span,
        kind: TokenKind::Group(Brackets::Invisible, vec![token]),
    }
}

/// The invocation with no space between its outermost tokens, if the server prints any there. A macro
/// that gives the same for this prints those tokens one by one, and spaces them itself.
pub fn without_spaces(invocation: &Invocation) -> Option<Invocation> {
    let texts = |it: &Invocation| {
        (
            server_text(&it.input),
            it.arguments.as_deref().map(server_text),
        )
    };
    let closed = invocation.map_tokens(|tokens| tokens.iter().cloned().map(unspaced).collect());
    (texts(&closed) != texts(invocation)).then_some(closed)
}

/// The invocation with its tokens as the server's text and as rustc's, if those differ.
pub fn as_texts(invocation: &Invocation) -> Option<[Invocation; 2]> {
    let arguments = invocation.arguments.as_deref().unwrap_or_default();
    let servers = [server_text(&invocation.input), server_text(arguments)];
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
    (servers != invocation.texts).then(|| [with(&servers), with(&invocation.texts)])
}

/// Whether an output has a span from the input, which it cannot have got through a string.
pub fn has_input_span(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| {
        token.span.position > TokenSpan::MIXED_SITE.position
            || matches!(&token.kind, TokenKind::Group(_, inside) if has_input_span(inside))
    })
}
