//! What the toolchain's std has, and the device library lacks, never yields to a user's item unnoticed.
//! `tools/platform-check newer-std` tries the same on a real newer release.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kernel_core::Toolchain;

use super::*;

/// A crate whose toolchain is taken to be newer than the one that the compiler follows.
fn built_by(rustc: impl Into<PathBuf>, items: &str, body: &str) -> MemorySource {
    let mut source = source(items, body);
    source.toolchain = Some(Toolchain {
        rustc: rustc.into(),
        release: "1.200.0".to_owned(),
    });
    source
}

/// A script that runs the installed rustc, with unstable features allowed and with these flags.
fn unstable_rustc(folder: &Path, flags: &str) -> PathBuf {
    let path = folder.join("rustc");
    // Another thread's child could inherit a file that this process is writing, and keep it busy.
    let script = format!("#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustc {flags} \"$@\"");
    let mut write = std::process::Command::new("sh");
    write
        .args(["-c", "echo \"$1\" >\"$0\""])
        .arg(&path)
        .arg(script);
    assert!(write.status().unwrap().success());
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    path
}

/// A crate with `RIVALS`, whose std has gained methods of their names.
fn with_gains(rustc: &Path, body: &str) -> MemorySource {
    let mut source = built_by(rustc, RIVALS, body);
    let features = "#![feature(uint_bit_width, iter_intersperse, array_try_map)]";
    (source.files.values_mut()).for_each(|text| text.insert_str(0, features));
    source
}

const RIVALS: &str = "
    trait Mine {
        fn bit_width(&self) -> u64 { 1 }
        fn try_map(&self) -> u64 { 1 }
        fn intersperse(&self) -> u64 { 1 }
        fn min(&self) -> u64 { 1 }
    }
    impl<T: ?Sized> Mine for T {}
    struct Plain;
    impl Plain { fn intersperse(&self) -> u64 { 2 } }
    struct Counter;
    impl Counter { fn intersperse(&self) -> u64 { 2 } }
    impl Iterator for Counter { type Item = u64; fn next(&mut self) -> Option<u64> { None } }
    struct Wide(u64);
    impl std::ops::Deref for Wide { type Target = u64; fn deref(&self) -> &u64 { &self.0 } }
    fn bounded<I: Iterator>(items: I) -> u64 { items.intersperse() }
    fn unbounded<T>(value: T) -> u64 { value.intersperse() + value.bit_width() }";

#[test]
fn a_method_that_std_has_gained_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let rustc = unstable_rustc(folder.path(), "");
    for (call, owner, advice) in [
        ("x.bit_width()", "`u64`", "<u64 as Mine>::bit_width"),
        ("(&x).bit_width()", "`u64`", "<u64 as Mine>::bit_width"),
        ("u64::bit_width(&x)", "`u64`", "<u64 as Mine>::bit_width"),
        ("[Plain].try_map()", "`[Plain; 1]`", "as Mine>::try_map"),
        ("(0..x).intersperse()", "`Range<u64>`", "as Mine>::"),
        (
            "Counter.intersperse()",
            "`Counter`",
            "<Counter>::intersperse",
        ),
        ("bounded(0..x)", "`intersperse`", "as Mine>::"),
    ] {
        let body = format!("*out = {call};");
        let error = refused(
            with_gains(&rustc, &body),
            "in Rust 1.200.0, std has its own",
        );
        assert!(error.message.contains(owner), "{error}");
        assert!(error.help.unwrap().contains(advice), "{call}");
    }
    // An unstable method of std loses to the user's.
    accepted(built_by("rustc", RIVALS, "*out = (0..x).intersperse();"));
}

#[test]
fn calls_that_std_cannot_take_are_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let body = "
        *out = <u64 as Mine>::bit_width(&x) + <Counter>::intersperse(&Counter) + (x as i64).bit_width()
            + Plain.intersperse() + Plain.min() + Plain.bit_width() + Wide(x).bit_width() + unbounded(x)
            + Some(Plain).min() + (1.5f32, x).min() + x.min(3);
        if !is_device() { x.bit_width(); }";
    accepted(with_gains(&unstable_rustc(folder.path(), ""), body));
}

