//! Kernels that go past what a GPU offers directly: shared memory, rows of blocks, and launch bounds.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::{on_each_device, panic_of};

/// Two such arrays and the dynamic one take 60 KiB, which fits in the 64 KiB of the oldest GPU.
const WORDS: usize = 7000;

#[kernel(block = 64)]
fn roomy(out: &mut [u32; 4]) {
    let arrays: [&[Slot<u32>]; 3] = [
        shared::<u32, WORDS>(),
        dynamic_shared(),
        shared::<u32, WORDS>(),
    ];
    for (array, mark) in arrays.into_iter().zip([1 << 20, 2 << 20, 3 << 20]) {
        for at in (thread_idx().x..array.len()).step_by(64) {
            array[at].set(mark + at as u32);
        }
    }
    sync_threads();
    let last = |array: &[Slot<u32>]| array.last().map_or(0, Slot::get);
    *out = [
        last(arrays[0]),
        last(arrays[1]),
        last(arrays[2]),
        arrays[1].len() as u32,
    ];
}

#[test]
fn shared_arrays_may_pass_48_kib() {
    let last = WORDS as u32 - 1;
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        for (words, last_dynamic) in [(0, 0), (1000, (2 << 20) + 999), (1, 2 << 20)] {
            roomy::launch(device, Grid::new(2, 64).shared_bytes(4 * words), &mut out)?;
            let want = [
                (1 << 20) + last,
                last_dynamic,
                (3 << 20) + last,
                words as u32,
            ];
            assert_eq!(out.to_vec()?, [want; 128]);
        }
        let too_much = Grid::new(2, 64).shared_bytes(device.max_shared_bytes() - 8 * WORDS + 1);
        assert!(matches!(
            roomy::launch(device, too_much, &mut out),
            Err(Error::Shape { .. })
        ));
        Ok(())
    });
}

/// Its blocks have at most 32 threads, so its grid is folded from 2,097,121 rows on.
#[kernel(min_blocks = 32)]
fn tall(culprit: usize, out: &[Slot<u64>]) {
    let (at, all, block) = (global_idx(), global_dim(), block_dim());
    assert!(at.y == block_idx().y * block.y + thread_idx().y && index() == at.z * all.y + at.y);
    assert!(index() != culprit);
    if at.y % 1024 == 0 || at.y == all.y - 1 {
        out[0].fetch_add(index() as u64);
        out[1].fetch_max((grid_dim().y * grid_dim().z) as u64);
        out[2].fetch_max((block_idx().y + block_idx().z) as u64);
    }
}

#[test]
fn a_grid_may_have_more_rows_of_blocks_than_a_gpu() {
    const ROWS: usize = 32 * 65_536 + 7;
    let marked = (0..2 * ROWS).filter(|i| (i % ROWS).is_multiple_of(1024) || i % ROWS == ROWS - 1);
    let want = [marked.sum::<usize>() as u64, 2 * 65_537, 65_537];
    on_each_device(|device| {
        let mut out = device.zeros(3)?;
        let launched = tall::launch(device, [1, ROWS, 2], 2 * ROWS - 2, &mut out);
        let thread = panic_of(device, launched).thread;
        assert_eq!([thread.x, thread.y, thread.z], [0, ROWS - 2, 1]);
        out.fill(0)?;
        tall::launch(device, [1, ROWS, 2], usize::MAX, &mut out)?;
        assert_eq!(out.to_vec()?, want);
        Ok(())
    });
}

#[kernel]
fn block_width(out: &[Slot<usize>]) {
    if index() == 0 {
        out[0].set(block_dim().x);
    }
}

#[test]
fn a_tall_launch_keeps_its_blocks_wide() -> Result<(), Error> {
    let device = Device::named("cpu")?;
    let mut out = device.zeros(1)?;
    for (shape, width) in [([8, 8_500_000], 8), ([2, 40_000_000], 2)] {
        block_width::launch(&device, shape, &mut out)?;
        assert_eq!(out.to_vec()?, [width]);
    }
    Ok(())
}

// `ptxas_accepts_every_kernel` fails if ptxas ignores a bound on any GPU.
#[kernel(min_blocks = 8)]
fn eight_blocks(out: &mut usize) {
    *out = block_dim().x;
}

#[kernel(min_blocks = 5, arch = "sm_80")]
fn five_blocks() {}

#[test]
fn min_blocks_bounds_the_block_on_every_device() {
    for (image, bounds) in [
        (eight_blocks::image(), [".maxntid 128", ".minnctapersm 8"]),
        (five_blocks::image(), [".maxntid 288", ".minnctapersm 5"]),
    ] {
        assert!(
            bounds.iter().all(|bound| image.ptx().contains(bound)),
            "{}",
            image.ptx()
        );
    }
    on_each_device(|device| {
        let mut out = device.zeros(256)?;
        eight_blocks::launch(device, 256, &mut out)?;
        assert_eq!(out.to_vec()?, [128; 256]);
        let refusal = eight_blocks::launch(device, Grid::new(1, 256), &mut out).unwrap_err();
        assert!(
            refusal
                .to_string()
                .contains("its `min_blocks` option allows 128"),
            "{refusal}"
        );
        Ok(())
    });
}
