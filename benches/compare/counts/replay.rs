//! Runs a recorded launch again as machine code, to count the instructions that it executes.

use anyhow::{Context, Result};
use bench_kernels::{Recording, Role, Workload};
use sass_interpreter::{Listing, Memory};

/// The warp-level instructions that `listing` executes. It must give the recorded outputs.
pub fn run(recording: &Recording, listing: &str, workload: &Workload) -> Result<u64> {
    let buffers = || workload.buffers().zip(&recording.addresses);
    let mut memory = Memory::default();
    for (data, &address) in buffers() {
        memory.map(address, data.bytes.clone());
    }
    let listing = Listing::parse(listing);
    let executed =
        sass_interpreter::run(&listing, recording.shape, &recording.params, &mut memory)?;
    let outputs = buffers()
        .filter(|(data, _)| data.role != Role::Input)
        .map(|(data, &address)| Ok(memory.bytes(address, data.bytes.len())?.to_vec()))
        .collect::<Result<Vec<_>>>()?;
    (workload.agreement.check(&outputs, &recording.outputs))
        .context("the SASS (ours) and its PTX (theirs) disagree")?;
    Ok(executed)
}
