//! Kernels whose code comes from other procedural macros.

use std::fs;
use std::path::Path;

use crate::project::{DEPENDENCIES, Project, failed, succeeded};

/// A program that depends on the crates in the folder `macros`.
fn project(name: &str, main: &str) -> Project {
    let dependencies = "macros = { path = \"macros\" }\nlibrary = { path = \"library\" }";
    let project = Project::new(name, &format!("{DEPENDENCIES}\n{dependencies}"));
    project.package("macros", "macros", 2018, "[lib]\nproc-macro = true");
    project.write("macros/src/lib.rs", include_str!("macros/macros.rs"));
    let rest = "authors = [\"A\", \"B\"]\n[dependencies]\nmacros = { path = \"../macros\" }";
    project.package("library", "library", 2021, rest);
    project.write("library/src/lib.rs", include_str!("macros/library.rs"));
    let script = r#"fn main() { println!("cargo::rustc-env=FROM_SCRIPT=1"); }"#;
    project.write("library/build.rs", script);
    project.write("library/number", "1");
    project.write("number", "2");
    project.write("src/main.rs", main);
    project
}

#[test]
fn expansions_are_those_of_rustc() {
    let project = project("expansions", include_str!("macros/cases.rs"));
    project.cargo("run");
    // No cache may keep what a macro made of a file, or what an older macro made.
    project.write("number", "3");
    project.edit("src/main.rs", "", "");
    project.cargo("run");
    project.edit("macros/src/lib.rs", "Self(42)", "Self(43)");
    project.cargo("run");
}

/// A crate with a kernel for each body, and `items`.
fn kernels(items: &str, bodies: &[&str]) -> String {
    let kernel = |(at, body)| format!("#[kernel] fn k{at}(x: &mut u64) {{ {body} }}\n");
    let kernels = String::from_iter(bodies.iter().enumerate().map(kernel));
    format!("#![allow(warnings)]\nuse kernel_rt::prelude::*;\n{items}\n{kernels}fn main() {{}}")
}

#[test]
fn a_macro_that_misbehaves_is_named_and_leaves_no_process() {
    let bodies = [
        "*x = macros::misbehaves!(panic 1);",
        "*x = macros::misbehaves!(hang 1);",
        "*x = macros::misbehaves!(exit 1);",
        "*x = macros::counts!();",
        "*x = macros::seeded!();",
        "*x = macros::same!(1);",
    ];
    let project = project("misbehaving", &kernels("", &bodies));
    let mut check = project.command("check");
    let errors = failed(check.env("KERNEL_MACRO_SECONDS", "3").output().unwrap());
    for error in [
        "`misbehaves!`: it panics: not today",
        "`misbehaves!`: it runs for more than 3 s",
        "`misbehaves!`: the process that runs it ends (exit status: 3)",
        "`counts!`: its output differs from one run to the next",
        "`seeded!`: its output differs from one run to the next",
    ] {
        assert!(errors.contains(error), "{error} is not in {errors}");
    }
    assert!(!errors.contains("`same!`"), "{errors}");
    let names = fs::read_dir(&project.folder).unwrap().flatten();
    let names = names.filter_map(|file| file.file_name().into_string().ok());
    let processes =
        Vec::from_iter(names.filter_map(|name| name.strip_prefix("process-").map(str::to_owned)));
    assert!(processes.len() >= 3);
    for id in processes {
        assert!(
            !Path::new("/proc").join(&id).exists(),
            "process {id} is left"
        );
    }
}

#[test]
fn rustc_confirms_what_a_failed_macro_must_not_have_made() {
    let items = |made: &str| {
        format!(
            "struct S<'a>(&'a mut u64);
             trait Get {{ fn get(&self) -> u64 {{ 1 }} }} impl Get for S<'_> {{}}
             trait Rival {{ fn get(self) -> u64; }}
             macros::misbehaves!(panic macros::parsed!{{\"{made}\"}});"
        )
    };
    let body = "let y = S(x).get(); match y { limit => *x = size_of::<Option<u8>>() as u64 + limit, _ => {} }";
    let project = project("unexpanded", &kernels(&items("fn limit() {}"), &[body]));
    succeeded(project.command("check").output().unwrap());
    let made = "impl Drop for S<'_> { fn drop(&mut self) {} }
        impl S<'_> { fn get(self) -> u64 { 2 } }
        impl Rival for S<'_> { fn get(self) -> u64 { 3 } }
        const limit: u64 = 7; fn size_of<T>() -> usize { 9 } struct Option<T>(T);";
    project.write(
        "src/main.rs",
        &kernels(&items(&made.replace('\n', "")), &[body]),
    );
    let errors = failed(project.command("check").output().unwrap());
    for error in [
        "a macro gives `S` an impl of `Drop`, and the kernel compiler cannot expand `misbehaves!`",
        "a macro gives `S` an impl of `Rival`",
        "a macro gives `S` its own `get`",
        "AVariableAsTheKernelCompilerCannotExpandAMacro",
        "`size_of` is ambiguous",
        "`Option` is ambiguous",
    ] {
        assert!(errors.contains(error), "{error} is not in {errors}");
    }
}
