//! When procedural macros run, and what follows if they cannot. `tests/builds` compares real ones with rustc.

use std::sync::Mutex;

use kernel_core::*;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::*;

/// Macros that ignore their input. Each gives the text beside its name, or fails if that is empty.
struct Macros {
    settings: MacroCrateSettings,
    outputs: Vec<(&'static str, MacroKind, String)>,
    runs: Mutex<Vec<String>>,
}

fn tokens(stream: TokenStream) -> Vec<Token> {
    let kind = |token| match token {
        TokenTree::Ident(ident) => TokenKind::Ident(ident.to_string()),
        TokenTree::Literal(literal) => TokenKind::Literal(literal.to_string()),
        TokenTree::Punct(p) => TokenKind::Punct(p.as_char() as u8, p.spacing() == Spacing::Joint),
        TokenTree::Group(group) => {
            let brackets = match group.delimiter() {
                Delimiter::Brace => Brackets::Curly,
                Delimiter::Bracket => Brackets::Square,
                _ => Brackets::Round,
            };
            TokenKind::Group(brackets, tokens(group.stream()))
        }
    };
    let span = TokenSpan::CALL_SITE;
    let kinds = stream.into_iter().map(kind);
    kinds.map(|kind| Token { kind, span }).collect()
}

impl MacroCrate for Macros {
    fn settings(&self) -> &MacroCrateSettings {
        &self.settings
    }

    fn macros(&self) -> Result<Vec<(String, MacroKind)>, String> {
        let list = self
            .outputs
            .iter()
            .map(|(name, kind, _)| (name.to_string(), *kind));
        let list = Some(Vec::from_iter(list)).filter(|list| !list.is_empty());
        list.ok_or("there is no server".to_owned())
    }

    fn has_helper(&self, _: &str, _: &str) -> Result<bool, String> {
        Ok(false)
    }

    fn has_state(&self) -> bool {
        false
    }

