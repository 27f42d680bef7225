//! A job with several entries becomes modules, which load and run apart.

use bytemuck::cast_slice;
use kernel_core::abi::{self, Spread};
use kernel_core::{ModuleEntry, PtxModule};
use kernel_sim::{Gpu, Shape};

use crate::compiler::{compiler, job};

const ITEMS: &str = r#"
static PRIMES: [u32; 4] = [2, 3, 5, 7];

#[inline(never)]
fn add_prime(out: &mut u32, which: u32) { *out += PRIMES[which as usize % 4]; }

fn plain<const STEP: u32>(out: &mut u32) { add_prime(out, STEP * index() as u32) }

fn vectors(out: &mut u32) { add_prime(out, (Simd::<u32, 2>::iota() + index() as u32).reduce_max()) }

fn tiled(out: &mut u32) {
    let tile = shared::<u32, 4>();
    Simd::<u32, 1>::splat(index() as u32).store(tile, index());
    sync_threads();
    add_prime(out, tile[3 - index()].get())
}

fn copied(out: &mut u32) { kernel_rt::tensor::wait_for_copies::<0>(); add_prime(out, 3) }
"#;

const THREADS: u32 = 4;

fn modules() -> Vec<PtxModule> {
    let instance = |step: &str| kernel_core::Job {
        generic_args: vec![step.to_owned()],
        ..job("plain")
    };
    let jobs = vec![
        job("copied"),
        instance("1"),
        job("vectors"),
        instance("2"),
        job("tiled"),
    ];
    let modules = compiler(ITEMS).compile_modules(jobs);
    modules.unwrap_or_else(|errors| panic!("{errors:#?}"))
}

/// Launches one block as `abi` says, and gives the buffer.
fn run(module: &PtxModule, entry: &ModuleEntry) -> Result<Vec<u8>, kernel_sim::Error> {
    let (mut gpu, threads) = (Gpu::new(), u64::from(THREADS));
    let kernel = gpu.load(&module.text)?.kernel(&entry.name)?;
    let (record, out) = (
        gpu.allocate(abi::PANIC_RECORD_BYTES)?,
        gpu.allocate(4 * threads)?,
    );
    gpu.bytes_mut(out, 16)?
        .copy_from_slice(cast_slice(&[100u32; 4]));
    let words = [record, 0, threads, 1, 1, out, threads, threads, 1, 1];
    let params = &cast_slice(&words)[..entry.compiled.param_bytes as usize];
    let width = match entry.compiled.ptx.spread {
        None => THREADS,
        Some(Spread::Line) => Spread::LINE_BLOCK,
        Some(_) => 32 * THREADS,
    };
    gpu.launch(&kernel, Shape::new([1, 1, 1], [width, 1, 1]), params)?;
    Ok(gpu.bytes(out, 16)?.to_vec())
}

#[test]
fn entries_that_agree_share_a_module_and_each_runs_there() -> Result<(), kernel_sim::Error> {
    let modules = modules();
    let outline = modules.iter().map(|module| {
        let names = module.entries.iter().map(|entry| entry.name.as_str());
        (
            module.min_arch,
            module.explicit_simd,
            names.collect::<Vec<_>>().join(" "),
        )
    });
    let wanted = [
        (75, false, "plain plain_3"),
        (75, true, "vectors tiled"),
        (80, false, "copied"),
    ];
    assert_eq!(
        Vec::from_iter(outline),
        wanted.map(|(arch, simd, names)| (arch, simd, names.to_owned()))
    );

    let results = [
        [7u32; 4],
        [2, 3, 5, 7],
        [3, 5, 7, 2],
        [2, 5, 2, 5],
        [7, 5, 3, 2],
    ];
    for module in &modules {
        assert_eq!(Gpu::new().load(&module.text)?.target(), module.min_arch);
        assert_eq!(
            module.text.contains("bar.warp") || module.text.contains("shfl"),
            module.explicit_simd
        );
        assert!(module.text.contains("add_prime"));
        for entry in &module.entries {
            let want = results[entry.job].map(|prime| 100 + prime);
            assert_eq!(run(module, entry)?, cast_slice(&want), "{}", entry.name);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs ptxas"]
fn only_the_module_that_needs_sm_80_is_refused_for_sm_75() {
    for module in modules() {
        for arch in [75, 90] {
            let outcome = cuda_tools::ptxas(&module.text, arch, &[]);
            assert_eq!(
                outcome.is_ok(),
                module.min_arch <= arch,
                "{outcome:?}\n{}",
                module.text
            );
        }
    }
}

#[test]
fn every_entrys_errors_are_reported() {
    let items = "fn a(_: &mut u32) { drop(Box::new(1)) } fn b(_: &mut u32) {} fn c(_: &mut u32) { std::process::exit(1) }";
    let errors = compiler(items).compile_modules(["a", "b", "c"].map(job).into());
    let errors = errors.unwrap_err();
    let mut culprits: Vec<_> = errors
        .iter()
        .map(|error| &error.frames[0].function)
        .collect();
    culprits.dedup();
    assert_eq!(culprits, ["a", "c"]);
}
