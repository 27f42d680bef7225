//! Compares a ClimaCore-style kernel with and without `always_inline`: its calls, its loads and its time.

use std::time::Instant;

use bench_kernels::tendency::{Fields, MODES, Mode};
use kernel_rt::{Device, Error};
use kernel_suite::count_opcodes;

const REPETITIONS: usize = 31;

fn main() -> Result<(), Error> {
    let (sim, cpu) = (Device::named("sim")?, Device::named("cpu")?);
    println!(
        "{:<14} {:>5} {:>5} {:>22} {:>10}",
        "", "calls", "loads", "instructions a thread", "cpu, ms"
    );
    for Mode {
        name,
        image,
        launch,
    } in MODES
    {
        let mut small = Fields::new(&sim, 16)?;
        launch(&mut small)?;
        let threads = small.out.len() as u64;
        let executed = sim
            .counters()
            .map_or(0, |counters| counters.thread_instructions / threads);
        let mut fields = Fields::new(&cpu, 1 << 14)?;
        let mut times = Vec::new();
        for _ in 0..REPETITIONS {
            let start = Instant::now();
            launch(&mut fields)?;
            times.push(start.elapsed());
        }
        let median = times.select_nth_unstable(REPETITIONS / 2).1.as_secs_f64() * 1e3;
        let [calls, all_loads, parameters] =
            ["call", "ld.", "ld.param"].map(|opcode| count_opcodes(image(), opcode));
        let loads = all_loads - parameters;
        println!("{name:<14} {calls:>5} {loads:>5} {executed:>22} {median:>10.2}");
    }
    Ok(())
}