/// No newer release is needed for this: the device library has only a part of each module.
#[test]
fn a_glob_of_std_hides_what_is_further_out() {
    let with_glob = |body: &str| {
        let items =
            "fn set_hook(x: u64) -> u64 { x } fn mine(x: u64) -> u64 { x } type PanicHookInfo = u64;
            mod relay { pub use std::panic::*; }";
        let mut source = source(items, body);
        source.toolchain = Some(Toolchain::own("rustc".into()));
        source
    };
    for body in [
        "use std::panic::*; *out = set_hook(x);",
        "let take_hook = |x| x; { use std::panic::*; *out = take_hook(x); }",
        "use relay::*; *out = set_hook(x);",
        "use relay::set_hook; *out = set_hook(x);",
        "use std::panic::*; *out = size_of::<PanicHookInfo>() as u64;",
    ] {
        refused(with_glob(body), "comes from the glob of `std::");
    }
    accepted(with_glob(
        "use std::{cmp::Ordering::*, f32::consts::*, panic::*}; *out = mine(x);",
    ));
    accepted(with_glob(
        "use {crate::set_hook, std::panic::*}; *out = set_hook(x);",
    ));
}

const LAYOUTS: &str = "
    use std::{cell::Cell, mem::*, num::NonZero, ptr::NonNull};
    struct Mixed { a: u8, b: u32, c: u16, d: u64, e: bool, f: [u16; 3], g: char }
    #[repr(C, align(16))] struct Fixed(u8, u64);
    #[repr(i8)] enum Signed { A(u16) = -3, B, C { c: bool } = 7 }
    enum Nested { A(Option<Mixed>, &'static str), B(Signed), C(std::convert::Infallible) }
    union Either { a: ManuallyDrop<Fixed>, b: (u8, u32) }
    struct Node(Option<NonNull<Node>>, Cell<NonZero<u8>>, MaybeUninit<Node2>, std::marker::PhantomData<str>);
    struct Node2(Result<u8, Fixed>, std::ops::RangeInclusive<u16>, *mut [u8]);
    struct Open<T: ?Sized>(u8, u32, u8, Cell<T>);";

#[test]
fn layouts_that_a_kernel_observes_are_confirmed() {
    let all = "let closure = move || (x, x as u8);
        *out = (size_of::<(Nested, Either, Node, Open<u64>, Simd<f32, 4>)>() + size_of_val(&closure)
            + size_of_val(&[(1u8, x)][..]) + align_of::<Signed>() + offset_of!(Mixed, c)) as u64;";
    accepted(built_by("rustc", LAYOUTS, all));

    let folder = tempfile::tempdir().unwrap();
    let shuffling = unstable_rustc(folder.path(), "-Zrandomize-layout -Zlayout-seed=1");
    for observed in [
        "size_of::<Option<[Mixed; 2]>>()",
        "offset_of!(Mixed, a)",
        "[0u8; size_of::<Mixed>()].len()",
        "unsafe { transmute::<[u8; 32], Mixed>([0; 32]) }.a",
    ] {
        let body = format!("*out = {observed} as u64;");
        refused(
            built_by(&shuffling, LAYOUTS, &body),
            "differently from Rust 1.95",
        );
    }
    let unobserved =
        "*out = size_of::<Fixed>() as u64 + [(1u8, x, 2u16)].iter().map(|t| t.1).sum::<u64>();";
    accepted(built_by(&shuffling, LAYOUTS, unobserved));
}

#[test]
fn a_rustc_that_gives_no_answer_confirms_nothing() {
    for rustc in ["true", "/no/such/rustc"] {
        refused(built_by(rustc, RIVALS, "*out = Plain.min();"), "cannot ask");
        accepted(built_by(rustc, RIVALS, "*out = x.min(3);"));
    }
}
