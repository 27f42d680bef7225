//! A workload: one kernel's inputs at one size, described once for our kernel and for all that it is compared with.

use bytemuck::Pod;
use kernel_rt::{Device, Error};
use kernel_sim::Shape;

use super::buffers::{AnyBuffer, Data, Role};
use super::verify::{Agreement, Contents, Verify};

/// What a workload is sized for.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// For tests. It is quick on any device, and is not a whole number of blocks or vectors.
    Tiny,
    /// For the counts. It has a few blocks, whose inner loops are long enough to dominate as they do at full size.
    Sim,
    /// It takes some milliseconds on a few cores.
    Cpu,
    /// The size that the comment at the top of the CUDA baseline states.
    Gpu,
}

impl Size {
    pub fn pick<T>(self, tiny: T, sim: T, cpu: T, gpu: T) -> T {
        match self {
            Size::Tiny => tiny,
            Size::Sim => sim,
            Size::Cpu => cpu,
            Size::Gpu => gpu,
        }
    }
}

/// Our launch, given the workload's buffers in order.
pub type Launch = Box<dyn Fn(&Device, &mut [AnyBuffer]) -> Result<(), Error>>;

/// A kernel's arguments, and how to launch and check it.
pub struct Workload {
    /// The CUDA baseline's arguments, which the CPU peers take too.
    pub arguments: Vec<Argument>,
    pub tiling: Tiling,
    /// The least traffic to memory, with each input read once and each result written once.
    pub bytes_moved: usize,
    pub agreement: Agreement,
    pub launch: Launch,
    pub verify: Verify,
}

impl Workload {
    /// The arguments that are buffers, in order.
    pub fn buffers(&self) -> impl Iterator<Item = &Data> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Value(_) => None,
            Argument::Buffer(data) => Some(data),
        })
    }

    /// Panics unless `outputs`, the contents of the written buffers after a launch, are the right answer.
    pub fn assert_correct(&self, outputs: &[Vec<u8>]) {
        let mut outputs = outputs.iter();
        let contents = self.buffers().map(|data| match data.role {
            Role::Input => Contents::new(&data.bytes, &data.bytes),
            _ => Contents::new(&data.bytes, outputs.next().expect("it was read back")),
        });
        (self.verify)(&Vec::from_iter(contents));
    }
}

/// Boxes a launch that takes its `N` buffers as an array.
pub fn launch<const N: usize>(
    launch: impl Fn(&Device, &mut [AnyBuffer; N]) -> Result<(), Error> + 'static,
) -> Launch {
    Box::new(move |device, buffers| {
        let buffers = buffers.as_mut_array();
        launch(device, buffers.expect("the launch names every buffer"))
    })
}

pub enum Argument {
    Value(Vec<u8>),
    Buffer(Data),
}

/// A size, which the CUDA baselines take as `int`.
pub fn int(value: usize) -> Argument {
    self::value(i32::try_from(value).expect("sizes fit an int"))
}

pub fn value(value: impl Pod) -> Argument {
    Argument::Value(bytemuck::bytes_of(&value).to_vec())
}

pub fn input<T: Pod>(elements: &[T]) -> Argument {
    Argument::Buffer(Data::new(elements, Role::Input))
}

/// A buffer that is written, and whose contents before the launch matter.
pub fn updated<T: Pod>(elements: &[T]) -> Argument {
    Argument::Buffer(Data::new(elements, Role::Updated))
}

/// A buffer that is only written. It starts with every bit set, which is a NaN, so that an unwritten element is noticed.
pub fn output<T: Pod>(len: usize) -> Argument {
    let ones: T = bytemuck::pod_read_unaligned(&vec![u8::MAX; size_of::<T>()]);
    Argument::Buffer(Data::new(&vec![ones; len], Role::Output))
}

/// The CUDA baseline's blocks, and the width and height of the points that they cover.
pub struct Tiling {
    pub blocks: Shape,
    pub area: [usize; 2],
}

/// Enough blocks of 256 for `threads`.
pub fn line(threads: usize) -> Tiling {
    tiles([threads, 1], [256, 1], [256, 1, 1])
}

/// A block for each `tile` of `area`.
pub fn tiles(area: [usize; 2], tile: [usize; 2], block: [u32; 3]) -> Tiling {
    let blocks = |axis: usize| area[axis].div_ceil(tile[axis]) as u32;
    Tiling {
        blocks: Shape::new([blocks(0), blocks(1), 1], block),
        area,
    }
}
