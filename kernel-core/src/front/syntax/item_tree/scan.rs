//! A scanner that finds the tokens of a text without allocating them, like a coarse `rustc_lexer`.
//!
//! It runs unoptimised over every byte of a crate, so it indexes bytes and makes as few calls as it
//! can.

use super::TextRange;

/// The kinds of token that the scanner tells apart. It skips all comments, doc comments included.
#[derive(Clone, Copy)]
pub enum Token {
    Word,
    /// A raw identifier. Its range leaves out the `r#`.
    RawWord,
    Literal,
    Open(u8),
    Close(u8),
    Punct(u8),
    End,
    /// Text that the scanner cannot handle, and leaves to the real lexer.
    Invalid,
}

/// A token, and the bytes that it covers.
#[derive(Clone, Copy)]
pub struct Spanned {
    pub token: Token,
    pub start: usize,
    pub end: usize,
    pub line: u32,
}

impl Spanned {
    /// The range from this token to the byte `end`.
    pub fn range_to(self, end: usize) -> TextRange {
        let is_raw = matches!(self.token, Token::RawWord);
        TextRange {
            start: self.start - 2 * usize::from(is_raw),
            end,
            line: self.line,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    bytes: &'a [u8],
    length: usize,
    at: usize,
    line: u32,
}

impl<'a> Scanner<'a> {
    /// Starts at the byte `at` of the first line.
    pub fn new(text: &'a str, at: usize) -> Scanner<'a> {
        Scanner {
            text,
            bytes: text.as_bytes(),
            length: text.len(),
            at,
            line: 1,
        }
    }

    pub fn next(&mut self) -> Spanned {
        let bytes = self.bytes;
        loop {
            let (mut start, line) = (self.at, self.line);
            let token = if start >= self.length {
                Token::End
            } else {
                self.at += 1;
                match bytes[start] {
                    b' ' | b'\t' | b'\r' | 0x0b | 0x0c => continue,
                    b'\n' => {
                        self.line += 1;
                        continue;
                    }
                    b'/' if self.byte(0) == b'/' => {
                        while self.at < self.length && bytes[self.at] != b'\n' {
                            self.at += 1;
                        }
                        continue;
                    }
                    b'/' if self.byte(0) == b'*' => match self.block_comment() {
                        true => continue,
                        false => Token::Invalid,
                    },
                    b'r' if self.byte(0) == b'#' && !matches!(self.byte(1), b'#' | b'"') => {
                        start += 2;
                        self.at = start;
                        self.word(start, Token::RawWord)
                    }
                    b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => self.word(start, Token::Word),
                    b'0'..=b'9' => self.word(start, Token::Literal),
                    b'"' => self.quoted(b'"'),
                    b'\'' => self.character_or_tick(),
                    byte @ (b'(' | b'[' | b'{') => Token::Open(byte),
                    byte @ (b')' | b']' | b'}') => Token::Close(byte),
                    byte => Token::Punct(byte),
                }
            };
            let end = self.at;
            return Spanned {
                token,
                start,
                end,
                line,
            };
        }
    }

    /// The range from the scanner's position to the byte `end`.
    pub fn range_to(&self, end: usize) -> TextRange {
        let (start, line) = (self.at, self.line);
        TextRange { start, end, line }
    }

    /// Whether the next tokens are `#!`.
    pub fn is_at_inner_attribute(mut self) -> bool {
        matches!(self.next().token, Token::Punct(b'#')) && matches!(self.peek(), Token::Punct(b'!'))
    }

    pub fn peek(mut self) -> Token {
        self.next().token
    }

    /// The byte at this distance ahead, or zero past the end.
    fn byte(&self, distance: usize) -> u8 {
        match self.at + distance < self.length {
            true => self.bytes[self.at + distance],
            false => 0,
        }
    }

    fn word(&mut self, start: usize, token: Token) -> Token {
        let (bytes, mut at, mut is_ascii) = (self.bytes, start, true);
        while at < self.length {
            match bytes[at] {
                b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9' => {}
                0x80.. => is_ascii = false,
                _ => break,
            }
            at += 1;
        }
        self.at = at;
        let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
        if !is_ascii && self.text[start..at].contains(is_space) {
            return Token::Invalid;
        }
        if at < self.length
            && matches!(bytes[at], b'"' | b'#')
            && matches!(&bytes[start..at], b"r" | b"br" | b"cr")
        {
            return self.raw_string();
        }
        token
    }

    fn block_comment(&mut self) -> bool {
        let mut depth = 1;
        self.at += 1;
        while depth > 0 && self.at < self.length {
            let step = match self.bytes[self.at] {
                b'/' if self.byte(1) == b'*' => 1,
                b'*' if self.byte(1) == b'/' => -1,
                byte => {
                    self.line += (byte == b'\n') as u32;
                    0
                }
            };
            depth += step;
            self.at += 1 + (step != 0) as usize;
        }
        depth == 0
    }

    fn quoted(&mut self, quote: u8) -> Token {
        let mut is_escaped = false;
        while self.at < self.length {
            let byte = self.bytes[self.at];
            self.at += 1;
            self.line += (byte == b'\n') as u32;
            if byte == quote && !is_escaped {
                return Token::Literal;
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        Token::Invalid
    }

    fn raw_string(&mut self) -> Token {
        let hashes = self.hashes(usize::MAX);
        if self.byte(0) != b'"' {
            return Token::Invalid;
        }
        self.at += 1;
        while self.at < self.length {
            let byte = self.bytes[self.at];
            self.at += 1;
            self.line += (byte == b'\n') as u32;
            if byte == b'"' && self.hashes(hashes) == hashes {
                return Token::Literal;
            }
        }
        Token::Invalid
    }

    /// Skips at most `limit` hash signs, and returns how many it skipped.
    fn hashes(&mut self, limit: usize) -> usize {
        let start = self.at;
        while self.at - start < limit && self.byte(0) == b'#' {
            self.at += 1;
        }
        self.at - start
    }

    /// Scans what follows a `'`, which is a character literal or the start of a lifetime.
    fn character_or_tick(&mut self) -> Token {
        let first = self.byte(0);
        let width = (first.leading_ones() as usize).max(1);
        if first == b'\\' || self.byte(width) == b'\'' {
            self.quoted(b'\'')
        } else {
            Token::Punct(b'\'')
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_comments_and_literals_are_not_tokens() {
        let text = "a /* { /* } */ \n */ \"\\\\\" \"\\\"}\" br##\"\n\"#}\"## '}' '\\'' 'é' 'b r#fn // }\n{";
        let mut scanner = Scanner::new(text, 0);
        let tokens = std::iter::repeat_with(|| scanner.next());
        let seen: Vec<_> = tokens
            .take_while(|found| !matches!(found.token, Token::End))
            .map(|found| match found.token {
                Token::Literal => ("literal", found.line),
                _ => (&text[found.start..found.end], found.line),
            })
            .collect();
        let literals = [2, 2, 2, 3, 3, 3].map(|line| ("literal", line));
        let after = [("'", 3), ("b", 3), ("fn", 3), ("{", 4)];
        assert_eq!(seen, [&[("a", 1)][..], &literals, &after].concat());
    }
}
