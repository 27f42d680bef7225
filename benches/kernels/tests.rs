//! Checks each benchmark's kernel on every device, and its CUDA baseline on the simulator.

use anyhow::Result;
use bench_kernels::{ALL, Loaded, Recording, Size, source, tendency};
use kernel_rt::Device;
use kernel_suite::{count_opcodes, on_each_device};

#[test]
fn every_kernel_gives_the_right_answer() {
    for benchmark in ALL {
        println!("{}", benchmark.name);
        let workload = (benchmark.workload)(Size::Tiny);
        on_each_device(|device| {
            let mut loaded = Loaded::new(device, &workload)?;
            loaded.launch()?;
            workload.assert_correct(&loaded.outputs()?);
            Ok(())
        });
    }
}

/// This tests the simulator as much as the baselines, since none of their PTX is ours.
#[test]
#[ignore = "needs nvcc"]
fn every_cuda_baseline_gives_the_right_answer() -> Result<()> {
    for benchmark in ALL {
        let (workload, entry) = ((benchmark.workload)(Size::Tiny), benchmark.baseline.entry);
        // nvcc has one front end for older GPUs and another from sm_100 on.
        for arch in [benchmark.baseline.min_arch, 120] {
            println!("{entry} for sm_{arch}");
            let options = ["-O3", "-lineinfo", &format!("-arch=sm_{arch}")];
            let ptx = cuda_tools::nvcc(source(entry, "baseline.cu"), &options);
            let recording = Recording::of_baseline(&ptx, entry, &workload)?;
            workload.assert_correct(&recording.outputs);
            if entry == "transpose" {
                let conflicts = recording.counters.shared_bank_conflicts;
                assert_eq!(conflicts, 0, "the tile is padded");
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(ALL.len());
}

#[test]
fn loads_that_every_call_repeats_are_made_once_when_inlined() {
    let sim = Device::named("sim").unwrap();
    let [called, inlined] = tendency::MODES.map(|mode| {
        let mut fields = tendency::Fields::new(&sim, 2).unwrap();
        (mode.launch)(&mut fields).unwrap();
        let sectors = sim.counters().unwrap().global_load_sectors;
        (
            count_opcodes((mode.image)(), "call"),
            sectors,
            fields.out.to_vec().unwrap(),
        )
    });
    assert_eq!(called.2, inlined.2);
    assert_eq!((called.0, inlined.0), (4, 0));
    // Each of four warps reads four constants once, and not once for each of four calls.
    assert!(called.1 - inlined.1 >= 4 * 4 * 3, "{called:?} {inlined:?}");
}