    fn expand(
        &self,
        invocation: &Invocation,
        _: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String> {
        self.runs.lock().unwrap().push(invocation.name.clone());
        let (.., text) = (self.outputs.iter().find(|entry| entry.0 == invocation.name)).unwrap();
        match text.as_str() {
            "" => Err("it fails".to_owned()),
            "input" => Ok(invocation.input.clone()),
            text => Ok(tokens(text.parse().unwrap())),
        }
    }
}

impl Macros {
    fn of(outputs: &[(&'static str, MacroKind, &str)]) -> Arc<Macros> {
        Arc::new(Macros {
            settings: MacroCrateSettings {
                name: "macros".to_owned(),
                identity: "macros".to_owned(),
                edition: Edition::E2021,
            },
            outputs: Vec::from_iter(
                outputs
                    .iter()
                    .map(|&(name, kind, text)| (name, kind, text.into())),
            ),
            runs: Mutex::default(),
        })
    }

    /// `number!` gives this text.
    fn with(number: &str) -> Arc<Macros> {
        Macros::of(&[
            ("number", MacroKind::Call, number),
            ("same", MacroKind::Call, "input"),
            ("fails", MacroKind::Call, ""),
            ("Derive", MacroKind::Derive, "const DERIVED: u64 = 1;"),
            ("Fails", MacroKind::Derive, ""),
            ("attribute", MacroKind::Attribute, "input"),
        ])
    }

    fn serve(self: &Arc<Macros>, mut source: MemorySource) -> MemorySource {
        let macros = Dependency::ProcMacro(self.clone());
        source.dependencies.insert("macros".to_owned(), macros);
        source
    }

    fn runs(&self) -> String {
        let mut runs = self.runs.lock().unwrap().clone();
        runs.sort();
        runs.join(" ")
    }
}

/// The job for `k` with its position, as the attribute gives it.
fn placed_job() -> Job {
    let mut job = job("k");
    job.kernel.position = Some(Position {
        file: "main.rs".to_owned(),
        line: 1,
        column: 31,
    });
    job
}

#[test]
fn a_macro_runs_only_if_the_kernel_can_depend_on_it() {
    let items = "mod near { pub use crate::plain::*; pub use crate::plain::N; #[derive(macros::Derive)] struct T; }
        mod plain { pub const N: u64 = 1; pub const M: u64 = 2; pub struct S(pub u64); }
        mod far {
            use macros::*;
            #[attribute] fn main() {}
            fn host() { number!(); }
            same! { struct U; }
            #[derive(Clone, Fails)] struct V;
        }";
    for (body, runs) in [
        ("*out = near::N + x.count_ones() as u64;", ""),
        ("*out = near::M + x;", "Derive"),
        ("*out = near::S(x).0;", "Derive Fails attribute number same"),
    ] {
        let macros = Macros::with("2");
        let compiler = Compiler::new(Arc::new(macros.serve(source(items, body))));
        compiler.compile(placed_job()).unwrap();
        assert_eq!(macros.runs(), runs, "{body}");
    }
}

#[test]
fn a_cached_kernel_follows_a_macros_output_and_the_values_that_it_names() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut seen = Vec::new();
    for (number, value) in [("2", 3), ("4", 3), ("VALUE", 3), ("VALUE", 5)] {
        let items = format!("const VALUE: u64 = {value};");
        let source =
            Arc::new(Macros::with(number).serve(source(&items, "*out = x ^ macros::number!();")));
        let cached = Compiler::with_cache(source.clone(), folder.path().to_owned(), 1 << 30);
        let [cached, fresh] =
            [cached, Compiler::new(source)].map(|c| c.compile(placed_job()).unwrap().ptx.text);
        assert!(
            cached == fresh && !seen.contains(&fresh),
            "{number} {value}"
        );
        seen.push(fresh);
    }
}

#[test]
#[cfg(unix)]
fn a_dependencys_expansions_are_stored_until_it_is_built_again() {
    let folder = tempfile::TempDir::new().unwrap();
    for (build, term, runs) in [("old", 1, "number"), ("old", 2, ""), ("new", 2, "number")] {
        let macros = Macros::with("2");
        let mut library = macros.serve(MemorySource::new("pub const N: u64 = macros::number!();"));
        library.settings.identity = build.to_owned();
        let mut source = source("", &format!("*out = library::N + {term};"));
        (source.dependencies).insert("library".to_owned(), Dependency::Library(Arc::new(library)));
        let compiler = Compiler::with_cache(Arc::new(source), folder.path().to_owned(), 1 << 30);
        compiler.compile(placed_job()).unwrap();
        assert_eq!(macros.runs(), runs, "{build} {term}");
    }
}

#[test]
fn what_depends_on_a_failed_expansion_is_refused() {
    let failing = |items: &str, body: &str| Macros::with("2").serve(source(items, body));
    for (items, body) in [
        ("", "*out = macros::fails!();"),
        ("macros::fails!();", "*out = made(x);"),
        ("#[derive(macros::Fails)] struct S;", "*out = S.made();"),
        ("#[derive(macros::Fails)] struct S;", "let _ = S.clone();"),
        ("#[derive(macros::Fails)] struct S;", "let _ = S + S;"),
        // The stub could not name this type.
        ("", "#[derive(macros::Fails)] struct S(u64); *out = S(x).0;"),
    ] {
        refused(failing(items, body), "it fails");
    }
    let grouped = "macro_rules! twice { ($x:expr) => { macros::same!($x * 2) }; }";
    refused(
        failing("", &format!("{grouped} *out = twice!(x + 1);")),
        "may or may not keep together",
    );
    accepted(failing("", &format!("{grouped} *out = twice!(x.pow(2));")));
    let endless = Macros::with("macros::number!()").serve(source("", "*out = macros::number!();"));
    refused(endless, "levels deep");
}

#[test]
fn rustc_is_asked_to_confirm_what_a_failed_expansion_must_not_make() {
    let items = "use macros::*; #[derive(Clone, Copy, Serialize)] #[serde(flat)] struct Plain(u64);
        struct Owned<'a, T>(&'a T);
        trait Get { fn get(&self) -> u64 { 1 } } impl Get for Plain {}
        trait Rival { fn get(self) -> u64; }";
    let body = "*out = Plain(x).get() + Owned(&x).0; drop(x);";
    let assumptions = accepted(Macros::of(&[]).serve(source(items, body))).assumptions;
    let has = |owner: &str, missing: MissingItem| {
        let found = assumptions
            .iter()
            .find(|a| a.owner == owner && a.missing == missing);
        found.is_some_and(|assumption| assumption.message.contains("there is no server"))
    };
    let drop = || MissingItem::Impl("::core::ops::Drop".into());
    assert!(has("crate::r#Owned<u64>", drop()), "{assumptions:#?}");
    assert!(!has("crate::r#Plain<>", drop()));
    assert!(has("crate::r#Plain<>", MissingItem::Member("get".into())));
    assert!(has(
        "crate::r#Plain<>",
        MissingItem::Impl("crate::r#Rival".into())
    ));
    assert!(has("crate", MissingItem::Constant("x".into())));
    assert!(has("crate", MissingItem::Value("drop".into())));
    let shadowed = source(
        "use macros::Default; #[derive(Default)] struct S(u64);",
        "*out = S::default().0;",
    );
    refused(Macros::of(&[]).serve(shadowed), "there is no server");
}

#[test]
fn rustc_is_asked_about_each_impl_that_would_change_a_call() {
    let items = "#[derive(Clone, Copy, macros::Serialize)] struct G<T>(T);
        impl std::ops::Deref for G<u64> { type Target = u64; fn deref(&self) -> &u64 { &self.0 } }
        trait ByRef { fn get(&self) -> u64 { 1 } } impl ByRef for u64 {} impl ByRef for G<u16> {}
        trait ByValue: Sized { fn take(self) -> u64 { 1 } } impl ByValue for G<u8> {}
        trait Rival { fn get(self) -> u64; fn send(&mut self) -> u64; }
        impl G<i8> { fn get(&self) -> u64 { 2 } }
        impl<T: Send> G<T> { fn send(self) -> u64 { 1 } } struct Raw(*const u8);
        mod m {
            trait Private { fn get(&self) -> u64 { 1 } } impl Private for crate::G<u32> {}
            pub fn get(g: &mut crate::G<u32>) -> u64 { g.get() }
        }";
    let has_impl = |path: &str| MissingItem::Impl(path.into());
    let (rival, uncertain) = (has_impl("crate::r#Rival"), "G(Raw(0 as _)).send()");
    let own_get = MissingItem::Member("get".into());
    for (call, owner, missing) in [
        ("G(x).get()", "G<u64>", has_impl("crate::r#ByRef")),
        ("(&G(0u8)).take()", "&G<u8>", has_impl("crate::r#ByValue")),
        ("x.get()", "u64", rival.clone()),
        ("G(0u16).get()", "G<u16>", own_get.clone()),
        (uncertain, "G<Raw<>>", rival),
        (uncertain, "G<Raw<>>", has_impl("::core::ops::Deref")),
        // The kernel cannot name `Private`, but neither can the macro.
        ("m::get(&mut G(0))", "G<u32>", own_get),
    ] {
        let source = source(items, &format!("*out = {call};"));
        let assumptions = accepted(Macros::of(&[]).serve(source)).assumptions;
        let is_asked = (assumptions.iter())
            .any(|a| a.owner.replace("crate::r#", "") == owner && a.missing == missing);
        assert!(is_asked, "{call}: {assumptions:#?}");
    }
}
