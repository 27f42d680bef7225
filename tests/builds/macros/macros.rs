//! Procedural macros for the tests in `../macros.rs`. The crate is of Rust 2018.

use std::{env, fs, process};

use proc_macro::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};

fn code(text: impl AsRef<str>) -> TokenStream {
    text.as_ref().parse().unwrap()
}

fn number(value: impl Into<u64>) -> TokenStream {
    TokenTree::from(Literal::u64_suffixed(value.into())).into()
}

fn type_name(item: TokenStream) -> String {
    let mut words = item.into_iter().map(|token| token.to_string());
    words.find(|word| word == "struct" || word == "enum");
    words.next().unwrap()
}

/// Builds every group anew, as `syn` does, and changes each other token.
fn map(tokens: TokenStream, change: &dyn Fn(TokenTree) -> TokenTree) -> TokenStream {
    let map_token = |token| match token {
        TokenTree::Group(old) => {
            let mut group = Group::new(old.delimiter(), map(old.stream(), change));
            group.set_span(old.span());
            group.into()
        }
        token => change(token),
    };
    tokens.into_iter().map(map_token).collect()
}

/// A hash of every token, which shows any difference in a macro's input.
fn checksum(tokens: TokenStream) -> u64 {
    tokens.into_iter().fold(7, |sum: u64, token| {
        let own = match token {
            TokenTree::Group(group) => checksum(group.stream()) ^ group.delimiter() as u64,
            token => (token.to_string().bytes())
                .fold(0, |sum: u64, byte| sum.wrapping_mul(3) ^ byte as u64),
        };
        sum.wrapping_mul(31).wrapping_add(own)
    })
}

#[proc_macro]
pub fn same(input: TokenStream) -> TokenStream {
    input
}

#[proc_macro]
pub fn rebuilt(input: TokenStream) -> TokenStream {
    map(input, &|token| token)
}

/// The code in a string, at the call site. Each identifier that starts with `mixed_` is at the mixed site.
#[proc_macro]
pub fn parsed(input: TokenStream) -> TokenStream {
    let (text, place) = (input.to_string(), input.into_iter().next().unwrap().span());
    map(
        code(text.trim_matches('"').replace('\\', "")),
        &|token| match token.to_string().strip_prefix("mixed_") {
            Some(name) => Ident::new(name, Span::mixed_site().located_at(place)).into(),
            None => token,
        },
    )
}

/// The variable `x`, with the span of the input's first token.
#[proc_macro]
pub fn x_at(input: TokenStream) -> TokenStream {
    TokenTree::from(Ident::new("x", input.into_iter().next().unwrap().span())).into()
}

#[proc_macro]
pub fn minus_three(_: TokenStream) -> TokenStream {
    TokenTree::from(Literal::i64_suffixed(-3)).into()
}

#[proc_macro]
pub fn commit_on_drop(name: TokenStream) -> TokenStream {
    code(format!(
        "impl Drop for {}<'_> {{ fn drop(&mut self) {{ *self.0 += 1; }} }}",
        name
    ))
}

#[proc_macro_derive(Commit)]
pub fn commit(item: TokenStream) -> TokenStream {
    commit_on_drop(code(type_name(item)))
}

#[proc_macro_derive(Default)]
pub fn default(item: TokenStream) -> TokenStream {
    code(format!(
        "impl Default for {} {{ fn default() -> Self {{ Self(42) }} }}",
        type_name(item)
    ))
}

/// Makes the items in the type's `#[items(..)]`.
#[proc_macro_derive(Items, attributes(items))]
pub fn items(item: TokenStream) -> TokenStream {
    let inside = |token, delimiter| match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => group.stream(),
        _ => TokenStream::new(),
    };
    let attributes = item
        .into_iter()
        .flat_map(|token| inside(token, Delimiter::Bracket));
    attributes
        .flat_map(|token| inside(token, Delimiter::Parenthesis))
        .collect()
}

/// Gives the type a constant `INPUT`. One of its helpers has the name of an attribute macro.
#[proc_macro_derive(Input, attributes(helper, doubled))]
pub fn input(item: TokenStream) -> TokenStream {
    code(format!(
        "impl {} {{ const INPUT: u64 = {}; }}",
        type_name(item.clone()),
        checksum(item)
    ))
}

/// Adds a constant `SEEN` after the item.
#[proc_macro_attribute]
pub fn seen(arguments: TokenStream, mut item: TokenStream) -> TokenStream {
    item.extend(code(format!(
        "const SEEN: u64 = {};",
        checksum(arguments) ^ checksum(item.clone())
    )));
    item
}

#[proc_macro_attribute]
pub fn columns(_: TokenStream, _: TokenStream) -> TokenStream {
    code("pub const COLUMN: u64 = column!() as u64;")
}

