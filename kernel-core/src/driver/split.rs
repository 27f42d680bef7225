//! Splits a job with several entries into modules, by the properties of each.
//!
//! Each entry is compiled with its own copy of all that it calls, so a helper that scalar and SIMD
//! kernels share is lowered for each. Only finished code is joined.

use std::collections::{BTreeMap, BTreeSet};

use super::pipeline;
use crate::front::Program;
use crate::target::{Gpu, Part};
use crate::{Diagnostic, Job, ModuleEntry, PtxModule};

pub fn compile(program: &Program, jobs: Vec<Job>) -> Result<Vec<PtxModule>, Vec<Diagnostic>> {
    let (mut groups, mut names, mut errors) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for (position, mut job) in jobs.into_iter().enumerate() {
        let wants_stages = std::mem::replace(&mut job.config.keep_stages, true);
        let mut compiled = match pipeline::compile(program, &job, Vec::new()) {
            Ok(compiled) => compiled,
            Err(own) => {
                errors.extend(own);
                continue;
            }
        };
        let stage = compiled.stages.iter().find(|(name, _)| name == "opt.ll");
        let llvm = stage.expect("the GPU's back end keeps it").1.clone();
        compiled.stages.retain(|_| wants_stages);

        let mut name = compiled.ptx.entry.clone();
        while !names.insert(name.clone()) {
            name = format!("{name}_{position}");
        }
        let key = (compiled.properties.min_arch, compiled.ptx.spread.is_some());
        let entry = ModuleEntry {
            job: position,
            name,
            compiled,
        };
        groups
            .entry(key)
            .or_insert_with(Vec::new)
            .push((entry, llvm));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let join = |((min_arch, explicit_simd), members): (_, Vec<(ModuleEntry, String)>)| {
        let parts = members.iter().map(|(entry, llvm)| Part {
            alone: &entry.compiled.ptx,
            llvm,
            name: &entry.name,
        });
        let text = Gpu.link(min_arch, &parts.collect::<Vec<_>>());
        Ok(PtxModule {
            text: text.map_err(|error| vec![error])?,
            min_arch,
            explicit_simd,
            entries: members.into_iter().map(|(entry, _)| entry).collect(),
        })
    };
    groups.into_iter().map(join).collect()
}
