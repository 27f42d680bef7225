//! Finds the trait and the type names in an impl's header, without parsing it.

use super::TextRange;
use super::scan::{Spanned, Token};

pub struct ImplHeader<'a> {
    /// The last segment of the trait's path.
    pub trait_name: Option<&'a str>,
    /// The trait's path, without generic arguments.
    pub path: Option<TextRange>,
    /// The name of the self type, if that is a single name other than a generic parameter.
    /// Otherwise it is empty.
    pub self_ty: &'a str,
    /// Such a name for the self type and then for each argument of the trait, looking through
    /// references.
    pub arguments: Vec<&'a str>,
}

/// A token outside all angle brackets, with the contents of the angle brackets that follow it.
struct Outer<'a, 't> {
    token: Spanned,
    text: &'a str,
    inside: &'t [Spanned],
}

/// The outer tokens up to any `where`. Returns `None` if angle brackets start a qualified path.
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

impl<'a> ImplHeader<'a> {
    pub fn read(tokens: &[Spanned], text: &'a str) -> Option<ImplHeader<'a>> {
        let outer = outermost(tokens, text)?;
        let keyword = outer.iter().position(|found| found.text == "impl")?;
        let (generics, rest) = (outer[keyword].inside, &outer[keyword + 1..]);
        let (trait_name, self_ty) = match rest.iter().position(|found| found.text == "for") {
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
        let written = trait_name
            .last()
            .and_then(|last| outermost(last.inside, text));
        let written = written.unwrap_or_default();
        let types = (written.split(|found| found.text == ","))
            .filter(|argument| argument.first().is_some_and(|first| first.text != "'"));
        let arguments = [self_ty].into_iter().chain(types);
        let path = |(first, last): (&Outer, &Outer)| first.token.range_to(last.token.end);
        Some(ImplHeader {
            trait_name: trait_name.last().map(|last| last.text),
            path: trait_name.first().zip(trait_name.last()).map(path),
            self_ty: name(self_ty),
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
        let header = ImplHeader::read(&tokens, text)?;
        let path = header.path.map(|path| &text[path.range()]);
        Some((path, header.self_ty, header.arguments))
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
