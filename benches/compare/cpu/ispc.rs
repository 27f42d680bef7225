//! Builds and loads each benchmark's `ispc.ispc`, for each target that may be the best here.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use bench_kernels::{Loaded, RawArgument, source};
use libloading::Library;
use rayon::prelude::*;

use super::{Instructions, Peer, installed};
use crate::baseline::output;
use crate::options::temporary;
use crate::timing::Implementation;

const PARTS_PER_THREAD: usize = 16;

type Run = unsafe extern "C" fn(arguments: *const u64, part: i32, parts: i32);

struct Ispc {
    version: String,
    targets: Vec<&'static str>,
}

fn ispc() -> Command {
    Command::new(installed("bin/ispc").unwrap_or_else(|| "ispc".into()))
}

#[cfg(target_arch = "x86_64")]
fn targets(instructions: Instructions) -> Vec<&'static str> {
    let (avx2, avx512) = (
        is_x86_feature_detected!("avx2"),
        is_x86_feature_detected!("avx512vl") && instructions == Instructions::Native,
    );
    let all = [
        ("sse4-i32x8", !avx2),
        ("avx2-i32x8", avx2),
        ("avx2-i32x16", avx2),
        ("avx512skx-i32x16", avx512),
    ];
    all.into_iter()
        .filter_map(|(target, runs)| runs.then_some(target))
        .collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn targets(_: Instructions) -> Vec<&'static str> {
    vec!["neon-i32x4", "neon-i32x8"]
}

pub fn open(instructions: Instructions) -> Result<Box<dyn Peer>> {
    let banner = output(ispc().arg("--version"))?;
    let version = banner
        .split(' ')
        .find(|word| word.starts_with(char::is_numeric));
    let version = version.unwrap_or_default().to_owned();
    Ok(Box::new(Ispc {
        version,
        targets: targets(instructions),
    }))
}

fn build(kernel: &str, target: &str) -> Result<Library> {
    let (code, stem) = (
        source(kernel, "ispc.ispc"),
        temporary(&format!("ispc/{kernel}-{target}")),
    );
    let (object, library) = (stem.with_extension("o"), stem.with_extension("so"));
    let changed = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if changed(&library) < changed(&code).max(changed(&source("support", "part.isph"))) {
        fs::create_dir_all(temporary("ispc"))?;
        let flags = [
            "-O3",
            "--pic",
            "--woff",
            &format!("--target={target}"),
            "-o",
        ];
        output(ispc().args(flags).arg(&object).arg(&code))?;
        output(
            Command::new("cc")
                .args(["-shared", "-o"])
                .arg(&library)
                .arg(&object),
        )?;
    }
    // SAFETY: it holds only the kernel, and runs nothing when it is loaded.
    Ok(unsafe { Library::new(library)? })
}

/// The arguments as a C struct.
fn pack(arguments: &[RawArgument]) -> Result<Vec<u64>> {
    let mut packed = Vec::new();
    for argument in arguments {
        match argument {
            RawArgument::Value(value) => {
                ensure!(value.len() % 4 == 0, "values are made of 32-bit numbers");
                packed.extend(*value);
            }
            RawArgument::Buffer { address, .. } => {
                packed.resize(packed.len().next_multiple_of(8), 0);
                packed.extend(address.to_ne_bytes());
            }
        }
    }
    Ok(bytemuck::pod_collect_to_vec(&packed))
}

impl Peer for Ispc {
    fn description(&self) -> String {
        format!(
            "version {}, the fastest of {}",
            self.version,
            self.targets.join(", ")
        )
    }

    fn implementations<'a>(
        &'a self,
        kernel: &str,
        loaded: &Loaded<'a>,
    ) -> Result<Vec<Implementation<'a>>> {
        if !source(kernel, "ispc.ispc").exists() {
            return Ok(Vec::new());
        }
        let parts = (PARTS_PER_THREAD * rayon::current_num_threads()) as i32;
        let implementation = |target: &&str| {
            let (library, arguments) = (build(kernel, target)?, pack(&loaded.arguments())?);
            let run = Box::new(move || {
                // SAFETY: `part.isph` gives it this type.
                let run = *unsafe { library.get::<Run>(b"run")? };
                // SAFETY: these are the baseline's arguments, the caller keeps the buffers alive and
                // idle, and each part writes its own share.
                (0..parts)
                    .into_par_iter()
                    .for_each(|part| unsafe { run(arguments.as_ptr(), part, parts) });
                Ok(())
            });
            Ok(Implementation {
                name: format!("ISPC for {target}"),
                run,
            })
        };
        self.targets.iter().map(implementation).collect()
    }
}
