//! Splits text into tokens.

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive or modifier, without its dot.
    Dotted(&'a str),
    Number(&'a str),
    /// The text between the quotes, still escaped.
    Text(&'a str),
    Mark(char),
    End,
}

/// Each token with its line. The last is `End`.
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, u32)>> {
    // NVIDIA's assembler refuses these even in comments.
    if let Some(at) = text.bytes().position(|byte| !byte.is_ascii() || byte == 0) {
        let line = 1 + newlines(&text[..at]);
        return Err(Error::ptx(line, "PTX must be ASCII text"));
    }
    let mut tokens = Vec::new();
    let (mut rest, mut line) = (text, 1);
    while let Some(first) = rest.chars().next() {
        let unclosed = |what| Error::ptx(line, format!("this {what} is never closed"));
        let (token, length) = match first {
            _ if first.is_ascii_whitespace() => (None, 1),
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => (
                None,
                rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4,
            ),
            '"' => {
                let end = closing_quote(rest).ok_or_else(|| unclosed("string"))?;
                (Some(Token::Text(&rest[1..end])), end + 1)
            }
            '.' => {
                let mut end = word_end(rest, 1);
                while rest[end..].starts_with("::") {
                    end = word_end(rest, end + 2);
                }
                (Some(Token::Dotted(&rest[1..end])), end)
            }
            '0'..='9' => {
                let end = number_end(rest);
                (Some(Token::Number(&rest[..end])), end)
            }
            'a'..='z' | 'A'..='Z' | '_' | '$' | '%' => {
                let end = word_end(rest, 1);
                (Some(Token::Name(&rest[..end])), end)
            }
            _ => (Some(Token::Mark(first)), 1),
        };
        match token {
            Some(token) => tokens.push((token, line)),
            None => line += newlines(&rest[..length]),
        }
        rest = &rest[length..];
    }
    let last_line = tokens.last().map_or(1, |&(_, line)| line);
    tokens.push((Token::End, last_line));
    Ok(tokens)
}

/// Undoes the C escapes of a string, whose bytes are then UTF-8.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.bytes().peekable();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let octal = std::iter::from_fn(|| rest.next_if(|digit| (b'0'..=b'7').contains(digit)));
        let code = octal
            .take(3)
            .map(|digit| digit - b'0')
            .reduce(|code, digit| code << 3 | digit);
        bytes.extend(code.or_else(|| {
            rest.next().map(|escaped| match escaped {
                b'n' => b'\n',
                b't' => b'\t',
                other => other,
            })
        }));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn newlines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

fn word_end(text: &str, from: usize) -> usize {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
    from + text.bytes().skip(from).take_while(in_word).count()
}

fn number_end(text: &str) -> usize {
    let mut end = word_end(text, 0);
    if text[end..].starts_with('.') {
        end = word_end(text, end + 1);
    }
    let is_decimal = text[..end - 1]
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_decimal && text[..end].ends_with(['e', 'E']) && text[end..].starts_with(['+', '-']) {
        end = word_end(text, end + 1);
    }
    end
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return None,
            b'"' if !escaped => return Some(at),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    None
}
