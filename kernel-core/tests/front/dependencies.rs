//! A dependency is read on demand, and nothing in it is missed for that.

use super::*;

/// A macro like `cfg_if!`. A call by its path is not expanded until it is needed.
const PASS_ON: &str = "#[macro_export] macro_rules! pass_on { ($($item:item)*) => { $($item)* } }";

/// A crate that depends on `dep`, which has `PASS_ON` and these files. The first is its root.
fn depending_on(files: &[(&str, &str)], items: &str, body: &str) -> MemorySource {
    let mut library = MemorySource::new(format!("{PASS_ON} {}", files[0].1));
    (library.settings.name, library.settings.identity) = ("dep".into(), "dep".into());
    let others = files[1..].iter();
    (library.files).extend(others.map(|&(path, text)| (path.into(), text.into())));
    let mut source = source(items, body);
    let library = Dependency::Library(Arc::new(library));
    source.dependencies.insert("dep".into(), library);
    source
}

#[test]
fn an_impl_in_a_module_that_a_macro_declares_is_found() {
    let files = [
        ("lib.rs", "pub struct S; mod system;"),
        ("system.rs", "crate::pass_on! { mod unix; }"),
        (
            "system/unix.rs",
            "impl Drop for crate::S { fn drop(&mut self) {} }",
        ),
    ];
    let body = "const { assert!(core::mem::needs_drop::<dep::S>()) }";
    accepted(depending_on(&files, "", body));
}

#[test]
fn an_exported_macro_is_found_whatever_its_name() {
    let rules =
        |name| format!("#[macro_export] macro_rules! {name} {{ ($($any:tt)*) => {{ 7 }} }}");
    let macros = format!(
        "{} crate::pass_on! {{ {} }}",
        rules("twice"),
        rules("matches")
    );
    let root = "mod macros; mod f { pub fn twice() {} } pub use f::twice;";
    let files = [("lib.rs", root), ("macros.rs", &macros)];
    let body = "const { assert!(dep::twice!() + matches!(1, 1) == 14) }";
    accepted(depending_on(&files, "use dep::matches;", body));
}

#[test]
fn an_impl_counts_before_the_body_names_its_type() {
    let root = "#[derive(Default)] pub struct W(u64); pub fn take(w: W) -> u64 { w.0 }
                impl PartialEq<W> for u64 { fn eq(&self, w: &W) -> bool { *self == w.0 } }";
    let body = "let w = Default::default(); let same = x == w; *out = dep::take(w) + same as u64;";
    accepted(depending_on(&[("lib.rs", root)], "", body));
}
