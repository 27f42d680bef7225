//! Finds where items start and end, as `split_items` would.

use std::rc::Rc;

use super::attributes::macro_paths;
use super::contents::Contents;
use super::demand::{Skimmed, settle};
use super::scan::{Scanner, Spanned, Token};
use super::{CrateOrigin, Excerpt, Outline};
use crate::front::limits::BRACKET_DEPTH;
use crate::front::syntax::items::{ItemKind, classify};

pub fn skim(scanner: Scanner, dialect: CrateOrigin) -> Option<Outline> {
    let mut skimmer = Skimmer {
        scanner,
        dialect,
        depth: 0,
    };
    skimmer.module()
}

struct Skimmer<'a> {
    scanner: Scanner<'a>,
    dialect: CrateOrigin,
    /// The modules that are open.
    depth: usize,
}

impl<'a> Skimmer<'a> {
    /// Reads to the end of the text, or of the open module.
    fn module(&mut self) -> Option<Outline> {
        let (mut inner_attrs, mut items) = (Vec::new(), Vec::new());
        loop {
            let before = self.scanner;
            let first = self.scanner.next();
            match first.token {
                Token::End if self.depth == 0 => break,
                Token::Close(b'}') if self.depth > 0 => break,
                Token::Punct(b';') => {}
                Token::Punct(b'#') if let Token::Punct(b'!') = self.scanner.peek() => {
                    self.scanner.next();
                    inner_attrs.push(first.excerpt_to(self.attribute()?));
                }
                _ => items.push(self.item(&before, first)?),
            }
        }
        let chunks = settle(items, self.scanner.text, self.dialect);
        Some(Outline {
            inner_attrs,
            chunks: chunks.into_iter().map(Rc::new).collect(),
        })
    }

    fn is_at_inner_attribute(&self) -> bool {
        let mut ahead = self.scanner;
        matches!(ahead.next().token, Token::Punct(b'#'))
            && matches!(ahead.next().token, Token::Punct(b'!'))
    }

    /// Steps over an attribute's brackets, and gives their end.
    fn attribute(&mut self) -> Option<usize> {
        let (open, mut contents) = (self.scanner.next(), Contents::new());
        matches!(open.token, Token::Open(b'[')).then_some(())?;
        self.group(&open, &mut contents)
    }

    /// Steps over the brackets that start with `open`, and gives their end.
    fn group(&mut self, open: &Spanned, contents: &mut Contents) -> Option<usize> {
        let text = self.scanner.text;
        contents.note(open, text);
        loop {
            let found = self.scanner.next();
            contents.note(&found, text);
            match found.token {
                Token::Close(_) if contents.depth == 0 => return Some(found.end),
                Token::Open(_) if self.depth + contents.depth >= BRACKET_DEPTH => return None,
                Token::End | Token::Unreadable => return None,
                Token::Punct(b'#') => self.note_attribute(&mut contents.attribute_macros),
                _ => {}
            }
        }
    }

    /// After a `#`: adds the paths in its attribute that may name procedural macros.
    fn note_attribute(&self, paths: &mut Vec<Excerpt>) {
        let mut scanner = self.scanner;
        if self.dialect != CrateOrigin::DeviceLibrary
            && matches!(scanner.next().token, Token::Open(b'['))
        {
            macro_paths(scanner, paths);
        }
    }

    /// `before` is at the end of the token before `first`.
    fn item(&mut self, before: &Scanner, first: Spanned) -> Option<Skimmed<'a>> {
        let (text, mut found) = (self.scanner.text, first);
        let mut attribute_macros = Vec::new();
        while let Token::Punct(b'#') = found.token {
            self.note_attribute(&mut attribute_macros);
            self.attribute()?;
            found = self.scanner.next();
        }
        let attrs = &text[first.start..found.start];
        if matches!(found.token, Token::Word) && &text[found.start..found.end] == "pub" {
            found = self.scanner.next();
            if let Token::Open(b'(') = found.token {
                self.group(&found, &mut Contents::new())?;
                found = self.scanner.next();
            }
        }
        let (mut tokens, mut contents) = (Vec::new(), Contents::new());
        let (mut class, mut braces, mut children) = (None, None, None);
        let end = loop {
            match found.token {
                Token::End | Token::Unreadable | Token::Close(_) => return None,
                Token::Punct(b';') => break found.end,
                Token::Open(b'{') => {
                    let (kind, _) = *class.get_or_insert_with(|| kind_of(&tokens, text));
                    if kind == ItemKind::Module && attribute_macros.is_empty() {
                        children = Some(self.inner_module()?);
                        break found.start;
                    }
                    contents.code_depth = 1 + usize::from(kind.has_members());
                    let has_inner_attrs = kind.has_members() && self.is_at_inner_attribute();
                    let end = self.group(&found, &mut contents)?;
                    let is_argument = matches!(self.scanner.peek(), Token::Punct(b'>' | b','));
                    if !kind.needs_semicolon() && !is_argument {
                        // Inner attributes are the item's, so they are read with its head.
                        braces = (!has_inner_attrs).then(|| found.excerpt_to(end));
                        break end;
                    }
                }
                Token::Open(_) => _ = self.group(&found, &mut contents)?,
                _ => contents.note(&found, text),
            }
            tokens.push(found);
            found = self.scanner.next();
        };
        let (kind, name) = class.unwrap_or_else(|| kind_of(&tokens, text));
        // A macro sees the item's documentation too.
        let gap = || &text[before.excerpt_to(first.start).range()];
        let whole = match !attribute_macros.is_empty()
            && (gap().contains("///") || gap().contains("/**"))
        {
            true => before.excerpt_to(end),
            false => first.excerpt_to(end),
        };
        // The attributes of fields and variants are only helpers.
        if kind != ItemKind::Adt {
            contents.calls.append(&mut contents.attribute_macros);
        }
        Some(Skimmed {
            kind,
            name,
            attrs,
            tokens,
            attribute_macros,
            whole,
            braces,
            children,
            contents,
        })
    }

    fn inner_module(&mut self) -> Option<Outline> {
        self.depth += 1;
        let outline = (self.depth < BRACKET_DEPTH).then(|| self.module())?;
        self.depth -= 1;
        outline
    }
}

fn kind_of<'a>(tokens: &[Spanned], text: &'a str) -> (ItemKind, Option<&'a str>) {
    let word = |at: usize| match tokens.get(at) {
        Some(found) if matches!(found.token, Token::Word | Token::RawWord) => {
            &text[found.start..found.end]
        }
        _ => "",
    };
    let is_literal = |at: usize| {
        matches!(
            tokens.get(at).map(|found| found.token),
            Some(Token::Literal)
        )
    };
    let (kind, name) = classify(&word, &is_literal);
    (kind, name.map(word).filter(|name| !name.is_empty()))
}
