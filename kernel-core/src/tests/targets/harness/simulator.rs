//! Runs PTX on the simulator.

use crate::{GuardStep, Ptx, Version};
use kernel_sim::{Gpu, Kernel};

use super::Shape;
use super::launch::Device;

pub struct Simulator<'a> {
    gpu: Gpu,
    kernel: Kernel,
    text: &'a str,
    guard: &'a [GuardStep],
    coarsening: u64,
}

impl<'a> Simulator<'a> {
    pub fn new(ptx: &'a Ptx) -> Simulator<'a> {
        let (mut gpu, text) = (Gpu::new(), &ptx.text);
        let module = gpu
            .load(text)
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let kernel = module.kernel(&ptx.entry).unwrap();
        Simulator {
            gpu,
            kernel,
            text,
            guard: &[],
            coarsening: 1,
        }
    }

    pub fn guarded(version: &'a Version) -> Simulator<'a> {
        Simulator {
            guard: &version.guard,
            coarsening: version.coarsening.into(),
            ..Simulator::new(&version.ptx)
        }
    }
}

impl Device for Simulator<'_> {
    fn upload(&mut self, bytes: &[u8]) -> u64 {
        let address = self.gpu.allocate(bytes.len() as u64).unwrap();
        self.gpu
            .bytes_mut(address, bytes.len())
            .unwrap()
            .copy_from_slice(bytes);
        address
    }

    fn download(&mut self, address: u64, length: usize) -> Vec<u8> {
        self.gpu.bytes(address, length).unwrap().to_vec()
    }

    fn run(&mut self, shape: Shape, params: &[u8]) -> Option<()> {
        super::passes(self.guard, shape, params).then_some(())?;
        let [x, y, z] = shape.grid();
        let shape = kernel_sim::Shape {
            grid: [x.div_ceil(self.coarsening), y, z].map(|blocks| blocks as u32),
            block: shape.block.map(|threads| threads as u32),
            shared_bytes: shape.dynamic_shared_bytes as u32,
        };
        let launched = self.gpu.launch(&self.kernel, shape, params);
        launched.unwrap_or_else(|error| panic!("{error}\n{}", self.text));
        Some(())
    }
}
