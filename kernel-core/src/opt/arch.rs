//! The GPU that a kernel's instructions need. It is judged on folded code, before inlining, so a
//! test of `arch()` can guard an instruction and no inlining mode changes the answer.

use super::remarks::Remarks;
use super::{Settings, fold, promote};
use crate::Diagnostic;
use crate::analysis::CallChains;
use crate::ir::*;

/// The first of the instructions that need the newest GPU, if that is newer than `arch`.
fn newest(kernel: &Kernel, arch: u32) -> Option<(FuncId, SiteId, &InlinePtx)> {
    let (mut found, mut needed) = (None, arch);
    for id in kernel.module.reachable_functions(kernel.entry) {
        walk(&kernel.module.functions[id].body, &mut |inst| {
            if let Some(ptx) = inst.op.inline_ptx().filter(|ptx| ptx.min_arch > needed) {
                (found, needed) = (Some((id, inst.site, ptx)), ptx.min_arch);
            }
        });
    }
    found
}

/// Raises `settings.arch` until the code that is left when `arch()` folds to it runs there.
pub fn lowest_arch(source: &Kernel, mut settings: Settings) -> u32 {
    while newest(source, settings.arch).is_some() {
        let mut kernel = source.clone();
        promote::run(&mut kernel);
        fold::run(&mut kernel, &settings, &mut Remarks::new(source.entry));
        match newest(&kernel, settings.arch) {
            Some((.., ptx)) => settings.arch = ptx.min_arch,
            None => break,
        }
    }
    settings.arch
}

/// The error of a folded kernel that needs a newer GPU than `arch`.
pub fn check(kernel: &Kernel, arch: u32) -> Option<Diagnostic> {
    let (function, site, ptx) = newest(kernel, arch)?;
    let is_mnemonic = |word: &&str| word.starts_with(char::is_lowercase) && word.contains('.');
    let what = (ptx.text.split([' ', '\t', '\n', ';']).find(is_mnemonic))
        .map_or("inline PTX".to_owned(), |word| format!("`{word}`"));
    let needed = ptx.min_arch;
    Some(Diagnostic {
        help: Some(format!(
            "raise the `arch` option, or put this under `if arch() >= {needed}`"
        )),
        frames: CallChains::new(kernel).frames(function, site),
        ..Diagnostic::new(format!(
            "{what} needs sm_{needed} or later, and this kernel is compiled for sm_{arch}"
        ))
    })
}
