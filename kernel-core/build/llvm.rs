//! Links the LLVM that the Rust toolchain ships or, where it ships none, that of `llvm-config`.
//!
//! The macro runs inside rustc, and two shared LLVMs in one process crash it. So where rustc has one,
//! that one comes first.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The oldest LLVM that has every function that the bindings use.
const MIN_LLVM: u32 = 22;

pub fn link(out: &Path) {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let rustc = env::var("RUSTC").expect("cargo sets RUSTC");
    let named = || installed_llvm(&env::var("LLVM_CONFIG").ok()?);
    let found = toolchain_llvm(&rustc, in_sysroot)
        .or_else(named)
        .or_else(|| toolchain_llvm(&rustc, loaded_by_rustc))
        .or_else(|| installed_llvm("llvm-config"));
    match found {
        Some(llvm) if llvm.major >= MIN_LLVM => link_to(&llvm.library, out),
        Some(Llvm { library, major }) => println!(
            "cargo::error=kernels need LLVM {MIN_LLVM} or later, but {} is LLVM {major}: \
             use Rust 1.95 or later, or a later `llvm-config`",
            library.display()
        ),
        None => println!(
            "cargo::error=this Rust toolchain has no shared LLVM: install LLVM {MIN_LLVM} or \
             later as a shared library, and put its `llvm-config` on the PATH or name it in LLVM_CONFIG"
        ),
    }
}

struct Llvm {
    library: PathBuf,
    major: u32,
}

fn toolchain_llvm(rustc: &str, find: fn(&Path) -> Option<PathBuf>) -> Option<Llvm> {
    let sysroot = output(rustc, "--print=sysroot")?;
    let version = output(rustc, "-vV")?;
    Some(Llvm {
        library: find(sysroot.as_ref())?,
        major: major(version.split_once("LLVM version: ")?.1)?,
    })
}

fn in_sysroot(sysroot: &Path) -> Option<PathBuf> {
    shared_library(&sysroot.join("lib"))
}

/// A Linux distribution's rustc uses that distribution's LLVM.
fn loaded_by_rustc(sysroot: &Path) -> Option<PathBuf> {
    let libraries = output("ldd", sysroot.join("bin/rustc").to_str()?)?;
    let line = libraries
        .lines()
        .find(|line| line.trim_start().starts_with("libLLVM"))?;
    fs::canonicalize(line.split_once(" => ")?.1.rsplit_once(" (")?.0).ok()
}

fn installed_llvm(config: &str) -> Option<Llvm> {
    Some(Llvm {
        library: shared_library(output(config, "--libdir")?.as_ref())?,
        major: major(&output(config, "--version")?)?,
    })
}

pub fn output(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// The largest match is the library itself; the others are linker scripts.
fn shared_library(folder: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let candidates = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with("libLLVM") && (name.contains(".so") || name.ends_with(".dylib"))
    });
    let files = candidates.filter_map(|entry| fs::canonicalize(entry.path()).ok());
    files.max_by_key(|file| file.metadata().map_or(0, |data| data.len()))
}

/// Links through `OUT_DIR`, which cargo also searches when it runs a dependent's tests.
#[cfg(unix)]
fn link_to(library: &Path, out: &Path) {
    let alias = format!("libkernel_llvm{}", env::consts::DLL_SUFFIX);
    for name in [alias.as_ref(), library.file_name().unwrap_or_default()] {
        let path = out.join(name);
        let _ = fs::remove_file(&path);
        std::os::unix::fs::symlink(library, path).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=kernel_llvm");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", out.display());
}

#[cfg(not(unix))]
fn link_to(library: &Path, _: &Path) {
    println!(
        "cargo::error=linking {} needs a Unix host",
        library.display()
    );
}
