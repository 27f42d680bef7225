//! Finds LLVM and rustc's release, and lists the device library.

mod library;
mod llvm;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    llvm::link(&out);
    let rustc = env::var("RUSTC").expect("cargo sets RUSTC");
    let version = llvm::output(&rustc, "--version").unwrap_or_default();
    let release = version.split(' ').nth(1).unwrap_or_default();
    println!("cargo::rustc-env=RUSTC_RELEASE={release}");
    library::list(&out)
}
