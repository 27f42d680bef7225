//! Finding the kernel and its files.

use super::*;

const PROGRAM: &str = "fn k(x: u64, out: &mut u64) {\n    let text = \"a\nb\";\n    *out = größe(x) + text.len() as u64;\n}\nfn größe(x: u64) -> u64 {\n    x / 3\n}\n";

#[test]
fn a_file_as_people_save_it_gives_the_same_code() {
    let clean = accepted(MemorySource::new(PROGRAM)).ptx.text;
    let decomposed = PROGRAM.replacen("fn größe", "fn gro\u{308}ße", 1);
    for saved in [PROGRAM.replace('\n', "\r\n"), format!("\u{feff}{PROGRAM}")] {
        assert_eq!(accepted(MemorySource::new(saved)).ptx.text, clean);
    }
    accepted(MemorySource::new(decomposed));
    accepted(MemorySource::new(format!(
        "#!/usr/bin/env script\n{PROGRAM}"
    )));
}

#[test]
fn a_panic_counts_columns_as_rustc_does() {
    let compiled = accepted(source("", "\t*out = /*日本*/ 1 / x;"));
    let columns: Vec<_> = compiled
        .locations
        .iter()
        .map(|(_, position)| position.column)
        .collect();
    assert_eq!(columns, [21]);
}

#[test]
fn modules_are_found_where_rustc_finds_them() {
    let items = "mod flat; mod folder; #[path = \"odd place/x.rs\"] mod moved; mod inline { pub mod leaf; }";
    let mut source = source(
        items,
        "*out = flat::child::N + folder::child::N + moved::child::N + inline::leaf::N + flat::beside::N;",
    );
    let (parent, leaf) = (
        "pub mod child;",
        "pub const N: u64 = include!(\"/one.in\");",
    );
    for (path, text) in [
        (
            "flat.rs",
            "pub mod child; #[path = \"beside.rs\"] pub mod beside;",
        ),
        ("flat/child.rs", leaf),
        ("beside.rs", leaf),
        ("folder/mod.rs", parent),
        ("folder/child.rs", leaf),
        ("odd place/x.rs", parent),
        ("odd place/child.rs", leaf),
        ("inline/leaf.rs", leaf),
        ("/one.in", "1"),
    ] {
        source.files.insert(path.into(), text.to_owned());
    }
    accepted(source);
}

#[test]
fn the_source_must_have_the_body_that_rustc_saw() {
    let compiler = Compiler::new(Arc::new(source("", "*out = x;")));
    let with_body = |body: &str| {
        let mut job = job("k");
        job.kernel.body = Some(body.to_owned());
        compiler.compile(job)
    };
    assert!(with_body("{ * out = x ; }").is_ok());
    assert!(
        with_body("{ *out = x + 1; }").unwrap_err()[0]
            .message
            .contains("with the body that rustc gave it")
    );
    assert!(
        compiler.compile(job("absent")).unwrap_err()[0]
            .message
            .contains("cannot find `absent`")
    );
}

#[test]
fn every_cfg_that_was_used_is_given_to_rustc_to_confirm() {
    let mut source = source(
        "#[cfg(feature = \"wide\")] const N: u64 = 1; #[cfg(windows)] const N: u64 = 2;",
        "*out = N;",
    );
    source
        .settings
        .cfg
        .insert(("feature".to_owned(), Some("wide".to_owned())));
    assert_eq!(
        accepted(source).cfgs,
        [
            ("feature = \"wide\"".to_owned(), true),
            ("windows".to_owned(), false)
        ]
    );
}

#[test]
fn identical_kernels_are_told_apart_by_the_text_of_module_path() {
    let text = "macro_rules! make { () => { fn k(x: u64, out: &mut u64) { *out = x; } } }
        mod r#type { make!(); } mod other { make!(); }";
    let mut job = job("k");
    job.kernel.position = Some(kernel_core::Position {
        file: "main.rs".to_owned(),
        line: 1,
        column: 32,
    });
    let compiled = Compiler::new(Arc::new(MemorySource::new(text))).compile(job);
    assert_eq!(compiled.unwrap().origin.unwrap().module, "main::r#type");
}
