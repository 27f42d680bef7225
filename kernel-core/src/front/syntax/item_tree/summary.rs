//! Summarises what in an item's tokens can matter outside the item: nested impls and functions, and
//! macro calls.

use super::TextRange;
use super::scan::{Spanned, Token};
use crate::front::intern::Name;
use crate::front::syntax::hygiene::normalised;
use crate::front::syntax::keywords::is_keyword;
use crate::front::syntax::std_macros::is_std_macro;

/// What has been found in the tokens of one item so far.
pub struct BodySummary {
    /// How many braces enclose the item's executable code: one for a function, and two for the
    /// methods of an impl.
    pub code_depth: usize,
    /// How many brackets of any kind are open.
    pub depth: usize,
    /// The names of the functions nested in its bodies, which may be kernels.
    pub functions: Vec<Name>,
    /// The path of each macro that it calls, other than std's.
    pub calls: Vec<TextRange>,
    /// The paths of the attributes and derives inside it that may be macros.
    pub attribute_macros: Vec<TextRange>,
    defines: bool,
    imports: bool,
    braces: usize,
    /// Inside a macro call, the bracket depth just outside the outermost one.
    call_depth: Option<usize>,
    /// The byte range of the last word. `path` is the path that this word ends.
    word: (usize, usize),
    path: TextRange,
    state: After,
}

/// What the last token was.
#[derive(Clone, Copy)]
enum After {
    Word,
    Fn,
    Colon,
    Colons,
    Bang,
    Other,
}

impl BodySummary {
    pub fn new() -> BodySummary {
        BodySummary {
            code_depth: 1,
            depth: 0,
            functions: Vec::new(),
            calls: Vec::new(),
            attribute_macros: Vec::new(),
            defines: false,
            imports: false,
            braces: 0,
            call_depth: None,
            word: (0, 0),
            path: TextRange::default(),
            state: After::Other,
        }
    }

    /// Whether its bodies may contain an impl, or have both imports and macro calls. Such calls
    /// cannot be resolved from the module's scope.
    pub fn may_be_non_local(&self) -> bool {
        self.defines || self.imports && !self.calls.is_empty()
    }

    pub fn note(&mut self, found: &Spanned, text: &str) {
        self.state = match (found.token, self.state) {
            (Token::Word | Token::RawWord, _) => self.note_word(found, text),
            (Token::Punct(b':'), After::Colon) => After::Colons,
            (Token::Punct(b':'), After::Word) => After::Colon,
            (Token::Punct(b':'), _) => {
                (self.path.start, self.path.line) = (found.start, found.line);
                After::Colon
            }
            (Token::Punct(b'!'), After::Word) => After::Bang,
            (Token::Open(bracket), state) => {
                if let After::Bang = state {
                    self.note_call(text);
                }
                self.braces += (bracket == b'{') as usize;
                self.depth += 1;
                After::Other
            }
            (Token::Close(bracket), _) => {
                self.braces -= (bracket == b'}' && self.braces > 0) as usize;
                self.depth -= 1;
                if matches!(self.call_depth, Some(depth) if depth == self.depth) {
                    self.call_depth = None;
                }
                After::Other
            }
            _ => After::Other,
        };
    }

    fn note_word(&mut self, found: &Spanned, text: &str) -> After {
        let (start, end) = (found.start, found.end);
        let is_raw = matches!(found.token, Token::RawWord);
        match self.state {
            After::Fn => self.functions.push(normalised(&text[start..end])),
            After::Colons => {}
            _ => (self.path.start, self.path.line) = (start - 2 * is_raw as usize, found.line),
        }
        (self.word, self.path.end) = ((start, end), end);
        let is_code = self.braces >= self.code_depth || matches!(self.call_depth, Some(0..));
        let bytes = text.as_bytes();
        if is_code && !is_raw && matches!(bytes[start], b'f' | b'i' | b'm' | b'u') {
            match &bytes[start..end] {
                b"fn" => return After::Fn,
                b"impl" | b"mod" | b"macro_rules" => self.defines = true,
                b"use" => self.imports = true,
                _ => {}
            }
        }
        After::Word
    }

    fn note_call(&mut self, text: &str) {
        let name = &text[self.word.0..self.word.1];
        // A keyword before `!` is no macro, as in `if !(a && b)`.
        if is_keyword(name) {
            return;
        }
        self.call_depth.get_or_insert(self.depth);
        if !is_std_macro(name) {
            self.calls.push(self.path);
        }
    }
}
