//! Builds and loads `benches/rayon`. It is a library of its own so that only it gets `target-cpu=native`.

use std::process::Command;

use anyhow::Result;
use bench_kernels::{Loaded, RawArgument};
use libloading::{Library, library_filename};

use super::{Instructions, Peer};
use crate::baseline::output;
use crate::options::temporary;
use crate::timing::Implementation;

struct Rayon {
    library: Library,
    flags: &'static [&'static str],
}

/// An argument's address and size.
#[repr(C)]
struct Bytes(u64, usize);

pub fn open(instructions: Instructions) -> Result<Box<dyn Peer>> {
    let (folder, flags): (_, &[_]) = match instructions {
        Instructions::Native => ("rayon", &["-Ctarget-cpu=native"]),
        // The rest of AVX-512 depends on `avx512f`, and goes with it.
        Instructions::Avx2 => (
            "rayon-avx2",
            &["-Ctarget-cpu=native", "-Ctarget-feature=-avx512f,-avxvnni"],
        ),
    };
    let folder = temporary(folder);
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--release", "--target-dir"])
        .arg(&folder);
    cargo
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rayon"))
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    output(cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"))?;
    // SAFETY: it is the library that was just built, which runs nothing when it is loaded.
    let library =
        unsafe { Library::new(folder.join("release").join(library_filename("rayon_peer")))? };
    // Its threads outlive it, so it must stay loaded.
    Ok(Box::new(&*Box::leak(Box::new(Rayon { library, flags }))))
}

impl Peer for &'static Rayon {
    fn description(&self) -> String {
        format!("built with `{}`", self.flags.join(" "))
    }

    fn implementations<'a>(
        &'a self,
        kernel: &str,
        loaded: &Loaded<'a>,
    ) -> Result<Vec<Implementation<'a>>> {
        // SAFETY: each function of the library has this type.
        let function = unsafe {
            self.library
                .get::<unsafe extern "C" fn(*const Bytes)>(kernel.as_bytes())?
        };
        let bytes = |argument| match argument {
            RawArgument::Value(value) => {
                Bytes(value.as_ptr().expose_provenance() as u64, value.len())
            }
            RawArgument::Buffer { address, bytes } => Bytes(address, bytes),
        };
        let arguments: Vec<Bytes> = loaded.arguments().into_iter().map(bytes).collect();
        let run = Box::new(move || {
            // SAFETY: these are the baseline's arguments, and the caller keeps the buffers alive and idle.
            unsafe { function(arguments.as_ptr()) };
            Ok(())
        });
        Ok(vec![Implementation {
            name: "rayon".to_owned(),
            run,
        }])
    }
}
