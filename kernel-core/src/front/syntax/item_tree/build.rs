//! Builds an item tree by finding where items start and end. It must agree with
//! `items::split_items`.

use std::rc::Rc;

use super::attributes::macro_paths;
use super::scan::{Scanner, Spanned, Token};
use super::summary::BodySummary;
use super::trigger::{ScannedItem, assign_triggers};
use super::{CrateOrigin, ItemTree, TextRange};
use crate::front::limits::BRACKET_DEPTH;
use crate::front::syntax::items::{ItemKind, classify};

pub fn build(scanner: Scanner, origin: CrateOrigin) -> Option<ItemTree> {
    let mut builder = Builder {
        scanner,
        origin,
        depth: 0,
    };
    builder.module()
}

struct Builder<'a> {
    scanner: Scanner<'a>,
    origin: CrateOrigin,
    /// The number of inline modules that are open.
    depth: usize,
}

impl<'a> Builder<'a> {
    /// Scans to the end of the text, or of the inline module that is open.
    fn module(&mut self) -> Option<ItemTree> {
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
                    inner_attrs.push(first.range_to(self.attribute()?));
                }
                _ => items.push(self.item(&before, first)?),
            }
        }
        let entries = assign_triggers(items, self.scanner.text, self.origin);
        Some(ItemTree {
            inner_attrs,
            entries: entries.into_iter().map(Rc::new).collect(),
        })
    }

    /// Skips an attribute's brackets, and returns the offset of their end.
    fn attribute(&mut self) -> Option<usize> {
        let (open, mut summary) = (self.scanner.next(), BodySummary::new());
        matches!(open.token, Token::Open(b'[')).then_some(())?;
        self.group(&open, &mut summary)
    }

    /// Skips the brackets that start with `open`, adding their tokens to `summary`. Returns the
    /// offset of their end.
    fn group(&mut self, open: &Spanned, summary: &mut BodySummary) -> Option<usize> {
        let text = self.scanner.text;
        summary.note(open, text);
        loop {
            let found = self.scanner.next();
            summary.note(&found, text);
            match found.token {
                Token::Close(_) if summary.depth == 0 => return Some(found.end),
                Token::Open(_) if self.depth + summary.depth >= BRACKET_DEPTH => return None,
                Token::End | Token::Invalid => return None,
                Token::Punct(b'#') => self.note_attribute(&mut summary.attribute_macros),
                _ => {}
            }
        }
    }

    /// Called after a `#`, to add the paths in its attribute that may name procedural macros.
    fn note_attribute(&self, paths: &mut Vec<TextRange>) {
        let mut scanner = self.scanner;
        if self.origin != CrateOrigin::DeviceLibrary
            && matches!(scanner.next().token, Token::Open(b'['))
        {
            macro_paths(scanner, paths);
        }
    }

    /// Scans the item that starts with the token `first`. `before` is a copy of the scanner at the
    /// end of the previous token.
    fn item(&mut self, before: &Scanner, first: Spanned) -> Option<ScannedItem<'a>> {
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
                self.group(&found, &mut BodySummary::new())?;
                found = self.scanner.next();
            }
        }
        let (mut tokens, mut summary) = (Vec::new(), BodySummary::new());
        let (mut class, mut braces, mut children) = (None, None, None);
        let end = loop {
            match found.token {
                Token::End | Token::Invalid | Token::Close(_) => return None,
                Token::Punct(b';') => break found.end,
                Token::Open(b'{') => {
                    let (kind, _) = *class.get_or_insert_with(|| kind_of(&tokens, text));
                    if kind == ItemKind::Module && attribute_macros.is_empty() {
                        children = Some(self.inner_module()?);
                        break found.start;
                    }
                    summary.code_depth = 1 + usize::from(kind.has_assoc_items());
                    let has_inner_attrs =
                        kind.has_assoc_items() && self.scanner.is_at_inner_attribute();
                    let end = self.group(&found, &mut summary)?;
                    let is_argument = matches!(self.scanner.peek(), Token::Punct(b'>' | b','));
                    if !kind.needs_semicolon() && !is_argument {
                        // Inner attributes belong to the item, so a body that has them is lexed
                        // with the header.
                        braces = (!has_inner_attrs).then(|| found.range_to(end));
                        break end;
                    }
                }
                Token::Open(_) => _ = self.group(&found, &mut summary)?,
                _ => summary.note(&found, text),
            }
            tokens.push(found);
            found = self.scanner.next();
        };
        let (kind, name) = class.unwrap_or_else(|| kind_of(&tokens, text));
        // A procedural macro also receives the item's doc comments.
        let gap = || &text[before.range_to(first.start).range()];
        let whole = match !attribute_macros.is_empty()
            && (gap().contains("///") || gap().contains("/**"))
        {
            true => before.range_to(end),
            false => first.range_to(end),
        };
        // An attribute on a field or variant can only be a derive's helper, never a macro.
        if kind != ItemKind::Adt {
            summary.calls.append(&mut summary.attribute_macros);
        }
        Some(ScannedItem {
            kind,
            name,
            attrs,
            tokens,
            attribute_macros,
            whole,
            braces,
            children,
            summary,
        })
    }

    fn inner_module(&mut self) -> Option<ItemTree> {
        self.depth += 1;
        let item_tree = (self.depth < BRACKET_DEPTH).then(|| self.module())?;
        self.depth -= 1;
        item_tree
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
        tokens
            .get(at)
            .is_some_and(|it| matches!(it.token, Token::Literal))
    };
    let (kind, name) = classify(&word, &is_literal);
    (kind, name.map(word).filter(|name| !name.is_empty()))
}
