//! Parses format strings, as `rustc_parse_format` does, and prints placeholders back as text.

use std::fmt::Write;

/// Which argument a placeholder refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    Position(usize),
    Named(&'a str),
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Literal(u16),
    /// The index of the argument that holds it.
    Argument(usize),
}

/// The letters at the end of a placeholder, which choose a formatting trait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    #[default]
    Display,
    Debug,
    DebugLowerHex,
    DebugUpperHex,
    Binary,
    Octal,
    LowerHex,
    UpperHex,
    LowerExp,
    UpperExp,
    Pointer,
}

/// Each style's letters, and the method in `core` that formats a value in it.
const STYLES: [(Style, &str, &str); 11] = [
    (Style::Display, "", "fmt::Display::fmt"),
    (Style::Debug, "?", "fmt::Debug::fmt"),
    (Style::DebugLowerHex, "x?", "fmt::Debug::fmt"),
    (Style::DebugUpperHex, "X?", "fmt::Debug::fmt"),
    (Style::Binary, "b", "fmt::Binary::fmt"),
    (Style::Octal, "o", "fmt::Octal::fmt"),
    (Style::LowerHex, "x", "fmt::LowerHex::fmt"),
    (Style::UpperHex, "X", "fmt::UpperHex::fmt"),
    (Style::LowerExp, "e", "fmt::LowerExp::fmt"),
    (Style::UpperExp, "E", "fmt::UpperExp::fmt"),
    (Style::Pointer, "p", "fmt::Pointer::fmt"),
];

impl Style {
    pub fn all() -> impl Iterator<Item = Style> {
        STYLES.into_iter().map(|entry| entry.0)
    }

    fn letters(self) -> &'static str {
        STYLES[self as usize].1
    }

    pub fn method(self) -> &'static str {
        STYLES[self as usize].2
    }

    pub fn is_debug(self) -> bool {
        self.method() == Style::Debug.method()
    }
}

/// What follows the colon in a placeholder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spec {
    pub fill: Option<char>,
    /// `<`, `^` or `>`.
    pub align: Option<char>,
    /// `+` or `-`.
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: Option<Count>,
    pub precision: Option<Count>,
    pub style: Style,
}

impl From<Style> for Spec {
    fn from(style: Style) -> Spec {
        Spec {
            style,
            ..Spec::default()
        }
    }
}

impl Spec {
    /// The flags, encoded as `Formatter::flags` returns them.
    pub fn flags(&self) -> u8 {
        let bits = [
            self.sign == Some('+'),
            self.sign == Some('-'),
            self.is_alternate,
            self.pads_with_zeros,
            self.style == Style::DebugLowerHex,
            self.style == Style::DebugUpperHex,
        ];
        (bits.into_iter().rev()).fold(0, |flags, bit| flags << 1 | u8::from(bit))
    }

    /// This spec with the given flags, if a format string can express them.
    pub fn with_flags(self, flags: u8) -> Option<Spec> {
        let has = |bit: u8| flags >> bit & 1 == 1;
        let spec = Spec {
            sign: has(0).then_some('+').or(has(1).then_some('-')),
            is_alternate: has(2),
            pads_with_zeros: has(3),
            style: match self.style {
                Style::Debug if has(4) => Style::DebugLowerHex,
                Style::Debug if has(5) => Style::DebugUpperHex,
                style => style,
            },
            ..self
        };
        (spec.flags() == flags).then_some(spec)
    }

    /// Whether its width or precision comes from an argument.
    pub fn has_dynamic_count(&self) -> bool {
        (self.counts()).any(|count| matches!(count.1, Count::Argument(_)))
    }

    /// Its width and precision, each with the function in `core` that sets it.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, Count)> + use<> {
        let width = self.width.map(|count| ("fmt::template::with_width", count));
        let precision = (self.precision).map(|count| ("fmt::template::with_precision", count));
        width.into_iter().chain(precision)
    }

    /// This spec with the indices of its count arguments mapped through `index`.
    pub fn renumbered(mut self, mut index: impl FnMut(usize) -> usize) -> Spec {
        for count in [&mut self.width, &mut self.precision] {
            if let Some(Count::Argument(argument)) = count {
                *argument = index(*argument);
            }
        }
        self
    }

    /// The text of a placeholder that shows the argument `index` with this spec.
    pub fn placeholder(&self, index: usize) -> String {
        let marks = [
            self.fill,
            self.align,
            self.sign,
            self.is_alternate.then_some('#'),
            self.pads_with_zeros.then_some('0'),
        ];
        let mut text = String::from_iter(marks.into_iter().flatten());
        for (start, count) in [("", self.width), (".", self.precision)] {
            let _ = match count {
                Some(Count::Literal(count)) => write!(text, "{start}{count}"),
                Some(Count::Argument(index)) => write!(text, "{start}{index}$"),
                None => Ok(()),
            };
        }
        text += self.style.letters();
        let colon = if text.is_empty() { "" } else { ":" };
        format!("{{{index}{colon}{text}}}")
    }
}

/// A part of a format string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    /// The index of an argument, and how it is shown.
    Value(usize, Spec),
}

