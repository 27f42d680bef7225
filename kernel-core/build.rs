//! Links the LLVM that the Rust toolchain ships or, where it ships none, that of `llvm-config`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The oldest LLVM that has every function that the bindings name.
const MIN_LLVM: u32 = 22;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    match toolchain_llvm().or_else(installed_llvm) {
        Some(llvm) if llvm.major >= MIN_LLVM => link(&llvm.library),
        Some(Llvm { library, major }) => println!(
            "cargo::error=kernels need LLVM {MIN_LLVM} or later, but {} is LLVM {major}: \
             use Rust 1.95 or later",
            library.display()
        ),
        None => println!(
            "cargo::error=this Rust toolchain has no shared LLVM: install LLVM {MIN_LLVM} or \
             later, and put `llvm-config` on the PATH or name it in LLVM_CONFIG"
        ),
    }
}

struct Llvm {
    library: PathBuf,
    major: u32,
}

fn toolchain_llvm() -> Option<Llvm> {
    let rustc = env::var("RUSTC").ok()?;
    let sysroot = output(&rustc, "--print=sysroot")?;
    let version = output(&rustc, "-vV")?;
    Some(Llvm {
        library: shared_library(&Path::new(&sysroot).join("lib"))?,
        major: major(version.split_once("LLVM version: ")?.1)?,
    })
}

fn installed_llvm() -> Option<Llvm> {
    let config = env::var("LLVM_CONFIG").unwrap_or_else(|_| "llvm-config".to_owned());
    Some(Llvm {
        library: shared_library(Path::new(&output(&config, "--libdir")?))?,
        major: major(&output(&config, "--version")?)?,
    })
}

fn output(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// The largest match is the library itself; the others are links and linker scripts.
fn shared_library(folder: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let candidates = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with("libLLVM") && (name.contains(".so") || name.ends_with(".dylib"))
    });
    let largest = candidates.max_by_key(|entry| entry.metadata().map_or(0, |data| data.len()));
    largest.map(|entry| entry.path())
}

/// Links through `OUT_DIR`, which cargo also searches when it runs a dependent's tests.
#[cfg(unix)]
fn link(library: &Path) {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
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
fn link(library: &Path) {
    println!(
        "cargo::error=linking {} needs a Unix host",
        library.display()
    );
}
