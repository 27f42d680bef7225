//! Compiles the CUDA baselines, and runs other tools.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bench_kernels::Baseline;

/// Compiles a baseline with `nvcc -O3`, unless `folder` already has the result.
pub fn ptx(baseline: Baseline, arch: u32, folder: &Path) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    baseline.hash(&mut hasher);
    let stem = folder.join(format!(
        "{}-{:016x}-{arch}",
        baseline.entry,
        hasher.finish()
    ));
    let (source, ptx) = (stem.with_extension("cu"), stem.with_extension("ptx"));
    if !ptx.exists() {
        fs::create_dir_all(folder)?;
        fs::write(&source, baseline.source)?;
        let flags = ["-O3", &format!("-arch=sm_{arch}"), "-ptx", "-o"];
        output(cuda_tool("nvcc")?.args(flags).arg(&ptx).arg(&source))?;
    }
    let text = fs::read_to_string(ptx)?;
    // nvcc writes its newest version, which older drivers refuse. The baselines need nothing from it.
    Ok(
        match text.lines().find(|line| line.starts_with(".version")) {
            Some(version) if arch <= 90 => text.replacen(version, ".version 7.8", 1),
            _ => text,
        },
    )
}

pub fn cuda_tool(name: &str) -> Result<Command> {
    let folder = env::var_os("CUDA_TOOLS").with_context(|| format!("{name} needs CUDA_TOOLS"))?;
    Ok(Command::new(Path::new(&folder).join("bin").join(name)))
}

/// All that a command prints. It must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    ensure!(output.status.success(), "{command:?}:\n{text}");
    Ok(text)
}
