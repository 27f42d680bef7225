//! The algorithms, as launches of their kernels.

use kernel_rt::bytemuck::Pod;
use kernel_rt::{Device, DeviceSlice, Error, Grid, Instance};

use crate::kernels;
use crate::kernels::tile::{THREADS, tile_len};

/// Enough blocks to fill any GPU, and few enough for one block to combine their totals. It is the same
/// on every device, because it decides how values are grouped, and so how floats round.
const MAX_BLOCKS: usize = 2048;

/// How the input is partitioned among blocks. Each block gets a whole number of tiles.
#[derive(Clone, Copy)]
struct Partition {
    blocks: usize,
    per_block: usize,
}

impl Partition {
    fn new<T>(len: usize, max_blocks: usize) -> Partition {
        let per_block = len
            .div_ceil(max_blocks)
            .max(1)
            .next_multiple_of(tile_len::<T>());
        Partition {
            blocks: len.div_ceil(per_block),
            per_block,
        }
    }

    fn grid<T>(self) -> Grid {
        Grid::new(self.blocks, THREADS).shared_bytes(tile_len::<T>() * size_of::<T>())
    }
}

/// Fails unless every input is as long as the output.
pub fn check_lengths(kernel: &'static str, output: usize, inputs: &[usize]) -> Result<(), Error> {
    match inputs.iter().find(|&&input| input != output) {
        None => Ok(()),
        Some(input) => Err(Error::Shape {
            kernel,
            reason: format!("its output has length {output}, and an input has length {input}"),
        }),
    }
}

/// Sets each element of `output` to the result of `operator` for the corresponding element of `input`.
pub fn map<T, U, F>(
    device: &Device,
    input: &DeviceSlice<T>,
    output: &mut DeviceSlice<U>,
    operator: F,
) -> Result<(), Error>
where
    kernels::map: Instance<(T, U, F)>,
{
    check_lengths("map", output.len(), &[input.len()])?;
    kernels::map::launch(device, output.len(), operator, input, output)
}

/// Combines all the elements, in order, and waits for the total. It is `None` if there are none.
pub fn reduce<T: Pod, Operator: Copy>(
    device: &Device,
    input: &DeviceSlice<T>,
    operator: Operator,
) -> Result<Option<T>, Error>
where
    kernels::reduce: Instance<(T, Operator)>,
{
    let partition = Partition::new::<T>(input.len(), MAX_BLOCKS);
    let mut temporary = device.temporary(MAX_BLOCKS + 1)?;
    let (mut total, mut totals) = temporary.split_at_mut(1);
    if partition.blocks <= 1 {
        reduce_blocks(device, partition, operator, input, &mut total)?;
    } else {
        reduce_blocks(device, partition, operator, input, &mut totals)?;
        let (last, totals) = (
            Partition::new::<T>(partition.blocks, 1),
            totals.slice(..partition.blocks),
        );
        reduce_blocks(device, last, operator, &totals, &mut total)?;
    }
    Ok(total.to_vec()?.pop().filter(|_| !input.is_empty()))
}

fn reduce_blocks<T, Operator>(
    device: &Device,
    partition: Partition,
    operator: Operator,
    input: &DeviceSlice<T>,
    totals: &mut DeviceSlice<T>,
) -> Result<(), Error>
where
    kernels::reduce: Instance<(T, Operator)>,
{
    kernels::reduce::launch(
        device,
        partition.grid::<T>(),
        operator,
        input,
        partition.per_block,
        totals,
    )
}

/// Sets each element of `output` to the total of `input` up to and including its index.
pub fn scan<T: Pod, Operator: Copy>(
    device: &Device,
    input: &DeviceSlice<T>,
    output: &mut DeviceSlice<T>,
    operator: Operator,
) -> Result<(), Error>
where
    kernels::reduce: Instance<(T, Operator)>,
    kernels::scan: Instance<(T, Operator)>,
{
    check_lengths("scan", output.len(), &[input.len()])?;
    scan_from(device, None, input, output, operator)
}

/// Sets each element of `output` to the total of `first` and the elements of `input` before its index.
pub fn exclusive_scan<T: Pod, Operator: Copy>(
    device: &Device,
    input: &DeviceSlice<T>,
    output: &mut DeviceSlice<T>,
    first: T,
    operator: Operator,
) -> Result<(), Error>
where
    kernels::reduce: Instance<(T, Operator)>,
    kernels::scan: Instance<(T, Operator)>,
{
    check_lengths("scan", output.len(), &[input.len()])?;
    let Some(last) = input.len().checked_sub(1) else {
        return Ok(());
    };
    let (mut head, mut rest) = output.split_at_mut(1);
    device.fill(&mut head, first)?;
    scan_from(
        device,
        Some(first),
        &input.slice(..last),
        &mut rest,
        operator,
    )
}

/// A reduce-then-scan that starts from `first`: it reduces each block, scans those totals, and then
/// scans each block from its carry. A single pass with decoupled look-back would read less, but the
/// rounding of floats would depend on which blocks had finished.
fn scan_from<T: Pod, Operator: Copy>(
    device: &Device,
    first: Option<T>,
    input: &DeviceSlice<T>,
    output: &mut DeviceSlice<T>,
    operator: Operator,
) -> Result<(), Error>
where
    kernels::reduce: Instance<(T, Operator)>,
    kernels::scan: Instance<(T, Operator)>,
{
    let scan_blocks = |partition: Partition,
                       input: &DeviceSlice<T>,
                       carries: &DeviceSlice<T>,
                       output: &mut DeviceSlice<T>| {
        kernels::scan::launch(
            device,
            partition.grid::<T>(),
            operator,
            input,
            partition.per_block,
            first,
            carries,
            output,
        )
    };
    let (partition, none) = (
        Partition::new::<T>(input.len(), MAX_BLOCKS),
        input.slice(..0),
    );
    if partition.blocks <= 1 {
        return scan_blocks(partition, input, &none, output);
    }
    // Nothing follows the last block, so its total is not needed.
    let blocks = partition.blocks - 1;
    let mut temporary = device.temporary(2 * MAX_BLOCKS)?;
    let (mut totals, mut carries) = temporary.split_at_mut(MAX_BLOCKS);
    reduce_blocks(
        device,
        Partition {
            blocks,
            ..partition
        },
        operator,
        input,
        &mut totals,
    )?;
    scan_blocks(
        Partition::new::<T>(blocks, 1),
        &totals.slice(..blocks),
        &none,
        &mut carries,
    )?;
    scan_blocks(partition, input, &carries, output)
}
