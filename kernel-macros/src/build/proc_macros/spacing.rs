//! Macros that read a part of their input as a string.
//!
//! The server prints `[u8 ; 4]` where rustc prints `[u8; 4]`. Call such a run of tokens, here `u8; 4`, a
//! phrase. There are two signs that its text matters, and each is acted on:
//!
//! - The library holds that text, and may compare a type with it. Then the phrase is passed as one
//!   identifier, whose name the server prints as it is. If the server's text in that form leaves the
//!   output as it was, the macro reads only the text, and is given rustc's.
//! - A literal in the output holds the server's text. It is replaced by rustc's.
//!
//! rustc keeps the source's spacing unless the macro takes the tokens apart, which we cannot see. So
//! where those two spacings differ and the text matters, the macro is refused.

use kernel_core::{Brackets, Invocation, Token, TokenKind};

use super::text::server_text;
use crate::build::shared_library::contains;

type Output = Result<Vec<Token>, String>;

struct Phrase<'a> {
    tokens: &'a [Token],
    servers: String,
    rustcs: String,
}

fn is_punct(token: &Token, any_of: &[u8]) -> bool {
    matches!(token.kind, TokenKind::Punct(c, false) if any_of.contains(&c))
}

fn is_joint(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Punct(_, true))
}

/// Whether rustc puts a space between two tokens that a macro has made.
fn is_spaced(previous: &Token, next: &Token) -> bool {
    use TokenKind::*;
    match (&previous.kind, &next.kind) {
        (Punct(..), Punct(..)) => !is_joint(previous),
        (Punct(b'#', _), Group(Brackets::Square, _)) | (Punct(b'.', _) | Punct(_, true), _) => {
            false
        }
        (Ident(word), Group(Brackets::Round, _)) => {
            !matches!(&**word, "Self" | "fn" | "pub") && syn::parse_str::<syn::Ident>(word).is_err()
        }
        _ => !is_punct(next, b",;."),
    }
}

/// `None` with braces, in which rustc may break lines, and with `..`, which is not spaced as `.` is.
fn rustc_text(tokens: &[Token]) -> Option<String> {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && is_spaced(&tokens[at - 1], token) {
            text.push(' ');
        }
        text += &match &token.kind {
            TokenKind::Group(Brackets::Curly, _) | TokenKind::Punct(b'.', true) => return None,
            TokenKind::Group(Brackets::Round, inside) => format!("({})", rustc_text(inside)?),
            TokenKind::Group(Brackets::Square, inside) => format!("[{}]", rustc_text(inside)?),
            TokenKind::Group(Brackets::Invisible, inside) => rustc_text(inside)?,
            _ => server_text(std::slice::from_ref(token)),
        };
    }
    Some(text)
}

/// Adds the phrases in `tokens`, each before those inside it.
fn find_phrases<'a>(tokens: &'a [Token], phrases: &mut Vec<Phrase<'a>>) {
    let belong_together = |previous: &Token, next: &Token| {
        let server_spaces = !is_joint(previous) && !matches!(previous.kind, TokenKind::Group(..));
        is_spaced(previous, next) != server_spaces
            || is_punct(previous, b",;")
            || is_punct(next, b",;.")
    };
    for tokens in tokens.chunk_by(belong_together) {
        if tokens.len() > 1
            && let Some(rustcs) = rustc_text(tokens)
            && let servers = server_text(tokens)
            && servers != rustcs
        {
            phrases.push(Phrase {
                tokens,
                servers,
                rustcs,
            });
        }
        for token in tokens {
            if let TokenKind::Group(_, inside) = &token.kind {
                find_phrases(inside, phrases);
            }
        }
    }
}

