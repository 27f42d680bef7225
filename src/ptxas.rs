//! Shows ptxas the kernels of a test.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::tools::cuda_tool;

const ARCHS: [u32; 3] = [75, 90, 120];

/// Assembles every kernel in the running binary for sm_75, sm_90 and sm_120, as far as its own lowest
/// GPU allows. Finding them there means that none can be forgotten.
///
/// # Panics
///
/// If ptxas refuses one or warns of it, or if the binary has fewer than `at_least`.
pub fn assert_ptxas_accepts_every_kernel(at_least: usize) {
    let binary = env::current_exe()
        .and_then(fs::read)
        .expect("a test can read its own binary");
    let binary = String::from_utf8_lossy(&binary);
    let modules = embedded_modules(&binary);
    assert!(
        modules.len() >= at_least,
        "found only {} kernels",
        modules.len()
    );
    let Some(ptxas) = cuda_tool("ptxas") else {
        return;
    };
    std::thread::scope(|scope| {
        for arch in ARCHS {
            let (ptxas, modules) = (&ptxas, &modules);
            scope.spawn(move || {
                for (_, ptx) in modules.iter().filter(|(lowest, _)| *lowest <= arch) {
                    assemble(ptxas, ptx, arch);
                }
            });
        }
    });
}

/// Each module's lowest GPU and text, which runs from its `.version` to a NUL.
fn embedded_modules(binary: &str) -> Vec<(u32, &str)> {
    let modules = binary.match_indices(".version ").filter_map(|(start, _)| {
        let ptx = binary[start..].split('\0').next()?;
        let target = ptx.lines().nth(1)?.strip_prefix(".target sm_")?;
        Some((
            target
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()?,
            ptx,
        ))
    });
    modules.collect()
}

fn assemble(ptxas: &Path, ptx: &str, arch: u32) {
    let mut child = Command::new(ptxas)
        .args([&format!("-arch=sm_{arch}"), "-o", "/dev/null", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("ptxas starts");
    child
        .stdin
        .take()
        .expect("stdin is piped")
        .write_all(ptx.as_bytes())
        .expect("ptxas reads its input");
    let output = child.wait_with_output().expect("ptxas ends");
    let complaint = String::from_utf8_lossy(&output.stderr);
    // A cycle of constants has no form without this warning: see kernel-core's `back/gpu/cycles.rs`.
    let is_expected = |line: &str| line.contains("Unresolved extern variable 'cyclic$");
    assert!(
        output.status.success() && complaint.lines().all(is_expected),
        "ptxas objects to this for sm_{arch}:\n{complaint}\n{ptx}"
    );
}
