//! Writes the table of the device library's files, for `include!`.

use std::convert::identity;
use std::path::Path;
use std::{fs, io};

/// A link to kernel-rt's folder of the same name. `cargo package` replaces it with a copy.
const LINK: &str = "rt/in_kernel";
/// The host implementations in that folder, which the compiler never reads.
const HOST_ONLY: &str = "rt/in_kernel/primitives";

/// Writes `library.rs` in `out`: an array of each file's name and text.
pub fn list(out: &Path) -> io::Result<()> {
    let mut rows = vec![format!("(\"rt/abi.rs\", {:?}),\n", abi_module())];
    for krate in ["core", "rt"] {
        add_rows(krate, &Path::new("library").join(krate), &mut rows)?;
    }
    rows.sort();
    fs::write(out.join("library.rs"), format!("&[\n{}]", rows.concat()))
}

/// The source of a module with the constants of kernel-abi that the library needs.
fn abi_module() -> String {
    macro_rules! constants {
        ($($name:ident: $Type:ty),*) => {[$(
            format!("pub const {}: {} = {};\n", stringify!($name), stringify!($Type), identity::<$Type>(kernel_abi::$name))
        ),*]};
    }
    constants!(
        WARP_SIZE: u32, MAX_BLOCK_THREADS: u32, TAG_THREAD_SHIFT: u32,
        ARENA_HEADER_BYTES: usize, OUTPUT_BYTES: usize, SCRATCH_BYTES: usize
    )
    .concat()
}

/// Adds the file or folder at `path`, which the compiler will know as `name`.
fn add_rows(name: &str, path: &Path, rows: &mut Vec<String>) -> io::Result<()> {
    // Cargo watches a folder recursively, and an edit to a host implementation should rebuild nothing here.
    if !HOST_ONLY.starts_with(name) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    if name == LINK && path.is_file() {
        // Where git cannot make links, as on Windows, it writes a file that holds the link's target.
        let target = path.with_file_name(fs::read_to_string(path)?.trim_end());
        add_rows(name, &target, rows)?;
    } else if path.is_dir() && name != HOST_ONLY {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            add_rows(
                &format!("{name}/{}", entry.file_name().display()),
                &entry.path(),
                rows,
            )?;
        }
    } else if name.ends_with(".rs") {
        let source = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})");
        rows.push(format!("({name:?}, include_str!({source})),\n"));
    }
    Ok(())
}
