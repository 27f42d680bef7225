//! Compiles several kernels and links them into PTX modules, grouped by where they run.
//!
//! Each kernel is compiled with its own copy of all that it calls, so a helper that scalar and SIMD
//! kernels share is lowered for each. Only optimised code is linked.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::Optimised;
use super::{Result, pipeline};
use crate::front::FrontEnd;
use crate::target::{Nvptx, Settings};
use crate::{Job, ModuleEntry, PtxModule};

/// The kernels of one module, with the IR of each.
type Members = Vec<(ModuleEntry, Optimised<Nvptx>)>;

pub fn compile(front: &FrontEnd, jobs: &[Job]) -> Result<Vec<PtxModule>> {
    let mut groups = BTreeMap::<(Nvptx, bool), Members>::new();
    let (mut names, mut errors) = (BTreeSet::new(), Vec::new());
    for (position, job) in jobs.iter().enumerate() {
        match pipeline::compile(front, job, &[]) {
            Ok((compiled, mut targets)) => {
                let mut name = compiled.ptx.entry.clone();
                while !names.insert(name.clone()) {
                    name = format!("{name}_{position}");
                }
                let gpu = targets.gpus.remove(0);
                let group = groups.entry((gpu.target, gpu.properties.explicit_simd));
                let entry = ModuleEntry {
                    job: position,
                    name,
                    compiled,
                };
                group.or_default().push((entry, gpu));
            }
            Err(own) => errors.extend(own),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let groups = groups.into_iter();
    groups
        .map(|((gpu, explicit_simd), members)| link(gpu, explicit_simd, members))
        .collect()
}

fn link(gpu: Nvptx, explicit_simd: bool, members: Members) -> Result<PtxModule> {
    let kernels = members.iter().map(|(entry, code)| {
        let name = entry.name.clone();
        (
            &code.kernel,
            Settings {
                name,
                ..code.settings.clone()
            },
        )
    });
    Ok(PtxModule {
        text: gpu
            .link(&Vec::from_iter(kernels))
            .map_err(|error| vec![error])?,
        min_arch: gpu.arch,
        explicit_simd,
        entries: members.into_iter().map(|(entry, _)| entry).collect(),
    })
}
