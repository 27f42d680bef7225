//! Kernels that call crates which know nothing of kernels.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Output;

use crate::cache::entries;
use crate::project::{DEPENDENCIES, Project, failed, succeeded};

const PROGRAM: &str = r#"
use kernel_rt::prelude::*;

fn answers(x: u8) -> [u32; 8] {
    let versions = [number::VERSION, physics::number::VERSION];
    let [made, unset, path] = physics::from_the_build();
    [versions[0], versions[1], physics::flavour(), physics::dyn(x), physics::double(x).into(), made, unset, path]
}

#[kernel]
fn untouched(x: u8, out: &mut [u32; 8]) {
    *out = answers(x);
}

fn main() {
    let device = Device::open().unwrap();
    let mut out = device.zeros(1).unwrap();
    let x = 100;
    match untouched::launch(&device, 1, x, &mut out).and_then(|()| out.to_vec()) {
        Ok(values) => {
            assert_eq!(values, [answers(x)]);
            print!("{:?}", answers(x));
        }
        Err(error) => print!("{error}"),
    }
}
"#;

/// Only Rust 2015 allows a function called `dyn`.
const MIDDLE: &str = r#"
pub extern crate number;
mod sums;
pub use sums::double;

pub fn dyn(x: u8) -> u32 { x as u32 + 1 }

pub fn flavour() -> u32 { if cfg!(feature = "spicy") { 7 } else { 0 } }

#[cfg(all(scripted, level = "a b"))]
pub fn from_the_build() -> [u32; 3] {
    let made = include!(concat!(env!("OUT_DIR"), "/made.rs")) + env!("WORD").len() as u32;
    [made, option_env!("NEVER_SET").is_none() as u32, file!().len() as u32]
}
"#;

const SCRIPT: &str = r#"
fn main() {
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "40").unwrap();
    println!("cargo:rustc-cfg=scripted\ncargo::rustc-cfg=level=\"a b\"\ncargo::rustc-env=WORD=a\\");
}
"#;

