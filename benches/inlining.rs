//! A ClimaCore-style kernel with and without `always_inline`: what remains of it, and what it costs.

use std::time::Instant;

use kernel_rt::{Device, Error};
use kernel_suite::count_opcodes;

#[path = "../tests/runtime/tendency.rs"]
mod tendency;

const ROUNDS: usize = 31;

fn main() -> Result<(), Error> {
    let (sim, cpu) = (Device::named("sim")?, Device::named("cpu")?);
    println!(
        "{:<14} {:>5} {:>5} {:>22} {:>10}",
        "", "calls", "loads", "instructions a thread", "cpu, ms"
    );
    for (name, image, launch) in tendency::VERSIONS {
        let small = tendency::Fields::new(&sim, 16)?.run(launch)?.len() as u64;
        let executed = sim
            .counters()
            .map_or(0, |counters| counters.thread_instructions / small);
        let mut fields = tendency::Fields::new(&cpu, 1 << 14)?;
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let start = Instant::now();
            launch(&mut fields)?;
            times.push(start.elapsed());
        }
        let median = times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1e3;
        let [calls, all_loads, parameters] =
            ["call", "ld.", "ld.param"].map(|opcode| count_opcodes(image(), opcode));
        let loads = all_loads - parameters;
        println!("{name:<14} {calls:>5} {loads:>5} {executed:>22} {median:>10.2}");
    }
    Ok(())
}