#[proc_macro_derive(Columns)]
pub fn derive_columns(item: TokenStream) -> TokenStream {
    code(format!(
        "impl {} {{ {} }}",
        type_name(item.clone()),
        columns(code(""), item)
    ))
}

/// Doubles each number that has no suffix.
#[proc_macro_attribute]
pub fn doubled(_: TokenStream, item: TokenStream) -> TokenStream {
    map(item, &|token| match token.to_string().parse::<u64>() {
        Ok(value) => Literal::u64_unsuffixed(2 * value).into(),
        Err(_) => token,
    })
}

/// Replaces the text of its arguments in that of the item.
#[proc_macro_attribute]
pub fn zeroed(arguments: TokenStream, item: TokenStream) -> TokenStream {
    code(
        item.to_string()
            .replace(&arguments.to_string(), "0")
            .replace("fn old(x: u64) -> u64", "fn new(x: u64) -> u64"),
    )
}

/// Puts its arguments in the item's place.
#[proc_macro_attribute]
pub fn replaced(arguments: TokenStream, _: TokenStream) -> TokenStream {
    arguments
}

/// A checksum of what cargo tells a macro, and of the file `number` beside the caller's manifest.
#[proc_macro]
pub fn surroundings(_: TokenStream) -> TokenStream {
    let names =
        "OUT_DIR FROM_SCRIPT CARGO_CRATE_NAME CARGO_BIN_NAME CARGO_PKG_NAME CARGO_PKG_VERSION \
                 CARGO_PKG_VERSION_MINOR CARGO_PKG_AUTHORS";
    let values: Vec<_> = names
        .split_whitespace()
        .map(|name| env::var(name).ok())
        .collect();
    let file = fs::read_to_string(env::var("CARGO_MANIFEST_DIR").unwrap() + "/number").unwrap();
    let text = format!("{:?} {:?} {}", values, env::current_dir(), file);
    number(checksum(TokenTree::from(Literal::string(&text)).into()))
}

#[proc_macro]
pub fn prints(input: TokenStream) -> TokenStream {
    println!("{{\"not\": \"an answer\"}}");
    input
}

#[proc_macro]
pub fn seeded(_: TokenStream) -> TokenStream {
    number(process::id())
}

/// Does what its first word says anywhere but in rustc, and gives the tokens after that word.
#[proc_macro]
pub fn misbehaves(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let action = tokens.next().unwrap().to_string();
    if !env::current_exe().unwrap().ends_with("rustc") {
        fs::write(format!("process-{}", process::id()), "").unwrap();
        match &*action {
            "hang" => loop {
                std::thread::park()
            },
            "exit" => process::exit(3),
            _ => panic!("not today"),
        }
    }
    tokens.collect()
}

/// Gives the type a constant `TEXT`, which tells how the type of its last field is printed.
#[proc_macro_derive(Printed)]
pub fn printed(item: TokenStream) -> TokenStream {
    let fields = item.clone().into_iter().find_map(|token| match token {
        TokenTree::Group(fields) => Some(map(fields.stream(), &|token| token)),
        _ => None,
    });
    let text = fields.unwrap().into_iter().last().unwrap().to_string();
    let known = ["[u8; 4]", "(u8, u16)"].iter().position(|it| *it == text);
    let mut output = code(format!(
        "impl {} {{ const TEXT: u64 = {}; }}",
        type_name(item.clone()),
        known.map_or(0, |at| at + 1)
    ));
    // A span from the input shows that the macro does not read it all as one string.
    output.extend(code("const _: () = ();").into_iter().map(|mut token| {
        token.set_span(item.clone().into_iter().next().unwrap().span());
        token
    }));
    output
}

/// The text of the input's last token, in a literal with that token's span.
#[proc_macro]
pub fn last_text(input: TokenStream) -> TokenStream {
    let last = rebuilt(input).into_iter().last().unwrap();
    let mut text = Literal::string(&last.to_string());
    text.set_span(last.span());
    TokenTree::from(text).into()
}

/// The texts of the input's tokens, with a space between each two.
#[proc_macro]
pub fn joined(input: TokenStream) -> TokenStream {
    let texts: Vec<_> = rebuilt(input).into_iter().map(|token| token.to_string()).collect();
    TokenTree::from(Literal::string(&texts.join(" "))).into()
}

#[proc_macro]
pub fn own_line(_: TokenStream) -> TokenStream {
    number(Span::call_site().line() as u64)
}

#[proc_macro]
pub fn variable(_: TokenStream) -> TokenStream {
    number(env::var("TILE").map_or(8, |text| text.len() as u64))
}