/// Adds a release of the package `number-rs`, whose library is `number`, to the vendored registry.
fn vendor(project: &Project, major: u32, minor: u32) {
    let folder = format!("vendor/number-{major}.{minor}");
    project.package(&folder, "number-rs", 2021, "[lib]\nname = \"number\"");
    let manifest = format!("{folder}/Cargo.toml");
    project.edit(&manifest, "0.1.0", &format!("{major}.{minor}.0"));
    project.write(&format!("{folder}/.cargo-checksum.json"), r#"{"files":{}}"#);
    let source = format!("pub const VERSION: u32 = {major}{minor};");
    project.write(&format!("{folder}/src/lib.rs"), &source);
}

#[test]
fn a_kernel_follows_each_change_to_its_dependencies() {
    let project = Project::new(
        "untouched",
        &format!(
            "{DEPENDENCIES}\nnumber-rs = {{ version = \"1\", registry = \"own\" }}\n\
             physics = {{ package = \"middle\", path = \"middle\", features = [\"spicy\"] }}\n\
             [workspace.package]\nedition = \"2015\"\n\
             [workspace.lints.rust]\nunexpected_cfgs = {{ level = \"allow\", check-cfg = [\"cfg(a)\"] }}\n\
             unused = {{ level = \"warn\", priority = -1 }}\nunsafe_code = \"forbid\""
        ),
    );
    let index = "file:///nowhere";
    project.write(
        ".cargo/config.toml",
        &format!(
            "registries.own.index = \"{index}\"\nsource.vendored.directory = \"vendor\"\n\
             source.own = {{ registry = \"{index}\", replace-with = \"vendored\" }}"
        ),
    );
    vendor(&project, 1, 0);
    vendor(&project, 2, 0);
    project.write("src/main.rs", &PROGRAM.replace("::dyn", "::r#dyn"));
    project.write(
        "middle/Cargo.toml",
        "package = { name = \"middle\", version = \"3.1.4\", edition.workspace = true }\n\
         lints.workspace = true\nfeatures.spicy = []\n\
         dependencies.number-rs = { version = \"2\", registry = \"own\" }",
    );
    project.write("middle/build.rs", SCRIPT);
    project.write("middle/src/lib.rs", MIDDLE);
    let sums = "\u{feff}pub fn double(x: u8) -> u8 {\r\n\tx + x\r\n}\r\n";
    project.write("middle/src/sums.rs", sums);
    assert_eq!(project.cargo("run"), "[10, 20, 7, 101, 200, 42, 1, 17]");

    let cached = entries("untouched");
    project.edit("src/main.rs", "x = 100", "x = 200");
    let printed = project.cargo("run");
    assert!(printed.contains("at middle/src/sums.rs:2:5"), "{printed}");
    assert_eq!(entries("untouched"), cached);

    let unchecked = "run --config profile.dev.package.middle.overflow-checks=false";
    assert_eq!(project.cargo(unchecked), "[10, 20, 7, 201, 144, 42, 1, 17]");
    project.edit("middle/src/sums.rs", "x + x", "x / 2");
    assert_eq!(project.cargo("run"), "[10, 20, 7, 201, 100, 42, 1, 17]");
    project.edit("Cargo.toml", "[\"spicy\"]", "[]");
    assert_eq!(project.cargo("run"), "[10, 20, 0, 201, 100, 42, 1, 17]");
    vendor(&project, 2, 1);
    project.cargo("update --offline number-rs@2.0.0");
    assert_eq!(project.cargo("run"), "[10, 21, 0, 201, 100, 42, 1, 17]");

    project.edit("middle/src/sums.rs", "x / 2", "vec![x][0]");
    let errors = failed(project.command("check").output().unwrap());
    let chain = [
        "in `untouched` at src/main.rs:12:12",
        "in `answers` at src/main.rs:7:",
        "in `double` of `middle` 3.1.4 at middle/src/sums.rs:2:",
    ];
    assert!(chain.iter().all(|frame| errors.contains(frame)), "{errors}");
}

/// Cargo starts a library when its dependencies have their metadata, before it writes their fingerprints.
#[test]
fn a_dependency_that_is_still_building_is_waited_for() {
    let project = Project::new(
        "pipelined",
        &format!("{DEPENDENCIES}\nnear.path = \"near\""),
    );
    let kernel = "#[kernel_rt::kernel]\npub fn early(out: &mut u32) { *out = near::VALUE; }";
    project.write("src/lib.rs", kernel);
    let dependencies = "[dependencies]\nrenamed = { package = \"far\", path = \"../far\" }";
    project.package("near", "near", 2024, dependencies);
    project.write("near/src/lib.rs", "pub use renamed::VALUE;");
    project.package("far", "far", 2024, "");
    let value = "#[cfg(not(clippy))] mod value;\n#[cfg(not(clippy))] pub use value::*;\n\
                 #[cfg(clippy)] pub const VALUE: u32 = 0;";
    project.write("far/src/lib.rs", value);
    project.write("far/src/value.rs", "pub const VALUE: u32 = 7;");
    let lingering = "#!/bin/sh\n\"$@\" || exit\ncase $3 in near) sleep 1 ;; far) sleep 2 ;; esac";
    project.write("wrapper", lingering);
    let wrapper = project.folder.join("wrapper");
    fs::set_permissions(&wrapper, Permissions::from_mode(0o755)).unwrap();
    let mut build = project.command("build --jobs 3");
    succeeded(build.env("RUSTC_WRAPPER", wrapper).output().unwrap());
    project.cargo("clippy");
}

const CHECKS: &str = r#"
mod sums;
pub use sums::next;
pub const FLAGS: [bool; 2] = [cfg!(debug_assertions), cfg!(flagged)];
"#;

/// For each call, prints whether overflow panics, then two flags, once the host has agreed.
const COMPARISON: &str = r#"
use kernel_rt::prelude::*;

#[kernel]
fn probe(which: usize, x: u8, out: &mut [u8; 3]) {
    *out = answer(which, x);
}

fn main() {
    let device = Device::open().unwrap();
    let mut out = device.zeros(1).unwrap();
    for which in 0..COUNT {
        let [small, large] = [1, 255].map(|x| {
            let launched = probe::launch(&device, 1, which, x, &mut out).and_then(|()| out.to_vec());
            let host = std::panic::catch_unwind(|| answer(which, x)).ok();
            assert_eq!(launched.ok().map(|values| values[0]), host);
            host
        });
        let [_, assertions, flagged] = small.unwrap();
        print!("{}{assertions}{flagged} ", u8::from(large.is_none()));
    }
}
"#;

/// Libraries that are built one by one, each in its own way, and a program that plain rustc builds from them.
struct Libraries {
    project: Project,
    runtime: PathBuf,
}

impl Libraries {
    fn new(name: &str) -> Libraries {
        let project = Project::new(name, DEPENDENCIES);
        project.write("src/lib.rs", "");
        let messages = project.cargo("build --message-format=json");
        let mut words = messages.split('"');
        let runtime = words.find(|word| word.contains("libkernel_rt-") && word.ends_with(".rlib"));
        let runtime = runtime.unwrap().into();
        Libraries { project, runtime }
    }

    fn write(&self, name: &str, manifest: &str) {
        (self.project).package(name, name, 2021, &format!("{manifest}\n[workspace]"));
        self.project.write(&format!("{name}/src/lib.rs"), CHECKS);
        let next = "pub fn next(x: u8) -> u8 { x + 1 }";
        self.project.write(&format!("{name}/src/sums.rs"), next);
    }

    /// Builds a library into `name/target`.
    fn build(&self, name: &str, words: &str, variables: &[(&str, &str)]) {
        let mut cargo = self.project.command(words);
        cargo.current_dir(self.project.folder.join(name));
        cargo.env("CARGO_TARGET_DIR", "target");
        succeeded(cargo.envs(variables.iter().copied()).output().unwrap());
    }

    /// Compiles [`COMPARISON`] with these libraries, each given with the folder that has its rlib.
    fn compile(&self, libraries: &[(&str, &str)]) -> Output {
        let calls = libraries
            .iter()
            .map(|(name, _)| format!("({name}::next(x), {name}::FLAGS)"));
        self.compile_calls(libraries, &Vec::from_iter(calls), &[])
    }

    fn compile_calls(
        &self,
        libraries: &[(&str, &str)],
        calls: &[String],
        flags: &[&str],
    ) -> Output {
        let mut rustc = self.project.tool("rustc");
        rustc.args(flags);
        rustc.args(["--edition=2024", "program.rs", "--extern"]);
        rustc.arg(format!("kernel_rt={}", self.runtime.display()));
        rustc.arg("-L").arg(self.runtime.parent().unwrap());
        for (name, folder) in libraries {
            rustc.arg(format!("--extern={name}={name}/{folder}/lib{name}.rlib"));
            rustc.arg(format!("-Ldependency={name}/{folder}/deps"));
        }
        let arms: String = (calls.iter().enumerate())
            .map(|(which, call)| format!("{which} => {call},"))
            .collect();
        let rest = format!(
            "const COUNT: usize = {};
             fn answer(which: usize, x: u8) -> [u8; 3] {{
                 let (next, [a, b]) = match which {{ {arms} _ => unreachable!() }};
                 [next, a.into(), b.into()]
             }}",
            calls.len()
        );
        self.project.write("program.rs", &(rest + COMPARISON));
        rustc.env_remove("CARGO").output().unwrap()
    }

    fn run(&self, libraries: &[(&str, &str)]) -> String {
        succeeded(self.compile(libraries));
        self.output()
    }

    fn output(&self) -> String {
        let program = self.project.folder.join("program");
        succeeded(self.project.tool(program).output().unwrap())
    }
}

#[test]
fn a_profile_is_found_however_it_was_set() {
    let libraries = Libraries::new("profiles");
    libraries.write(
        "custom",
        "[profile.base]\ninherits = \"release\"\noverflow-checks = true\n\
         [profile.fast]\ninherits = \"base\"\ncodegen-units = 1\nlto = \"thin\"",
    );
    libraries.build("custom", "build --profile fast", &[]);
    libraries.write("configured", "[lib]\ncrate-type = [\"cdylib\", \"rlib\"]");
    let config = "[profile.dev.package.configured]\noverflow-checks = false\nopt-level = 1";
    (libraries.project).write("configured/.cargo/config.toml", config);
    libraries.build("configured", "build", &[]);
    libraries.write("variable", "");
    let variable = ("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "false");
    libraries.build("variable", "build", &[variable]);
    libraries.write("flagged", "");
    let flags = "--cfg flagged -Copt-level=1 --remap-path-prefix=src=elsewhere";
    libraries.build("flagged", "build", &[("RUSTFLAGS", flags)]);
    libraries.write("inner", "");
    let manifest = "[dependencies]\ninner.path = \"../inner\"\n\
                    [profile.dev.package.\"*\"]\noverflow-checks = false";
    libraries.write("outer", manifest);
    (libraries.project).write("outer/src/lib.rs", "pub use inner::*;");
    libraries.build("outer", "build", &[]);
    let distant = "[profile.dev.package.distant]\nopt-level = 2\ndebug-assertions = false\n\
                   overflow-checks = true\ncodegen-units = 100\ndebug = 1";
    libraries.write("distant", distant);
    libraries.build("distant", "build", &[]);
    libraries.write("odd", "");
    libraries.build("odd", "build", &[("CARGO_PROFILE_DEV_CODEGEN_UNITS", "3")]);
    let printed = libraries.run(&[
        ("distant", "target/debug"),
        ("odd", "target/debug"),
        ("outer", "target/debug"),
        ("custom", "target/fast"),
        ("configured", "target/debug"),
        ("variable", "target/debug"),
        ("flagged", "target/debug"),
    ]);
    assert_eq!(printed, "100 110 010 100 010 100 001 ");
}

const SITES: &str = r#"
pub fn plain(x: u8) -> u8 { x + 1 }
pub fn through_std(x: u8) -> u8 { x.pow(2) }
#[inline]
pub fn inlined(x: u8) -> u8 { x + 1 }
#[inline]
pub fn inlined_through_std(x: u8) -> u8 { x.pow(2) }
pub fn generic<T: Into<u8>>(x: T) -> u8 { x.into() + 1 }
pub fn through_generic(x: u8) -> u8 { generic(std::num::NonZeroU8::new(x).unwrap()) }
"#;

#[test]
fn overflow_checks_follow_the_crate_that_generates_the_code() {
    let libraries = Libraries::new("sites");
    for name in ["checked", "wrapping"] {
        let checks = format!("[profile.dev]\noverflow-checks = {}", name == "checked");
        libraries.write(name, &checks);
        (libraries.project).write(&format!("{name}/src/lib.rs"), SITES);
        libraries.build(name, "build", &[]);
    }
    let functions = SITES
        .split("fn ")
        .skip(1)
        .flat_map(|rest| rest.split(['(', '<']).next());
    let both = ["checked", "wrapping"];
    let calls: Vec<_> = (both.iter())
        .flat_map(|name| {
            functions
                .clone()
                .map(move |function| format!("({name}::{function}(x), [false; 2])"))
        })
        .collect();
    for (flag, expected) in [("on", "111111000100"), ("off", "110001000000")] {
        let flag = format!("-Coverflow-checks={flag}");
        succeeded(libraries.compile_calls(
            &both.map(|name| (name, "target/debug")),
            &calls,
            &[&flag],
        ));
        let panics: String = libraries
            .output()
            .split_whitespace()
            .map(|word| &word[..1])
            .collect();
        assert_eq!(panics, expected);
    }
}

#[test]
fn what_cannot_be_established_is_refused() {
    let libraries = Libraries::new("refusals");
    let refuses = |name: &str, folder: &str, why: &str| {
        let errors = failed(libraries.compile(&[(name, folder)]));
        let parts = [&format!("`{name}`"), why, "device_library!()"];
        assert!(parts.iter().all(|part| errors.contains(part)), "{errors}");
    };
    libraries.write("plain", "");
    let mut rustc = libraries.project.tool("rustc");
    rustc.args([
        "--crate-type=lib",
        "--crate-name=plain",
        "--out-dir=plain/out",
        "plain/src/lib.rs",
    ]);
    succeeded(rustc.output().unwrap());
    refuses("plain", "out", "cargo did not build it");

    libraries.write("unusual", "");
    libraries.build("unusual", "rustc -- -Coverflow-checks=off", &[]);
    refuses("unusual", "target/debug", "its profile");

    libraries.write("edited", "");
    libraries.build("edited", "build", &[]);
    let path = libraries.project.folder.join("edited/src/sums.rs");
    let date = fs::metadata(&path).unwrap().modified().unwrap();
    libraries.project.edit("edited/src/sums.rs", "+ 1", "+ 2");
    refuses("edited", "target/debug", "sums.rs has changed since");
    File::open(&path).unwrap().set_modified(date).unwrap();
    refuses("edited", "target/debug", "sums.rs has changed since");
    libraries.project.edit("edited/src/sums.rs", "+ 2", "+ 1");
    assert_eq!(libraries.run(&[("edited", "target/debug")]), "110 ");
}

#[test]
fn a_trait_or_glob_of_a_crate_that_cannot_be_read_is_not_passed_over() {
    let libraries = Libraries::new("unread");
    let source = "pub trait Count { fn len(&self) -> usize { 9 } } impl Count for [u8; 2] {}
                  pub fn size_of<T>() -> usize { 9 }";
    libraries.project.write("plain.rs", source);
    let mut rustc = libraries.project.tool("rustc");
    rustc.args(["--crate-type=lib", "--out-dir=plain/out", "plain.rs"]);
    succeeded(rustc.output().unwrap());
    let compile = |import: &str, value: &str| {
        let call = format!("{{ use plain::{import}; ({value} as u8, [false; 2]) }}");
        libraries.compile_calls(&[("plain", "out")], &[call], &[])
    };
    for (import, value, name) in [
        ("Count", "[x; 2].len()", "len"),
        ("*", "[x; 2].len()", "len"),
        ("*", "size_of::<u8>()", "size_of"),
    ] {
        let errors = failed(compile(import, value));
        let expected = format!("`{name}` is in the crate `plain`, which cannot be read");
        assert!(errors.contains(&expected), "{errors}");
    }
    succeeded(compile("*", "([x; 3].len() + align_of::<u8>())"));
    libraries.output();
}

#[test]
fn a_dylib_is_read() {
    let rest = format!("{DEPENDENCIES}\nshared.path = \"shared\"");
    let project = Project::new("dynamic", &rest);
    project.package("shared", "shared", 2021, "[lib]\ncrate-type = [\"dylib\"]");
    project.write("shared/src/lib.rs", "pub const SIZE: usize = 7;");
    let kernel = "#[kernel_rt::kernel]\npub fn k(out: &mut usize) { *out = shared::SIZE; }";
    project.write("src/lib.rs", kernel);
    project.cargo("build");
}

#[test]
fn a_macro_that_cargo_did_not_build_has_its_own_edition() {
    let libraries = Libraries::new("bare");
    // Before Rust 2021 this iterates over references, which are larger.
    let source = r#"extern crate proc_macro;
        #[proc_macro]
        pub fn size(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            "size_of_val(&[0u8].into_iter().next().unwrap()) as u8".parse().unwrap()
        }"#;
    libraries.project.write("bare.rs", source);
    for (edition, expected) in [("2018", "010 "), ("2021", "000 ")] {
        let mut rustc = libraries.project.tool("rustc");
        rustc.args(["--crate-type=proc-macro", "bare.rs", "--edition", edition]);
        succeeded(rustc.output().unwrap());
        let call = "(0, [bare::size!() == 8, false])".to_owned();
        succeeded(libraries.compile_calls(&[], &[call], &["--extern=bare=libbare.so"]));
        assert_eq!(libraries.output(), expected);
    }
}
