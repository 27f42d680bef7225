//! Splits IR text into words, strings and punctuation.

use std::fmt;

use crate::ir::text::names::Named;

/// Why some text is not IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// From 1.
    pub line: u32,
    /// What was expected there.
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(super) type Parsed<T> = Result<T, ParseError>;

const PUNCTUATION: &str = "(){}[],=:";

/// A cursor over tokens, each with its line.
pub(super) struct Tokens<'a> {
    tokens: Vec<(&'a str, u32)>,
    pub position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        let mut tokens = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let mut rest = line.trim_start();
            while !rest.is_empty() && !rest.starts_with(';') {
                let (token, after) = rest.split_at(token_length(rest));
                tokens.push((token, number));
                rest = after.trim_start();
            }
        }
        Tokens {
            tokens,
            position: 0,
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    pub fn line(&self) -> u32 {
        let token = self.tokens.get(self.position).or(self.tokens.last());
        token.map_or(1, |token| token.1)
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.position += 1;
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.position += usize::from(found);
        found
    }

    pub fn error<T>(&self, message: String) -> Parsed<T> {
        Err(ParseError {
            line: self.line(),
            message,
        })
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        match read(self.peek()) {
            Some(value) => {
                self.position += 1;
                Ok(value)
            }
            None => self.error(format!("expected {what}, found `{}`", self.peek())),
        }
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        self.take(&format!("`{token}`"), |found| {
            (found == token).then_some(())
        })
    }

    pub fn number(&mut self) -> Parsed<u64> {
        self.take("a number", |token| token.parse().ok())
    }

    /// The number after `keyword`.
    pub fn field(&mut self, keyword: &str) -> Parsed<u64> {
        self.expect(keyword)?;
        self.number()
    }

    pub fn named<T: Named>(&mut self) -> Parsed<T> {
        self.take(&format!("a word such as `{}`", T::NAMES[0].0), T::named)
    }

    pub fn string(&mut self) -> Parsed<String> {
        self.take("a string", unquote)
    }

    /// Whether the list that `close` ends has another item.
    pub fn more(&mut self, close: &str) -> bool {
        self.eat(",");
        !self.eat(close)
    }
}

fn token_length(text: &str) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    for (at, c) in text.char_indices() {
        if quoted {
            quoted = escaped || c != '"';
            escaped = !escaped && c == '\\';
        } else if c == '"' {
            quoted = true;
        } else if c.is_whitespace() || c == ';' || PUNCTUATION.contains(c) {
            return at.max(1);
        }
    }
    text.len()
}

pub(super) fn unquote(token: &str) -> Option<String> {
    let mut chars = token.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => chars.next().map(|c| if c == 'n' { '\n' } else { c })?,
            c => c,
        });
    }
    Some(text)
}
