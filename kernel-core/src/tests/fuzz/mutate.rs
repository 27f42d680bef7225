//! A damaged program compiles or gets an error: the compiler never panics, hangs or aborts.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use crate::{Compiler, MemorySource};
use fastrand::Rng;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::tests::fuzz::{MODES, job, keep, mount, report, seeds};

const MUTANTS_PER_CRATE: usize = 200;
/// Far longer than any compilation that ends.
const TIMEOUT: Duration = Duration::from_secs(300);

/// Words that can often stand for one another, so that a mutant gets past the parser.
const FAMILIES: [&str; 6] = [
    "u8 i8 u32 i64 u64 usize u128 f32 f64 bool char str _ Self ! () [u8] (u8,u64) &u64 [u64;0]",
    "+ - * / % ^ & | << >> == < && || = += .. ..=",
    "0 1 2 64 255 -1 1.5 1e999 4294967296 340282366920938463463374607431768211456 'a' \"s\" b\"s\" true () [] None",
    "const static let type",
    "struct enum union trait mod",
    "break continue return loop{} self Self super crate x case",
];
const INSERTIONS: &str = "& &mut * - ! ? mut ref move const unsafe async dyn impl .. , ; .0 () [0] [..] ::<u8> ::<_> <T> .await .clone() .into() ||";

#[derive(Clone)]
enum Token {
    /// A word, a literal, a lifetime or a whole operator.
    Text(String),
    Group(Delimiter, Vec<Token>),
}

fn tokens(stream: TokenStream) -> Vec<Token> {
    let (mut all, mut joined) = (Vec::new(), String::new());
    for tree in stream {
        match &tree {
            TokenTree::Group(group) => {
                all.push(Token::Group(group.delimiter(), tokens(group.stream())))
            }
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => {
                joined.push(punct.as_char())
            }
            _ => all.push(Token::Text(std::mem::take(&mut joined) + &tree.to_string())),
        }
    }
    all
}

fn spell(tokens: &[Token]) -> String {
    let one = |token: &Token| match token {
        Token::Text(text) if text == ";" => ";\n".to_owned(),
        Token::Text(text) => format!("{text} "),
        Token::Group(Delimiter::Brace, inside) => format!("{{\n{}}}\n", spell(inside)),
        Token::Group(Delimiter::Bracket, inside) => format!("[{}] ", spell(inside)),
        Token::Group(_, inside) => format!("({}) ", spell(inside)),
    };
    tokens.iter().map(one).collect()
}

/// The indices that lead to each token.
fn paths(tokens: &[Token]) -> Vec<Vec<usize>> {
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        all.push(vec![at]);
        if let Token::Group(_, inside) = token {
            all.extend(
                paths(inside)
                    .into_iter()
                    .map(|rest| [vec![at], rest].concat()),
            );
        }
    }
    all
}

/// A random token, as its list and its index there.
fn pick<'t>(mut tokens: &'t mut Vec<Token>, random: &mut Rng) -> (&'t mut Vec<Token>, usize) {
    let mut path = random.choice(paths(tokens)).unwrap();
    let last = path.pop().unwrap();
    for at in path {
        let Token::Group(_, inside) = &mut tokens[at] else {
            unreachable!()
        };
        tokens = inside;
    }
    (tokens, last)
}

fn word(words: &str, random: &mut Rng) -> Token {
    Token::Text(
        random
            .choice(words.split(' ').collect::<Vec<_>>())
            .unwrap()
            .to_owned(),
    )
}

fn edit(file: &mut Vec<Token>, random: &mut Rng) {
    let (list, at) = pick(file, random);
    let borrowed = list[at..list.len().min(at + random.usize(1..5))].to_vec();
    let (list, at) = pick(file, random);
    let own = spell(&list[at..=at]);
    let family = FAMILIES
        .iter()
        .find(|family| family.split(' ').any(|word| word == own.trim()));
    // Up to the end of a field, an argument, a statement or an item.
    let ends = |token: &Token| {
        matches!(token, Token::Group(Delimiter::Brace, _))
            || matches!(token, Token::Text(text) if text == "," || text == ";")
    };
    let end = list[at..]
        .iter()
        .position(ends)
        .map_or(list.len(), |last| at + last + 1);
    match random.usize(..12) {
        0 => _ = list.remove(at),
        1 => _ = list.drain(at..end),
        2 => _ = list.splice(at..at, list[at..end].to_vec()),
        3 => list.insert(at, word(INSERTIONS, random)),
        4 => _ = list.splice(at..=at, borrowed),
        5 => {
            let other = random.usize(..list.len());
            list.swap(at, other);
        }
        6 => list[at] = word(random.choice(FAMILIES).unwrap(), random),
        7 | 8 if let Some(family) = family => list[at] = word(family, random),
        _ => list[at] = borrowed[0].clone(),
    }
}

/// One of `cases` after a few edits. Most mutants parse, as the others get no further.
fn mutant(cases: &[Vec<Token>], seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut file = random.choice(cases).unwrap().clone();
    let mut edits = random.usize(1..4);
    while edits > 0 {
        let mut edited = file.clone();
        edit(&mut edited, random);
        if !edited.is_empty()
            && (random.usize(..50) == 0
                || syn::parse_file(&spell(&edited)).is_ok()
                || syn::parse_file(&spell(&file)).is_err())
        {
            (file, edits) = (edited, edits - 1);
        }
    }
    spell(&file)
}

fn language_cases() -> Vec<Vec<Token>> {
    let folder = std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/language/cases"
    ));
    let mut paths: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path| tokens(std::fs::read_to_string(path).unwrap().parse().unwrap());
    paths.iter().map(read).collect()
}

#[test]
fn mutants_never_crash_the_compiler() {
    let (cases, seeds) = (language_cases(), seeds(60).collect::<Vec<_>>());
    let (mut compiled, mut refused, mut failures) = (0, 0, 0);
    for batch in seeds.chunks(MUTANTS_PER_CRATE) {
        let mutants: Vec<_> = batch
            .iter()
            .map(|&seed| (seed, mutant(&cases, seed)))
            .collect();
        let mut source = MemorySource::new(batch.iter().copied().map(mount).collect::<String>());
        source.files.extend(
            mutants
                .iter()
                .map(|(seed, text)| (format!("p{seed}.rs").into(), text.clone())),
        );
        let compiler = Arc::new(Compiler::new(Arc::new(source)));
        for (seed, text) in mutants {
            // An abort leaves no time to say which mutant it was.
            keep("last_mutant.rs", &format!("// seed {seed}\n{text}"));
            let (compiler, (outcomes, inbox)) = (compiler.clone(), channel());
            let job = job(seed, MODES[seed as usize % MODES.len()]);
            std::thread::spawn(move || outcomes.send(compiler.compile(job).err()));
            let Ok(outcome) = inbox.recv_timeout(TIMEOUT) else {
                report(
                    "mutant",
                    seed,
                    &text,
                    "the compiler hangs, or a panic escapes it",
                );
                panic!("no answer from the compiler");
            };
            let is_crash =
                |error: &&crate::Diagnostic| error.message.contains("internal compiler error");
            match outcome {
                None => compiled += 1,
                Some(ref errors) if let Some(crash) = errors.iter().find(is_crash) => {
                    report("mutant", seed, &text, &crash.message);
                    failures += 1;
                }
                Some(_) => refused += 1,
            }
        }
        eprintln!("mutants: {compiled} compiled, {refused} refused, {failures} failures");
    }
    assert_eq!(failures, 0);
    assert!(
        seeds.len() < 60 || compiled > 0,
        "one mutant spoils the others of its crate"
    );
}
