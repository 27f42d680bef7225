//! The names in an impl's header, found without parsing it.

use super::Excerpt;
use super::scan::{Spanned, Token};

pub struct Header<'a> {
    /// The last segment of its trait.
    pub of: Option<&'a str>,
    /// The path of its trait, without arguments.
    pub path: Option<Excerpt>,
    /// Its type, if that is one name with or without arguments, and no parameter; or else empty.
    pub subject: &'a str,
    /// The same for its type and then its trait's arguments, without their references.
    pub arguments: Vec<&'a str>,
}

/// A token outside all angle brackets, with what is inside those that follow it.
struct Outer<'a, 't> {
    token: Spanned,
    text: &'a str,
    inside: &'t [Spanned],
}

/// The tokens up to any `where`; `None` if angle brackets follow no word or `for`.
fn outermost<'a, 't>(tokens: &'t [Spanned], text: &'a str) -> Option<Vec<Outer<'a, 't>>> {
    let (mut outer, mut depth, mut start) = (Vec::<Outer>::new(), 0, 0);
    for (at, &token) in tokens.iter().enumerate() {
        match token.token {
            Token::Punct(b'<') if depth == 0 => (depth, start) = (1, at + 1),
            Token::Punct(b'<') => depth += 1,
            Token::Punct(b'>') if depth > 0 && text.as_bytes()[token.start - 1] != b'-' => {
                depth -= 1;
                if depth == 0 {
                    let owner = outer.last_mut().filter(|owner| owner.text != "for")?;
                    owner.inside = &tokens[start..at];
                }
            }
            _ if depth > 0 => {}
            _ => match &text[token.start..token.end] {
                "where" => break,
                text => outer.push(Outer {
                    token,
                    text,
                    inside: &[],
                }),
            },
        }
    }
    Some(outer)
}

impl<'a> Header<'a> {
    pub fn read(tokens: &[Spanned], text: &'a str) -> Option<Header<'a>> {
        let outer = outermost(tokens, text)?;
        let keyword = outer.iter().position(|found| found.text == "impl")?;
        let (generics, rest) = (outer[keyword].inside, &outer[keyword + 1..]);
        let (of, subject) = match rest.iter().position(|found| found.text == "for") {
            Some(at) => (&rest[..at], &rest[at + 1..]),
            None => (&rest[..0], rest),
        };
        let is_parameter = |name| (generics.iter()).any(|word| &text[word.start..word.end] == name);
        let name = |ty: &[Outer<'a, '_>]| match ty {
            [only] if matches!(only.token.token, Token::Word) && !is_parameter(only.text) => {
                only.text
            }
            _ => "",
        };
        let written = of.last().and_then(|last| outermost(last.inside, text));
        let written = written.unwrap_or_default();
        let types = (written.split(|found| found.text == ","))
            .filter(|argument| argument.first().is_some_and(|first| first.text != "'"));
        let arguments = [subject].into_iter().chain(types);
        let path = |(first, last): (&Outer, &Outer)| first.token.excerpt_to(last.token.end);
        Some(Header {
            of: of.last().map(|last| last.text),
            path: of.first().zip(of.last()).map(path),
            subject: name(subject),
            arguments: arguments.map(|ty| name(without_references(ty))).collect(),
        })
    }
}

fn without_references<'o, 'a, 't>(mut ty: &'o [Outer<'a, 't>]) -> &'o [Outer<'a, 't>] {
    while let Some(first) = ty.first() {
        ty = match first.text {
            "&" | "mut" => &ty[1..],
            "'" => ty.get(2..).unwrap_or_default(),
            _ => break,
        };
    }
    ty
}

#[cfg(test)]
mod tests {
    use super::super::scan::Scanner;
    use super::*;

    fn read(text: &str) -> Option<(Option<&str>, &str, Vec<&str>)> {
        let mut scanner = Scanner::new(text, 0);
        let tokens = std::iter::repeat_with(|| scanner.next());
        let tokens = Vec::from_iter(tokens.take_while(|found| !matches!(found.token, Token::End)));
        let header = Header::read(&tokens, text)?;
        let path = header.path.map(|path| &text[path.range()]);
        Some((path, header.subject, header.arguments))
    }

    #[test]
    fn only_a_bare_name_is_an_argument() {
        assert_eq!(
            read("unsafe impl<'a, T: Fn -> u8> ::ops::Mul<'a, &'a mut V<T, u8>, T, V::X> for &W"),
            Some((Some("::ops::Mul"), "", vec!["W", "V", "", ""]))
        );
        assert_eq!(
            read("impl<T> V<T> where T: Copy"),
            Some((None, "V", vec!["V"]))
        );
        assert_eq!(
            read("impl From<<V as Tr>::X> for f32"),
            Some((Some("From"), "f32", vec!["f32"]))
        );
        assert_eq!(read("impl Tr for <V as Tr>::X"), None);
    }
}