/// `tokens`, with each run that is the first of a pair replaced by the second.
fn replaced(mut tokens: &[Token], pairs: &[[&[Token]; 2]]) -> Vec<Token> {
    let mut result = Vec::new();
    while let Some(first) = tokens.first() {
        if let Some([old, new]) = pairs.iter().find(|[old, _]| tokens.starts_with(old)) {
            result.extend_from_slice(new);
            tokens = &tokens[old.len()..];
            continue;
        }
        let kind = match &first.kind {
            TokenKind::Group(brackets, inside) => {
                TokenKind::Group(*brackets, replaced(inside, pairs))
            }
            kind => kind.clone(),
        };
        result.push(Token { kind, ..*first });
        tokens = &tokens[1..];
    }
    result
}

/// The output when each of `phrases` is passed as one identifier with this text.
fn with_texts(
    invocation: &Invocation,
    phrases: &[&Phrase],
    text: fn(&Phrase) -> String,
    expand: &mut impl FnMut(&Invocation) -> Output,
) -> Output {
    let words = Vec::from_iter(phrases.iter().map(|phrase| {
        let kind = TokenKind::Ident(text(phrase));
        [Token {
            kind,
            ..phrase.tokens[0]
        }]
    }));
    let pairs = phrases.iter().zip(&words);
    let mut pairs = Vec::from_iter(pairs.map(|(phrase, word)| [phrase.tokens, word]));
    let output = expand(&Invocation {
        input: replaced(&invocation.input, &pairs),
        arguments: (invocation.arguments.as_ref()).map(|tokens| replaced(tokens, &pairs)),
        ..invocation.clone()
    })?;
    pairs.iter_mut().for_each(|pair| pair.reverse());
    Ok(replaced(&output, &pairs))
}

/// Calls `visit` on the text of each literal.
fn each_literal(tokens: &mut [Token], visit: &mut impl FnMut(&mut String)) {
    for token in tokens {
        match &mut token.kind {
            TokenKind::Literal(text) => visit(text),
            TokenKind::Group(_, inside) => each_literal(inside, visit),
            _ => {}
        }
    }
}

/// What rustc gets from an invocation for which the server gives `plain`.
pub fn corrected(
    invocation: &Invocation,
    plain: Output,
    constants: &[u8],
    mut expand: impl FnMut(&Invocation) -> Output,
) -> Output {
    let mut phrases = Vec::new();
    find_phrases(&invocation.input, &mut phrases);
    find_phrases(
        invocation.arguments.as_deref().unwrap_or_default(),
        &mut phrases,
    );
    let is_in_source = |text: &str| invocation.texts.iter().any(|source| source.contains(text));
    let refusal = |phrase: &Phrase| {
        format!(
            "it reads `{}` as text, which rustc may space otherwise unless it is written just so",
            phrase.rustcs
        )
    };
    let mut run = |phrases: &[&Phrase], text| with_texts(invocation, phrases, text, &mut expand);
    let [servers, rustcs]: [fn(&Phrase) -> String; 2] = [
        |phrase| phrase.servers.clone(),
        |phrase| phrase.rustcs.clone(),
    ];

    let mut as_text = Vec::new();
    for phrase in phrases
        .iter()
        .filter(|phrase| contains(constants, &phrase.rustcs))
    {
        let [old, new] = [servers, rustcs].map(|text| run(&[phrase], text));
        let shown =
            |output: &Output| format!("{output:?}").replace(&phrase.servers, &phrase.rustcs);
        if shown(&old) == shown(&new) {
            continue;
        } else if old != plain || !is_in_source(&phrase.rustcs) {
            return Err(refusal(phrase));
        }
        as_text.push(phrase);
    }
    let mut output = match as_text.is_empty() {
        true => plain?,
        false => run(&as_text, rustcs)?,
    };
    let mut doubtful = None;
    each_literal(&mut output, &mut |literal| {
        for phrase in &phrases {
            if contains(literal.as_bytes(), &phrase.servers) && !is_in_source(literal) {
                *literal = literal.replace(&phrase.servers, &phrase.rustcs);
                doubtful = doubtful.or(Some(phrase).filter(|it| !is_in_source(&it.rustcs)));
            }
        }
    });
    doubtful.map(refusal).map_or(Ok(output), Err)
}
