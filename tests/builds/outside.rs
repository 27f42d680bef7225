//! A first program, as a new user builds it.

use std::fs;
use std::process::Command;

use crate::project::{DEPENDENCIES, Project, failed, succeeded};

const SAXPY: &str = r#"
use kernel_rt::prelude::*;

mod helpers;

#[kernel(always_inline)]
fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    *y += helpers::scale(a, x[index()]);
}

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    let x = device.upload(&[1.0f32; 1000])?;
    let mut y = device.zeros::<f32>(1000)?;
    saxpy::launch(&device, 1000, 2.0, &x, &mut y)?;
    println!("{} on {}", y.to_vec()?.iter().sum::<f32>(), device.name());
    println!("{}", saxpy::image().ptx());
    Ok(())
}
"#;

#[test]
fn it_builds_in_3_gb_of_address_space() {
    let project = Project::new("limited", DEPENDENCIES);
    project.write("src/lib.rs", "");
    project.cargo("build");
    project.write(
        "src/lib.rs",
        "static TABLE: [u8; 4 << 20] = [7; 4 << 20];
        #[kernel_rt::kernel] pub fn look_up(x: &mut u32) { *x = TABLE[*x as usize].into() }",
    );
    let mut shell = project.tool("sh");
    let script = "ulimit -v 3000000 && exec \"$0\" build --quiet --jobs 1";
    shell.args(["-c", script, env!("CARGO")]);
    succeeded(shell.output().unwrap());
}

#[test]
fn it_builds_from_git_links_no_compiler_and_follows_edits() {
    let project = Project::new("first", DEPENDENCIES);
    project.write("src/main.rs", SAXPY);
    project.write(
        "src/helpers.rs",
        "pub fn scale(a: f32, x: f32) -> f32 { a * x }",
    );
    let printed = project.cargo("run");
    assert!(
        printed.starts_with("2000 on cpu\n") && printed.contains("mul.rn.f32"),
        "{printed}"
    );

    let binary = Project::target().join("debug/first");
    let libraries = succeeded(Command::new("ldd").arg(&binary).output().unwrap()).to_lowercase();
    assert!(
        libraries.contains("libc.so") && !libraries.contains("llvm") && !libraries.contains("cuda"),
        "{libraries}"
    );
    let contents = String::from_utf8_lossy(&fs::read(&binary).unwrap()).into_owned();
    assert!(!contents.contains("LLVMContextCreate") && !contents.contains("kernel_core"));

    let on = |device: &str| {
        Command::new(&binary)
            .env("KERNEL_DEVICE", device)
            .output()
            .unwrap()
    };
    assert!(succeeded(on("reference")).starts_with("2000 on reference\n"));
    assert!(failed(on("abacus")).contains("there is no device named `abacus`"));
    if kernel_rt::Device::named("cuda").is_err() {
        assert!(succeeded(on("")).starts_with("2000 on cpu\n"));
        assert!(failed(on("cuda")).contains("no CUDA GPU is available"));
    }

    project.write("broken/libcuda.so.1", "not a library");
    let mut broken = Command::new(&binary);
    broken
        .env_remove("KERNEL_DEVICE")
        .env("LD_LIBRARY_PATH", project.folder.join("broken"));
    assert!(failed(broken.output().unwrap()).contains("reinstall the driver"));

    project.edit("src/helpers.rs", "a * x", "a / x + 1.0");
    let printed = project.cargo("run");
    assert!(
        printed.starts_with("3000 on cpu\n") && printed.contains("div.rn.f32"),
        "{printed}"
    );
}

