//! Stepping through tokens, and the literals that every part of the grammar shares.

use super::Literal;
use super::lexer::{Token, tokens};
use crate::error::{Error, Result};

pub struct Cursor<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Ok(Cursor {
            tokens: tokens(text)?,
            at: 0,
        })
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.at].0
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.tokens
            .get(self.at + 1)
            .map_or(Token::End, |&(token, _)| token)
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.at].1
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_mark(&mut self, mark: char) -> bool {
        self.eat(Token::Mark(mark))
    }

    pub fn mark(&mut self, mark: char) -> Result<()> {
        if self.eat_mark(mark) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{mark}`")))
        }
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.peek() {
            Token::Name(word) | Token::Number(word) => format!("`{word}`"),
            Token::Dotted(word) => format!("`.{word}`"),
            Token::Mark(mark) => format!("`{}`", mark.escape_default()),
            Token::Text(_) => "a string".into(),
            Token::End => "the end of the text".into(),
        };
        Error::ptx(self.line(), format!("expected {what}, found {found}"))
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.peek() else {
            return Err(self.expected("a name"));
        };
        self.advance();
        Ok(name)
    }

    pub fn eat_dotted(&mut self) -> Option<&'a str> {
        let Token::Dotted(word) = self.peek() else {
            return None;
        };
        self.advance();
        Some(word)
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_mark(close) {
            if !items.is_empty() && !self.eat_mark(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes over everything up to and including `mark`.
    pub fn skip_past(&mut self, mark: char) -> Result<()> {
        while self.peek() != Token::Mark(mark) && self.peek() != Token::End {
            self.advance();
        }
        self.mark(mark)
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat_mark('-');
        let literal = match self.peek() {
            Token::Number(text) => number(text),
            _ => None,
        };
        let literal = literal.ok_or_else(|| self.expected("a number"))?;
        self.advance();
        Ok(match literal {
            _ if !negative => literal,
            Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
            Literal::Single(bits) => Literal::Single(bits ^ 1 << 31),
            Literal::Double(bits) => Literal::Double(bits ^ 1 << 63),
        })
    }

    pub fn integer(&mut self) -> Result<u64> {
        let line = self.line();
        match self.literal()? {
            Literal::Integer(value) => Ok(value),
            _ => Err(Error::ptx(line, "expected an integer")),
        }
    }

    pub fn count(&mut self) -> Result<u32> {
        let line = self.line();
        u32::try_from(self.integer()?).map_err(|_| Error::ptx(line, "this number is out of range"))
    }

    /// The sum of any `+4` and `-4` that follow a name.
    pub fn displacement(&mut self) -> Result<u64> {
        let mut sum = 0u64;
        while self.eat_mark('+') || self.peek() == Token::Mark('-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }
}

fn number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let digits = digits.strip_suffix('U').unwrap_or(digits);
        u64::from_str_radix(digits, radix)
            .ok()
            .map(Literal::Integer)
    };
    match text.split_at(text.len().min(2)) {
        ("0x" | "0X", digits) => integer(digits, 16),
        ("0b" | "0B", digits) => integer(digits, 2),
        ("0f" | "0F", digits) if digits.len() == 8 => {
            u32::from_str_radix(digits, 16).ok().map(Literal::Single)
        }
        ("0d" | "0D", digits) if digits.len() == 16 => {
            u64::from_str_radix(digits, 16).ok().map(Literal::Double)
        }
        _ if text.contains(['.', 'e', 'E']) => text
            .parse()
            .ok()
            .map(|value: f64| Literal::Double(value.to_bits())),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
