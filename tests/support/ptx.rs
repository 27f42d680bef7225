//! Checks of the PTX that a test's kernels were compiled to.

use std::{env, fs, thread};

use kernel_rt::Image;

/// How many instructions of `image` have an opcode that starts with `prefix`.
pub fn count_opcodes(image: &Image, prefix: &str) -> usize {
    let lines = image.ptx().lines();
    let opcodes =
        lines.filter_map(|line| line.split_whitespace().find(|word| !word.starts_with('@')));
    opcodes.filter(|opcode| opcode.starts_with(prefix)).count()
}

/// Assembles every kernel of the running program, for each of [`cuda_tools::ARCHS`] that the kernel supports.
/// It searches the program's file for PTX, so that no kernel can be left out.
///
/// # Panics
///
/// If ptxas refuses a module or warns about it, or if the program has fewer than `at_least` modules.
pub fn assert_ptxas_accepts_every_kernel(at_least: usize) {
    let binary = env::current_exe().and_then(fs::read);
    let binary = binary.expect("a test can read its own program");
    let binary = String::from_utf8_lossy(&binary);
    let modules = &embedded_modules(&binary);
    assert!(modules.len() >= at_least, "found only {}", modules.len());
    thread::scope(|scope| {
        for arch in cuda_tools::ARCHS {
            let supported = modules
                .iter()
                .filter(move |(min_arch, _)| *min_arch <= arch);
            scope.spawn(move || supported.for_each(|(_, ptx)| assemble(ptx, arch)));
        }
    });
}

/// Each module's oldest architecture and its text, which runs from `.version` to a NUL.
fn embedded_modules(binary: &str) -> Vec<(u32, &str)> {
    let modules = binary.match_indices(".version ").filter_map(|(start, _)| {
        let ptx = binary[start..].split('\0').next()?;
        let target = ptx.lines().nth(1)?.strip_prefix(".target sm_")?;
        let digits = target.split(|c: char| !c.is_ascii_digit()).next()?;
        Some((digits.parse().ok()?, ptx))
    });
    modules.collect()
}

fn assemble(ptx: &str, arch: u32) {
    // PTX cannot express constants that point to each other without drawing this warning.
    let is_expected = |line: &str| line.contains("Unresolved extern variable 'cyclic$");
    match cuda_tools::ptxas(ptx, arch, &[]) {
        Ok(log) if log.lines().all(is_expected) => {}
        Ok(log) | Err(log) => panic!("ptxas objects to this for sm_{arch}:\n{log}\n{ptx}"),
    }
}
