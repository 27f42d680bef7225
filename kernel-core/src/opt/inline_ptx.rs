//! Checks that the target can run a kernel's inline PTX.
//!
//! This looks at folded code before inlining. So a test of `arch()` can keep an instruction from an
//! older GPU, and no inlining mode changes the answer.

use super::canonicalise::sroa;
use super::remarks::Remarks;
use super::{Settings, fold};
use crate::Diagnostic;
use crate::analysis::{CallChains, walk_kernel};
use crate::ir::*;

/// The first of the instructions that need the newest architecture, if `target` is older than that.
fn most_demanding<'k>(
    kernel: &'k Kernel,
    target: &TargetInfo,
) -> Option<(FuncId, SiteId, &'k InlinePtx)> {
    let (mut found, mut needed) = (None, target.ptx_arch.unwrap_or(0));
    walk_kernel(kernel, |id, inst| {
        if let Some(ptx) = inst.op.inline_ptx().filter(|ptx| ptx.min_arch > needed) {
            (found, needed) = (Some((id, inst.site, ptx)), ptx.min_arch);
        }
    });
    found
}

/// The architecture that an unfolded kernel needs once it is folded for `settings.target`, if the
/// target is too old for it.
pub fn required_ptx_arch(source: &Kernel, settings: &Settings) -> Option<u32> {
    // Most kernels have no such instruction at all, and need not be folded here.
    most_demanding(source, &settings.target)?;
    let mut kernel = source.clone();
    sroa::run_on_kernel(&mut kernel);
    fold::run(&mut kernel, settings, &mut Remarks::new(source.entry));
    most_demanding(&kernel, &settings.target).map(|(.., ptx)| ptx.min_arch)
}

/// The error of a folded kernel that needs a newer architecture than `target`.
pub fn check(kernel: &Kernel, target: &TargetInfo) -> Option<Diagnostic> {
    let (function, site, ptx) = most_demanding(kernel, target)?;
    let is_mnemonic = |word: &&str| word.starts_with(char::is_lowercase) && word.contains('.');
    let what = (ptx.text.split([' ', '\t', '\n', ';']).find(is_mnemonic))
        .map_or("inline PTX".to_owned(), |word| format!("`{word}`"));
    let (needed, arch) = (ptx.min_arch, target.answer(TargetQuery::PtxArch));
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