/// Parses a format string, or returns `None` if rustc rejects it. `index` resolves each argument.
pub fn parse(text: &str, index: impl FnMut(Argument) -> Option<usize>) -> Option<Vec<Part>> {
    let mut parser = Parser {
        rest: text,
        next_position: 0,
        index,
    };
    let mut parts = Vec::new();
    while !parser.rest.is_empty() {
        parts.push(match parser.one_of("{}") {
            Some(brace) if parser.eat(brace) => Part::Text(brace.into()),
            Some('{') => parser.placeholder()?,
            Some(_) => return None,
            None => Part::Text(parser.take_while(|c| !"{}".contains(c)).to_owned()),
        });
    }
    Some(parts)
}

struct Parser<'a, F> {
    rest: &'a str,
    next_position: usize,
    index: F,
}

impl<'a, F: FnMut(Argument) -> Option<usize>> Parser<'a, F> {
    fn eat(&mut self, c: char) -> bool {
        let after = self.rest.strip_prefix(c);
        after.map(|rest| self.rest = rest).is_some()
    }

    fn one_of(&mut self, choices: &str) -> Option<char> {
        choices.chars().find(|&c| self.eat(c))
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start_matches(test);
        let all = std::mem::replace(&mut self.rest, rest);
        &all[..all.len() - rest.len()]
    }

    /// Takes a number or a name, which may be empty.
    fn word(&mut self) -> &'a str {
        match self.take_while(|c| c.is_ascii_digit()) {
            "" => {
                self.take_while(|c| !c.is_whitespace() && (c == '_' || !c.is_ascii_punctuation()))
            }
            digits => digits,
        }
    }

    /// The index of the argument that `word` names, or of the next positional one if `word` is
    /// empty.
    fn argument(&mut self, word: &str) -> Option<usize> {
        let argument = match word {
            "" => Argument::Position(self.next_position),
            _ => word
                .parse()
                .map_or(Argument::Named(word), Argument::Position),
        };
        self.next_position += usize::from(word.is_empty());
        (self.index)(argument)
    }

    /// Takes a width or a precision. If there is none, nothing is consumed.
    fn count(&mut self) -> Option<Count> {
        let (start, word) = (self.rest, self.word());
        let count = match self.eat('$') {
            true => self.argument(word).map(Count::Argument),
            false => word.parse().ok().map(Count::Literal),
        };
        if count.is_none() {
            self.rest = start;
        }
        count
    }

    fn spec(&mut self) -> Option<Spec> {
        let mut ahead = self.rest.chars();
        let fill = (ahead.next()).filter(|_| matches!(ahead.next(), Some('<' | '^' | '>')));
        let mut spec = Spec {
            fill: fill.filter(|&fill| self.eat(fill)),
            align: self.one_of("<^>"),
            sign: self.one_of("+-"),
            is_alternate: self.eat('#'),
            pads_with_zeros: !self.rest.starts_with("0$") && self.eat('0'),
            width: self.count(),
            ..Spec::default()
        };
        if self.eat('.') {
            spec.precision = match self.eat('*') {
                true => Some(Count::Argument(self.argument("")?)),
                false => self.count(),
            };
        }
        let letters = self.take_while(|c| c == '?' || c.is_ascii_alphabetic());
        spec.style = Style::all().find(|style| style.letters() == letters)?;
        Some(spec)
    }

    /// Parses what follows an opening brace.
    fn placeholder(&mut self) -> Option<Part> {
        let word = self.take_while(|c| c != ':' && c != '}').trim();
        // A `.*` takes its argument before the value does.
        let spec = match self.eat(':') {
            true => self.spec()?,
            false => Spec::default(),
        };
        self.take_while(char::is_whitespace);
        self.rest = self.rest.strip_prefix('}')?;
        Some(Part::Value(self.argument(word)?, spec))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Prints the format string with each argument as an index. A name's index is ten times its
    /// length.
    fn numbered(text: &str) -> Option<String> {
        let index = |argument: Argument| match argument {
            Argument::Position(index) => Some(index),
            Argument::Named(name) => Some(10 * name.len()),
        };
        let show = |part| match part {
            Part::Text(text) => text,
            Part::Value(index, spec) => spec.placeholder(index),
        };
        Some(parse(text, index)?.into_iter().map(show).collect())
    }

    #[test]
    fn finds_each_argument_and_keeps_each_option() {
        for (text, want) in [
            ("{{a{}}} {x:>5.2} {0:?}{}", "{a{0}} {10:>5.2} {0:?}{1}"),
            ("{:}^+#08.3e} {:é<-x?}", "{0:}^+#08.3e} {1:é<-x?}"),
            ("{:.*} {2:.*X} {}", "{1:.0$} {2:.2$X} {3}"),
            (
                "{:0$} {:00$} {:0} {:x$.yy$x}",
                "{0:0$} {1:00$} {2:0} {3:10$.20$x}",
            ),
            ("{ } {a_b :? } {:}", "{0} {30:?} {1}"),
        ] {
            assert_eq!(numbered(text).as_deref(), Some(want));
        }
    }

    #[test]
    fn refuses_what_rustc_does() {
        for text in ["{", "}", "{:z}", "{:65536}", "{:1a}"] {
            assert_eq!(numbered(text), None, "{text}");
        }
    }
}
