//! Token trees as the macro server takes and gives them, in version 6 of its interface.
//!
//! Each kind of token has an array of numbers, with a record of fixed length for each token:
//!
//! | array | record |
//! | --- | --- |
//! | `subtree` | opening span, closing span, brackets, start and end in `token_tree` |
//! | `literal` | span, text, kind, suffix |
//! | `punct` | span, character, whether it is joint |
//! | `ident` | span, text, whether it is raw |
//! | `token_tree` | four times the index of a record, plus its array's place in this table |
//! | `span_data_table` | file, anchor, start, end, hygiene context |
//!
//! The first subtree is the whole. The server does not interpret anchors and contexts, so they hold the
//! two halves of a [`TokenSpan`].

use std::path::Path;

use jzon::{JsonValue, object};
use kernel_core::{Brackets, Invocation, Token, TokenKind, TokenSpan};

const ARRAYS: [(&str, usize); 4] = [("subtree", 5), ("literal", 4), ("punct", 3), ("ident", 3)];
const BRACKETS: [Brackets; 4] = [
    Brackets::Invisible,
    Brackets::Round,
    Brackets::Curly,
    Brackets::Square,
];
/// The kind of literal that the server prints unchanged. It suits any literal, because a macro sees
/// only the text.
const VERBATIM: u32 = 3;
const NO_SUFFIX: u32 = u32::MAX;

/// The request to expand a macro of the library at `path`.
pub fn request(path: &Path, invocation: &Invocation) -> JsonValue {
    let mut spans = Vec::new();
    let sites = [TokenSpan::CALL_SITE, TokenSpan::MIXED_SITE];
    let [call, mixed] = sites.map(|span| add_span(&mut spans, span, 0));
    let mut tree = |tokens: &[Token]| Writer::tree(tokens, &mut spans);
    let (input, arguments) = (
        tree(&invocation.input),
        invocation.arguments.as_deref().map(tree),
    );
    object! {
        ExpandMacro: {
            lib: &*path.to_string_lossy(),
            env: [],
            current_dir: null,
            macro_body: input,
            macro_name: &*invocation.name,
            attributes: arguments,
            has_global_spans: { def_site: mixed, call_site: call, mixed_site: mixed },
            span_data_table: spans,
        }
    }
}

/// Adds a span of one byte at `start`, and returns its index.
fn add_span(spans: &mut Vec<u32>, span: TokenSpan, start: u32) -> u32 {
    spans.extend([0, span.position, start, start + 1, span.context]);
    spans.len() as u32 / 5 - 1
}

struct Writer<'a> {
    arrays: [Vec<u32>; 4],
    children: Vec<u32>,
    texts: Vec<&'a str>,
    spans: &'a mut Vec<u32>,
}

impl<'a> Writer<'a> {
    fn tree(tokens: &'a [Token], spans: &'a mut Vec<u32>) -> JsonValue {
        let (arrays, children, texts) = Default::default();
        let mut writer = Writer {
            arrays,
            children,
            texts,
            spans,
        };
        writer.group([0, 0], Brackets::Invisible, tokens);
        let mut tree = object! {};
        for ((name, _), array) in ARRAYS.into_iter().zip(writer.arrays) {
            tree[name] = array.into();
        }
        tree["token_tree"] = writer.children.into();
        tree["text"] = writer.texts.into();
        tree
    }

    fn record(&mut self, array: usize, record: &[u32]) -> u32 {
        self.arrays[array].extend(record);
        (4 * (self.arrays[array].len() / record.len() - 1) + array) as u32
    }

    fn text(&mut self, text: &'a str) -> u32 {
        self.texts.push(text);
        self.texts.len() as u32 - 1
    }

