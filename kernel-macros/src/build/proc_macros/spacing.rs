//! Macros that read a part of their input as a string.
//!
//! The server prints `[u8 ; 4]` where rustc prints `[u8; 4]`. Call such a run of tokens, here `u8; 4`, a
//! phrase. There are two signs that its text matters, and each is acted on:
//!
//! - The library holds that text, and may compare a type with it. Then the phrase is passed as one
//!   identifier, whose name the server prints as it is. If the server's text in that form leaves the
//!   output as it was, the macro reads only the text, and is given rustc's.
//!   rustc keeps the source's spacing unless the macro takes the tokens apart, which we cannot see. So
//!   where those two spacings differ, the macro is refused.
//! - A literal in the output holds the server's `u8 ;`. The macro may have put that space there itself,
//!   so it runs again with `u8` in invisible brackets, after which the server prints none. If the space
//!   then goes, the server had printed it, and the literal gets rustc's spacing.

use kernel_core::{Brackets, Invocation, Token, TokenKind};

use super::text::{server_text, unspaced};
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

/// Whether the server puts a space after a token.
fn server_spaces(token: &Token) -> bool {
    !is_joint(token) && !matches!(token.kind, TokenKind::Group(..))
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
        is_spaced(previous, next) != server_spaces(previous)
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
    let output = expand(&invocation.map_tokens(|tokens| replaced(tokens, &pairs)))?;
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

/// A place between two tokens where the server and rustc space otherwise.
struct Gap {
    /// The text on both sides of it, as each prints that.
    servers: String,
    rustcs: String,
}

/// Adds the gaps in `tokens`, and gives the tokens with no space at those where only the server puts one.
fn find_gaps(tokens: &[Token], gaps: &mut Vec<Gap>) -> Vec<Token> {
    let edge = |token: &Token, side: usize| match token.kind {
        TokenKind::Group(Brackets::Round, _) => Some(["(", ")"][side].to_owned()),
        TokenKind::Group(Brackets::Square, _) => Some(["[", "]"][side].to_owned()),
        TokenKind::Group(..) | TokenKind::Punct(b'.', true) => None,
        _ => Some(server_text(std::slice::from_ref(token))),
    };
    let closed = tokens.iter().enumerate().map(|(at, token)| {
        let mut closed = token.clone();
        if let TokenKind::Group(_, inside) = &mut closed.kind {
            *inside = find_gaps(inside, gaps);
        }
        if let Some(next) = tokens.get(at + 1)
            && is_spaced(token, next) != server_spaces(token)
            && let (Some(left), Some(right)) = (edge(token, 1), edge(next, 0))
        {
            let [mut servers, mut rustcs] = [" ", ""].map(|gap| format!("{left}{gap}{right}"));
            match server_spaces(token) {
                true => closed = unspaced(closed),
                false => std::mem::swap(&mut servers, &mut rustcs),
            }
            gaps.push(Gap { servers, rustcs });
        }
        closed
    });
    closed.collect()
}

/// Gives rustc's spacing to the literals in which the macro is seen to have printed a run of its input.
fn correct_literals(
    invocation: &Invocation,
    output: &mut [Token],
    mut expand: impl FnMut(&Invocation) -> Output,
) {
    let mut gaps = Vec::new();
    let closed = invocation.map_tokens(|tokens| find_gaps(tokens, &mut gaps));
    let mut probed = None;
    let mut index = 0;
    each_literal(output, &mut |literal| {
        let (spaced, joined): (Vec<&Gap>, _) = (gaps.iter())
            .filter(|gap| contains(literal.as_bytes(), &gap.servers))
            .partition(|gap| gap.servers.len() > gap.rustcs.len());
        index += 1;
        if spaced.is_empty() {
            return;
        }
        let probed = probed.get_or_insert_with(|| {
            let (mut output, mut literals) = (expand(&closed).unwrap_or_default(), Vec::new());
            each_literal(&mut output, &mut |literal| literals.push(literal.clone()));
            literals
        });
        let has_closed = |gap: &&Gap| {
            probed.get(index - 1).is_some_and(|probed| {
                probed.matches(&gap.rustcs).count() > literal.matches(&gap.rustcs).count()
            })
        };
        let printed = Vec::from_iter(spaced.into_iter().filter(has_closed));
        if !printed.is_empty() {
            for gap in printed.into_iter().chain(joined) {
                *literal = literal.replace(&gap.servers, &gap.rustcs);
            }
        }
    });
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
    correct_literals(invocation, &mut output, expand);
    Ok(output)
}
