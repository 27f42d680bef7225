//! Wraps a PTX body in a kernel, runs it, and reads its results.

use bytemuck::Pod;
use kernel_sim::{Counters, Error, Fault, Gpu, Kernel, Shape};

pub const HEADER: &str = ".version 8.1 .target sm_90 .address_size 64";

/// A module whose kernel `k` runs `body`, which starts on line 2.
///
/// There `%out` is a buffer, `%t` the thread, `%b` the block, and `%mine` the address of the word
/// of `%out` with the thread's number. `%tile` is the shared address of 64 words, and `%own` of the thread's.
pub fn module(items: &str, body: &str) -> String {
    let start = format!(
        "{HEADER} {items} .visible .entry k(.param .u64 out) {{
        .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, %t, %b, %tile, %own; .reg .b64 %d<8>, %out, %mine;
        .shared .align 16 .b32 tile[64];
        ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %tile, tile;
        mad.wide.u32 %mine, %t, 4, %out; mad.lo.u32 %own, %t, 4, %tile;"
    );
    format!("{}\n{body}\n}}", start.replace('\n', " "))
}

pub fn line(blocks: u32, threads: u32) -> Shape {
    Shape::new([blocks, 1, 1], [threads, 1, 1])
}

/// The words in `%out`.
pub const WORDS: usize = 1024;

/// Runs a [`module`] on zeros.
pub fn launch(ptx: &str, shape: Shape) -> Result<(Vec<u32>, Counters), Error> {
    let mut rig = Rig::new(ptx, "k")?;
    rig.gpu.set_instruction_limit(200_000_000);
    let out = rig.upload(&[0u32; WORDS]);
    let counters = rig.gpu.launch(&rig.kernel, shape, &out.to_le_bytes())?;
    Ok((rig.read(out, WORDS), counters))
}

/// What a correct kernel leaves in `%out`.
#[track_caller]
pub fn run(blocks: u32, threads: u32, body: &str) -> Vec<u32> {
    match launch(&module("", body), line(blocks, threads)) {
        Ok((words, _)) => words,
        Err(error) => panic!("{error}\nin\n{body}"),
    }
}

#[track_caller]
pub fn fault_of<T>(outcome: Result<T, Error>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => *fault,
        Err(other) => panic!("expected a fault, got: {other}"),
        Ok(_) => panic!("expected a fault, and there was none"),
    }
}

#[track_caller]
pub fn fault(blocks: u32, threads: u32, body: &str) -> Fault {
    fault_of(launch(&module("", body), line(blocks, threads)))
}

/// A device with one kernel loaded.
pub struct Rig {
    pub gpu: Gpu,
    pub kernel: Kernel,
}

impl Rig {
    pub fn new(ptx: &str, entry: &str) -> Result<Rig, Error> {
        let mut gpu = Gpu::new();
        let kernel = gpu.load(ptx)?.kernel(entry)?;
        Ok(Rig { gpu, kernel })
    }

    pub fn upload<T: Pod>(&mut self, values: &[T]) -> u64 {
        let address = self.gpu.allocate(size_of_val(values) as u64).unwrap();
        let bytes = self.gpu.bytes_mut(address, size_of_val(values)).unwrap();
        bytes.copy_from_slice(bytemuck::cast_slice(values));
        address
    }

    pub fn read<T: Pod>(&self, address: u64, count: usize) -> Vec<T> {
        let bytes = self.gpu.bytes(address, count * size_of::<T>()).unwrap();
        bytes
            .chunks(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }

    #[track_caller]
    pub fn launch(&mut self, shape: Shape, arguments: &[&[u8]]) -> Counters {
        assert_eq!(arguments.len(), self.kernel.params().len());
        let mut params = vec![0; self.kernel.param_bytes()];
        for (place, argument) in self.kernel.params().iter().zip(arguments) {
            params[place.clone()].copy_from_slice(argument);
        }
        self.gpu
            .launch(&self.kernel, shape, &params)
            .unwrap_or_else(|error| panic!("{error}"))
    }
}

/// The bytes of each value, for [`Rig::launch`].
macro_rules! arguments {
    ($($value:expr),*) => { &[$(bytemuck::bytes_of(&$value)),*] };
}
pub(crate) use arguments;

/// Repeatable pseudo-random numbers.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let mixed = (self.0 ^ self.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 29
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }
}
