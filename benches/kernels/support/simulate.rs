//! Runs a workload on the PTX simulator, and records the launch.

use anyhow::{Context, Result};
use kernel_rt::Device;
use kernel_sim::{Counters, Gpu, Shape};

use super::buffers::{Loaded, RawArgument, Role};
use super::workload::{Argument, Workload};

/// A launch that ran on the simulator, with all that is needed to run it again as machine code.
pub struct Recording {
    pub shape: Shape,
    pub params: Vec<u8>,
    /// The address of each of the workload's buffers.
    pub addresses: Vec<u64>,
    /// What the launch left in the written buffers.
    pub outputs: Vec<Vec<u8>>,
    pub counters: Counters,
}

impl Recording {
    /// Launches our kernel on `sim`, which must be a simulator device.
    pub fn of_ours(sim: &Device, workload: &Workload) -> Result<Recording> {
        let mut loaded = Loaded::new(sim, workload)?;
        loaded.launch()?;
        let address = |argument| match argument {
            RawArgument::Buffer { address, .. } => Some(address),
            RawArgument::Value(_) => None,
        };
        let (shape, params) = sim.last_arguments().context("nothing ran")?;
        Ok(Recording {
            shape,
            params,
            addresses: loaded.arguments().into_iter().filter_map(address).collect(),
            outputs: loaded.outputs()?,
            counters: sim.counters().context("nothing ran")?,
        })
    }

    /// Launches the CUDA baseline, which nvcc has compiled to `ptx`.
    pub fn of_baseline(ptx: &str, entry: &str, workload: &Workload) -> Result<Recording> {
        let mut gpu = Gpu::new();
        let mut kernel = gpu.load(ptx)?.kernel(entry)?;
        kernel.allow_dynamic_shared(workload.tiling.blocks.shared_bytes)?;
        let mut params = vec![0; kernel.param_bytes()];
        let (mut addresses, mut written) = (Vec::new(), Vec::new());
        for (place, argument) in kernel.params().iter().zip(&workload.arguments) {
            let param = &mut params[place.clone()];
            match argument {
                Argument::Value(bytes) => param.copy_from_slice(bytes),
                Argument::Buffer(data) => {
                    let len = data.bytes.len();
                    let address = gpu.allocate(len as u64)?;
                    gpu.bytes_mut(address, len)?.copy_from_slice(&data.bytes);
                    param.copy_from_slice(&address.to_le_bytes());
                    addresses.push(address);
                    written.extend((data.role != Role::Input).then_some((address, len)));
                }
            }
        }
        let counters = gpu.launch(&kernel, workload.tiling.blocks, &params)?;
        let read = |(address, len)| Ok(gpu.bytes(address, len)?.to_vec());
        Ok(Recording {
            shape: workload.tiling.blocks,
            params,
            addresses,
            outputs: written.into_iter().map(read).collect::<Result<_>>()?,
            counters,
        })
    }
}