#[test]
fn the_manifest_sets_defaults_and_the_dump_shows_each_instance() {
    let project = Project::new(
        "defaults",
        &format!("{DEPENDENCIES}\n[package.metadata.kernel]\narch = \"sm_80\""),
    );
    project.write(
        "src/main.rs",
        r#"
use kernel_rt::prelude::*;

fn get<T: Copy>(x: &[T]) -> T { x[index()] }

#[kernel(always_inline, instances(<f32>, <[u8; 2]>))]
fn copy<T: Copy>(x: &[T], y: &mut T) { *y = get(x); }

#[kernel(arch = "sm_86")]
fn own() {}

fn main() {
    print!("{} {}", copy::image::<f32>().properties().min_arch, own::image().properties().min_arch);
}
"#,
    );
    assert_eq!(project.cargo("run"), "80 86");
    project.edit("Cargo.toml", "sm_80", "sm_90");
    assert_eq!(project.cargo("run"), "90 86");

    succeeded(
        project
            .command("build")
            .env("KERNEL_DUMP", "dump")
            .output()
            .unwrap(),
    );
    let read = |path: &str| fs::read_to_string(project.folder.join("dump").join(path)).expect(path);
    for instance in ["copy.f32", "copy.[u8;2]", "own"] {
        assert!(read(&format!("{instance}/kernel.ptx")).contains(".entry"));
        assert!(read(&format!("{instance}/opt.ll")).contains("define"));
        assert!(read(&format!("{instance}/native.s")).contains("ret"));
    }
    assert!(read("copy.f32/remarks.txt").contains("src/main.rs:"));

    project.edit("Cargo.toml", "arch", "arc");
    let errors = failed(project.command("check").output().unwrap());
    assert!(
        errors.contains("`[package.metadata.kernel]`") && errors.contains("did you mean `arch`?"),
        "{errors}"
    );
}

#[test]
fn a_piped_doctest_is_told_what_its_kernel_can_see() {
    let project = Project::new("capped", DEPENDENCIES);
    // rustc accepts this, but the compiler sees only the item, as the crate is piped in.
    project.write(
        "src/lib.rs",
        r#"//! ```standalone_crate
//! use kernel_rt::prelude::*;
//! fn hidden() -> u32 { 1 }
//! #[kernel]
//! fn k(out: &mut u32) { *out = hidden(); }
//! fn main() { k::image(); }
//! ```"#,
    );
    for flags in ["", "--cap-lints=allow"] {
        let output = project
            .command("test --doc")
            .env("RUSTDOCFLAGS", flags)
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned() + &failed(output);
        assert!(
            printed.contains("`hidden`") && printed.contains("piped to rustc"),
            "{printed}"
        );
    }
}

const PATHS: &str = r#"
use kernel_rt::prelude::*;

fn inner(x: &[usize]) -> usize {
    x[index()] + file!().len()
}

#[kernel(always_inline)]
pub fn outer(x: &[usize], y: &mut usize) {
    *y = inner(x);
}

pub fn run() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    let mut y = device.zeros(1)?;
    outer::launch(&device, 1, &device.zeros(1)?, &mut y)?;
    assert_eq!(y.to_vec()?, [file!().len()]);
    println!("{}", outer::launch(&device, 1, &device.zeros(0)?, &mut y).unwrap_err());
    println!("{}", outer::image().ptx());
    Ok(())
}
"#;

#[test]
fn a_remapped_path_is_nowhere_in_the_program() {
    let project = Project::new("remapped", DEPENDENCIES);
    let secret = project.folder.join("secret");
    project.write("secret/paths.rs", PATHS);
    let module = format!("#[path = {:?}] mod paths;", secret.join("paths.rs"));
    project.write(
        "src/main.rs",
        &(module + "fn main() { paths::run().unwrap() }"),
    );
    // The second build must not take the first's kernel from the cache.
    for name in ["first", "second"] {
        let mut build = project.command("rustc -- --remap-path-prefix");
        succeeded(
            build
                .arg(format!("{}=/{name}", secret.display()))
                .output()
                .unwrap(),
        );
        let binary = Project::target().join("debug/remapped");
        let printed = succeeded(project.tool(&binary).output().unwrap());
        for part in [
            "panicked at /{}/paths.rs:5",
            "outer at /{}/paths.rs:10",
            "\"/{}/paths.rs\"",
        ] {
            assert!(printed.contains(&part.replace("{}", name)), "{printed}");
        }
        let contents = fs::read(&binary).unwrap();
        assert!(!String::from_utf8_lossy(&contents).contains("secret/paths.rs"));
    }
}
