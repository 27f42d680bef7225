//! The back ends, from IR text: native code is assembled and run, and PTX goes through ptxas.

mod cooperation;
mod gangs;
mod generator;
mod gpu;
mod guarded;
pub mod harness;
mod launches;
mod miscompiles;
mod opcodes;
mod operations;
mod schedules;
mod tiers;

/// Runs the other tests again, with ptxas assembling all the PTX that they compile.
#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_the_ptx_of_every_test() {
    let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
    cuda_tools::stdout(tests.arg("tests::targets::").env(harness::USE_PTXAS, "1"));
}
