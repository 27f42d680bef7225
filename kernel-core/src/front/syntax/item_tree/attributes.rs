//! Finds the paths in an attribute's text that may name procedural macros, looking inside `derive`
//! and `cfg_attr`.

use super::TextRange;
use super::scan::{Scanner, Token};
use crate::front::syntax::attrs::{is_built_in, is_tool};

/// Adds to `found` the paths in an attribute that may name procedural macros. `scanner` is just
/// inside its square brackets.
pub fn macro_paths(mut scanner: Scanner, found: &mut Vec<TextRange>) {
    entry(&mut scanner, false, found);
}

/// Scans one attribute or, with `is_derive`, one path of a derive list. Returns whether a comma
/// follows it.
fn entry(scanner: &mut Scanner, is_derive: bool, found: &mut Vec<TextRange>) -> bool {
    let (first, text) = (scanner.next(), scanner.text);
    let (mut path, mut next) = (first.range_to(first.start), first);
    while let Token::Word | Token::RawWord | Token::Punct(b':') = next.token {
        (path.end, next) = (next.end, scanner.next());
    }
    let is_list = matches!(next.token, Token::Open(_));
    let mut depth = 0;
    match &text[path.range()] {
        written if is_list && (written == "derive" || written.ends_with("v1::derive")) => {
            while entry(scanner, true, found) {}
        }
        "cfg_attr" if is_list => {
            let mut goes_on = entry(scanner, false, &mut Vec::new());
            while goes_on {
                goes_on = entry(scanner, false, found);
            }
        }
        written => {
            let is_inert = is_built_in(written) || is_tool(&text[first.start..first.end]);
            if !written.is_empty() && (is_derive || !is_inert) {
                found.push(path);
            }
            depth = usize::from(is_list);
        }
    }
    if is_list {
        next = scanner.next();
    }
    loop {
        match next.token {
            Token::Punct(b',') if depth == 0 => return true,
            Token::Close(_) if depth == 0 => return false,
            Token::End | Token::Invalid => return false,
            Token::Open(_) => depth += 1,
            Token::Close(_) => depth -= 1,
            _ => {}
        }
        next = scanner.next();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_attributes_and_derives_under_cfg_attr() {
        let text = "cfg_attr(any(a, b = \"c\"), doc = \"d\", derive(A, ::b::C,), rustfmt::skip, \
                    cfg_attr(e, f::test(g, h)), inline(always), r#i)] j";
        let mut found = Vec::new();
        macro_paths(Scanner::new(text, 0), &mut found);
        let found = Vec::from_iter(found.iter().map(|path| &text[path.range()]));
        assert_eq!(found, ["A", "::b::C", "f::test", "r#i"]);
    }
}
