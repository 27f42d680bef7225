//! Makes the sample programs fit for `include!`, which refuses a file's own `//!` comments.
//! Tests and benchmarks include them to reach their private items.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=benches/kernels");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for entry in fs::read_dir("benches/kernels")? {
        let entry = entry?;
        if let Ok(program) = fs::read_to_string(entry.path().join("main.rs")) {
            let copy = Path::new(&out).join(entry.file_name()).with_extension("rs");
            fs::write(copy, program.replace("//!", "//"))?;
        }
    }
    Ok(())
}
