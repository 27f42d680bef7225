//! Kernels whose code comes from other procedural macros.

use std::fs;
use std::path::Path;

use crate::project::{DEPENDENCIES, Project, failed, succeeded};

/// A program that depends on the crates in the folder `macros`.
fn project(name: &str, main: &str) -> Project {
    let dependencies = "macros = { path = \"macros\" }\nlibrary = { path = \"library\" }\n\
                        stateful = { path = \"stateful\" }";
    let project = Project::new(name, &format!("{DEPENDENCIES}\n{dependencies}"));
    project.package("macros", "macros", 2018, "[lib]\nproc-macro = true");
    project.write("macros/src/lib.rs", include_str!("macros/macros.rs"));
    project.package("stateful", "stateful", 2021, "[lib]\nproc-macro = true");
    project.write("stateful/src/lib.rs", include_str!("macros/stateful.rs"));
    let rest = "authors = [\"A\", \"B\"]\n[dependencies]\nmacros = { path = \"../macros\" }";
    project.package("library", "library", 2021, rest);
    // Projects share a target folder, where cargo would take their copies of a package for one.
    for package in ["macros", "stateful", "library"] {
        let manifest = format!("{package}/Cargo.toml");
        project.edit(&manifest, "0.1.0", &format!("0.1.0-{name}"));
    }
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
        "*x = stateful::counts!();",
        "*x = macros::own_line!();",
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
        "`own_line!`: it asks for the position",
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

/// A program that prints what a kernel and the host make of `value`.
fn comparison(items: &str, value: &str) -> String {
    format!(
        "#![allow(warnings)]\nuse kernel_rt::prelude::*;\n{items}
        fn value() -> u64 {{ {value} }}
        #[kernel] fn k(x: &mut u64) {{ *x = value(); }}
        fn main() {{
            let device = Device::open().unwrap();
            let mut x = device.zeros::<u64>(1).unwrap();
            k::launch(&device, 1, &mut x).unwrap();
            print!(\"{{}} {{}}\", x.to_vec().unwrap()[0], value());
        }}"
    )
}

#[test]
fn a_failed_macro_casts_no_doubt_on_types_that_it_cannot_name() {
    let items = "macros::misbehaves!(panic);
        mod m { struct Private(u64); pub fn get() -> u64 { let p = Private(1); p.0 } }";
    let value =
        "struct Local(u64); let (l, o) = (Local(20), library::Exported(300)); m::get() + l.0 + o.0";
    let project = project("doubts", &comparison(items, value));
    let library = "macros::misbehaves!(panic); mod inner { pub struct Exported(pub u64); } pub use inner::Exported;";
    project.write("library/src/lib.rs", library);
    assert_eq!(project.cargo("run"), "321 321");
    project.edit(
        "src/main.rs",
        "mod m {",
        "mod m { macros::misbehaves!(panic);",
    );
    let errors = failed(project.command("check").output().unwrap());
    let error = "the macro at src/main.rs:4:17 might give `Private` an impl of `Drop`";
    assert!(errors.contains(error), "{errors}");
}

#[test]
fn a_stripped_library_is_refused_only_where_it_asks_for_a_position() {
    let items = "#[derive(macros::Default)] struct S(u64);";
    let project = project(
        "stripped",
        &comparison(items, "macros::same!(S::default().0)"),
    );
    let run = "run --config profile.dev.package.macros.strip=true";
    assert_eq!(project.cargo(run), "42 42");
    project.write("src/main.rs", &comparison("", "macros::own_line!()"));
    let errors = failed(project.command(run).output().unwrap());
    assert!(errors.contains("it asks for the position"), "{errors}");
}

#[test]
fn a_macro_with_state_sees_the_items_before_it() {
    let items = "#[stateful::register(1)] fn a() {}
        mod m { #[stateful::register(2)] fn b() {} mod n { #[stateful::register(3)] fn c() {} } }
        #[stateful::register(4)] fn d() {}
        mod last { fn e() {} }";
    let project = project("state", &comparison(items, "stateful::registered!()"));
    assert_eq!(project.cargo("run"), "1234 1234");
    project.edit("src/main.rs", "fn e", "#[stateful::register(5)] fn e");
    assert_eq!(project.cargo("run"), "12345 12345");
}

#[test]
fn a_dependency_is_not_expanded_with_what_rustc_did_not_see() {
    let project = project("stale", &comparison("", "0"));
    // Otherwise cargo would watch every file of the package, for the script's sake.
    project.edit(
        "library/build.rs",
        "cargo::",
        "cargo::rerun-if-changed=build.rs\ncargo::",
    );
    project.cargo("build");
    let refuses = |value, why| {
        project.write("src/main.rs", &comparison("", value));
        let errors = failed(project.command("build").env("TILE", "1").output().unwrap());
        assert!(errors.contains(why), "{errors}");
    };
    refuses("library::variable()", "it reads a variable");
    project.write("library/number", "5");
    refuses("library::surroundings()", "has changed since");
    project.write("src/main.rs", &comparison("", "library::made::triple(2)"));
    assert_eq!(project.cargo("run"), "7 7");
}

#[test]
fn a_fault_is_reported_once() {
    let project = project("once", &kernels("", &["*x = library::twice(*x);"]));
    let library = "static mut TOTAL: u64 = 0;
        fn near() -> u64 { unsafe { TOTAL } }
        pub fn twice(x: u64) -> u64 { if x > 0 { near() } else { unsafe { TOTAL + 1 } } }";
    project.write("library/src/lib.rs", library);
    let errors = failed(project.command("check").output().unwrap());
    assert_eq!(errors.matches("is a mutable static").count(), 1, "{errors}");
    project.write("src/main.rs", &kernels("", &["*x = macros::x_at!();"]));
    let errors = failed(project.command("check").output().unwrap());
    assert!(errors.contains("proc macro panicked"), "{errors}");
    assert!(!errors.contains("cannot expand"), "{errors}");
}