    fn group(&mut self, [open, close]: [u32; 2], brackets: Brackets, tokens: &'a [Token]) -> u32 {
        let (start, end) = (self.children.len(), self.children.len() + tokens.len());
        let group = self.record(0, &[open, close, brackets as u32, start as u32, end as u32]);
        self.children.resize(end, 0);
        for (at, token) in (start..).zip(tokens) {
            let span = add_span(self.spans, token.span, 0);
            self.children[at] = match &token.kind {
                TokenKind::Group(brackets, inside) => {
                    let close = add_span(self.spans, token.span, 1);
                    self.group([span, close], *brackets, inside)
                }
                TokenKind::Literal(text) => {
                    let text = self.text(text);
                    self.record(1, &[span, text, VERBATIM, NO_SUFFIX])
                }
                &TokenKind::Punct(c, is_joint) => {
                    self.record(2, &[span, c.into(), is_joint.into()])
                }
                TokenKind::Ident(name) => {
                    let text = self.text(name.trim_start_matches("r#"));
                    self.record(3, &[span, text, name.starts_with("r#").into()])
                }
            };
        }
        group
    }
}

/// The tokens of a response.
pub fn tokens(output: &JsonValue) -> Option<Vec<Token>> {
    let tree = &output["tree"];
    let numbers = |array: &JsonValue| -> Option<Vec<u32>> {
        array.as_array()?.iter().map(JsonValue::as_u32).collect()
    };
    let arrays = ARRAYS.iter().map(|(name, _)| numbers(&tree[*name]));
    let reader = Reader {
        arrays: arrays.collect::<Option<_>>()?,
        children: numbers(&tree["token_tree"])?,
        texts: tree["text"].as_array()?,
        spans: numbers(&output["span_data_table"])?,
    };
    let mut tokens = Vec::new();
    reader.add(0, &mut tokens)?;
    Some(tokens)
}

struct Reader<'a> {
    arrays: Vec<Vec<u32>>,
    children: Vec<u32>,
    texts: &'a [JsonValue],
    spans: Vec<u32>,
}

impl Reader<'_> {
    fn text(&self, index: u32) -> Option<&str> {
        self.texts.get(index as usize)?.as_str()
    }

    /// Adds the token that an entry of `token_tree` names.
    fn add(&self, entry: u32, tokens: &mut Vec<Token>) -> Option<()> {
        let (array, index) = (entry as usize % 4, entry as usize / 4);
        let record = self.arrays[array]
            .chunks_exact(ARRAYS[array].1)
            .nth(index)?;
        let kind = match (array, record) {
            (0, &[open, close, brackets, start, end]) => {
                let (brackets, mut inside) = (*BRACKETS.get(brackets as usize)?, Vec::new());
                for &child in self.children.get(start as usize..end as usize)? {
                    self.add(child, &mut inside)?;
                }
                // Only a group from the input has different opening and closing spans. Any other
                // invisible group is flattened, as rustc does.
                if brackets == Brackets::Invisible && (open == close || index == 0) {
                    tokens.append(&mut inside);
                    return Some(());
                }
                TokenKind::Group(brackets, inside)
            }
            (1, &[_, text, kind, suffix]) => {
                let suffix = self.text(suffix).unwrap_or_default();
                TokenKind::Literal(literal(self.text(text)?, kind)? + suffix)
            }
            (2, &[_, c, is_joint]) => TokenKind::Punct(c.try_into().ok()?, is_joint == 1),
            (3, &[_, text, 1]) => TokenKind::Ident(format!("r#{}", self.text(text)?)),
            (_, record) => TokenKind::Ident(self.text(record[1])?.to_owned()),
        };
        let &[_, position, _, _, context] = self.spans.as_chunks().0.get(record[0] as usize)?;
        let span = TokenSpan { position, context };
        tokens.push(Token { kind, span });
        Some(())
    }
}

/// Restores the prefix and quotes of a literal. The second byte of `kind` is the number of a raw
/// string's hashes.
fn literal(text: &str, kind: u32) -> Option<String> {
    let (prefix, quote) = match kind & 0xff {
        1 => ("b", '\''),
        2 => ("", '\''),
        3 | 4 => return Some(text.to_owned()),
        kind => (
            *["", "r", "b", "br", "c", "cr"].get(kind.checked_sub(5)? as usize)?,
            '"',
        ),
    };
    let hashes = "#".repeat(kind as usize >> 8);
    Some(format!("{prefix}{hashes}{quote}{text}{quote}{hashes}"))
}
