//! Corrects the output of macros that read a part of their input as a string.
//!
//! The server prints `[u8 ; 4]` where rustc prints `[u8; 4]`. A [`TokenRun`] is a sequence of
//! tokens, here `u8; 4`, that the two print differently. There are two signs that its text matters
//! to a macro:
//!
//! - The library's read-only data contains rustc's text, so the macro may compare a type with it.
//!   The run is then passed as a single identifier, whose name the server prints unchanged. If
//!   passing the server's text in that way leaves the output as it was, the macro reads only the
//!   text, and it is given rustc's text instead. rustc keeps the source's spacing unless the macro
//!   takes the tokens apart, which we cannot observe. So the macro is refused if those two spacings
//!   differ.
//! - A literal in the output contains the server's `u8 ;`. The macro may have added that space
//!   itself, so it runs again with `u8` in invisible brackets, after which the server prints no
//!   space. If the space disappears, it was the server's, and the literal gets rustc's spacing.

use kernel_core::{Brackets, Invocation, Token, TokenKind};

use super::text::{server_text, unspaced};
use crate::build::search::contains;

type Output = Result<Vec<Token>, String>;

struct TokenRun<'a> {
    tokens: &'a [Token],
    by_server: String,
    by_rustc: String,
}

fn is_punct(token: &Token, any_of: &[u8]) -> bool {
    matches!(token.kind, TokenKind::Punct(c, false) if any_of.contains(&c))
}

/// Whether the server puts a space after a token.
fn server_spaces(token: &Token) -> bool {
    !matches!(token.kind, TokenKind::Punct(_, true) | TokenKind::Group(..))
}

/// Whether rustc puts a space between two tokens that a macro has made.
fn is_spaced(previous: &Token, next: &Token) -> bool {
    previous.kind.has_space_before(&next.kind)
}

/// The text that rustc prints for `tokens`. It is `None` if they have braces, in which rustc may
/// break lines, or `..`, which is not spaced as `.` is.
fn rustc_text(tokens: &[Token]) -> Option<String> {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && is_spaced(&tokens[at - 1], token) {
            text.push(' ');
        }
        text += &match &token.kind {
            TokenKind::Group(Brackets::Curly, _) | TokenKind::Punct(b'.', true) => return None,
            TokenKind::Group(brackets, inside) => brackets.symbols().join(&rustc_text(inside)?),
            _ => server_text(std::slice::from_ref(token)),
        };
    }
    Some(text)
}

/// Adds the token runs in `tokens` that the server and rustc print differently. Each comes before
/// those nested in it.
fn find_token_runs<'a>(tokens: &'a [Token], token_runs: &mut Vec<TokenRun<'a>>) {
    let belong_together = |previous: &Token, next: &Token| {
        is_spaced(previous, next) != server_spaces(previous)
            || is_punct(previous, b",;")
            || is_punct(next, b",;.")
    };
    for tokens in tokens.chunk_by(belong_together) {
        if tokens.len() > 1
            && let Some(by_rustc) = rustc_text(tokens)
            && let by_server = server_text(tokens)
            && by_server != by_rustc
        {
            token_runs.push(TokenRun {
                tokens,
                by_server,
                by_rustc,
            });
        }
        for token in tokens {
            if let TokenKind::Group(_, inside) = &token.kind {
                find_token_runs(inside, token_runs);
            }
        }
    }
}

/// Replaces each occurrence of the first half of a pair by its second half.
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

/// Expands the macro with each of `token_runs` passed as a single identifier with this text, and
/// restores them in the output.
fn with_texts(
    invocation: &Invocation,
    token_runs: &[&TokenRun],
    text: fn(&TokenRun) -> String,
    expand: &mut impl FnMut(&Invocation) -> Output,
) -> Output {
    let words = Vec::from_iter(token_runs.iter().map(|token_run| {
        let kind = TokenKind::Ident(text(token_run));
        [Token {
            kind,
            ..token_run.tokens[0]
        }]
    }));
    let pairs = token_runs.iter().zip(&words);
    let mut pairs = Vec::from_iter(pairs.map(|(token_run, word)| [token_run.tokens, word]));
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

/// A place between two tokens where only one of the server and rustc prints a space.
struct Gap {
    /// The two tokens as the server prints them, and as rustc does.
    by_server: String,
    by_rustc: String,
}

/// Adds the gaps in `tokens`. Returns the tokens in a form that the server prints without its extra
/// spaces.
fn find_gaps(tokens: &[Token], gaps: &mut Vec<Gap>) -> Vec<Token> {
    let edge = |token: &Token, side: usize| match token.kind {
        TokenKind::Group(brackets @ (Brackets::Round | Brackets::Square), _) => {
            Some(brackets.symbols()[side].to_owned())
        }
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
            let [mut by_server, mut by_rustc] = [" ", ""].map(|gap| format!("{left}{gap}{right}"));
            match server_spaces(token) {
                true => closed = unspaced(closed),
                false => std::mem::swap(&mut by_server, &mut by_rustc),
            }
            gaps.push(Gap {
                by_server,
                by_rustc,
            });
        }
        closed
    });
    closed.collect()
}

/// Gives rustc's spacing to each literal in which the macro is shown to have printed a part of its
/// input.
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
            .filter(|gap| contains(literal.as_bytes(), &gap.by_server))
            .partition(|gap| gap.by_server.len() > gap.by_rustc.len());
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
                probed.matches(&gap.by_rustc).count() > literal.matches(&gap.by_rustc).count()
            })
        };
        let printed = Vec::from_iter(spaced.into_iter().filter(has_closed));
        if !printed.is_empty() {
            for gap in printed.into_iter().chain(joined) {
                *literal = literal.replace(&gap.by_server, &gap.by_rustc);
            }
        }
    });
}

/// The output that rustc gets from an invocation for which the server returned `plain`.
pub fn corrected(
    invocation: &Invocation,
    plain: Output,
    constants: &[u8],
    mut expand: impl FnMut(&Invocation) -> Output,
) -> Output {
    let mut token_runs = Vec::new();
    for tokens in [&invocation.input].into_iter().chain(&invocation.arguments) {
        find_token_runs(tokens, &mut token_runs);
    }
    let is_in_source = |text: &str| invocation.texts.iter().any(|source| source.contains(text));
    let refusal = |token_run: &TokenRun| {
        format!(
            "it reads `{}` as text, which rustc may space otherwise unless it is written just so",
            token_run.by_rustc
        )
    };
    let mut run =
        |token_runs: &[&TokenRun], text| with_texts(invocation, token_runs, text, &mut expand);
    let [by_server, by_rustc]: [fn(&TokenRun) -> String; 2] = [
        |token_run| token_run.by_server.clone(),
        |token_run| token_run.by_rustc.clone(),
    ];

    let mut as_text = Vec::new();
    for token_run in token_runs
        .iter()
        .filter(|token_run| contains(constants, &token_run.by_rustc))
    {
        let [old, new] = [by_server, by_rustc].map(|text| run(&[token_run], text));
        let shown = |output: &Output| {
            format!("{output:?}").replace(&token_run.by_server, &token_run.by_rustc)
        };
        if shown(&old) == shown(&new) {
            continue;
        } else if old != plain || !is_in_source(&token_run.by_rustc) {
            return Err(refusal(token_run));
        }
        as_text.push(token_run);
    }
    let mut output = match as_text.is_empty() {
        true => plain?,
        false => run(&as_text, by_rustc)?,
    };
    correct_literals(invocation, &mut output, expand);
    Ok(output)
}
