//! Launch shapes, and the indices that threads see.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

fn parts(size: Dim3) -> [usize; 3] {
    [size.x, size.y, size.z]
}

/// Every index below `size`, with x fastest.
fn points([nx, ny, nz]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..nx * ny * nz).map(move |i| [i % nx, i / nx % ny, i / (nx * ny)])
}

#[kernel]
fn global(out: &mut [[usize; 3]; 3]) {
    *out = [
        parts(global_idx()),
        parts(global_dim()),
        [index(), thread_count(), out[2][2] + 1],
    ];
}

#[test]
fn an_exact_shape_runs_each_thread_once() {
    on_each_device(|device| {
        for size in [
            [1, 1, 1],
            [257, 1, 1],
            [33, 9, 1],
            [1, 300, 1],
            [5, 3, 70],
            [1, 1, 130],
        ] {
            let threads = size.iter().product();
            let mut out = device.zeros(threads)?;
            match size {
                [n, 1, 1] => global::launch(device, n, &mut out)?,
                [nx, ny, 1] => global::launch(device, [nx, ny], &mut out)?,
                _ => global::launch(device, size, &mut out)?,
            }
            let want = points(size)
                .enumerate()
                .map(|(i, point)| [point, size, [i, threads, 1]]);
            assert_eq!(out.to_vec()?, Vec::from_iter(want));
        }
        Ok(())
    });
}

#[kernel]
fn local(out: &mut [[usize; 3]; 4]) {
    *out = [
        parts(thread_idx()),
        parts(block_idx()),
        parts(block_dim()),
        parts(grid_dim()),
    ];
}

#[kernel(block = (4, HEIGHT))]
fn fixed(out: &mut [[usize; 3]; 4]) {
    local(out);
}

const HEIGHT: usize = 3;

fn places(size: [usize; 3], block: [usize; 3]) -> Vec<[[usize; 3]; 4]> {
    let by_axis = |point: [usize; 3], combine: fn(usize, usize) -> usize| {
        [0, 1, 2].map(|axis| combine(point[axis], block[axis]))
    };
    let place = |point| {
        [
            by_axis(point, |i, n| i % n),
            by_axis(point, |i, n| i / n),
            block,
            by_axis(size, usize::div_ceil),
        ]
    };
    points(size).map(place).collect()
}

#[test]
fn a_grid_has_the_blocks_that_it_names() {
    on_each_device(|device| {
        let mut out = device.zeros(10 * 9 * 4)?;
        local::launch(device, Grid::new([2, 3, 2], [5, 3, 2]), &mut out)?;
        assert_eq!(out.to_vec()?, places([10, 9, 4], [5, 3, 2]));
        local::launch(device, Grid::new(9, 40), &mut out)?;
        assert_eq!(out.to_vec()?, places([360, 1, 1], [40, 1, 1]));
        Ok(())
    });
}

#[test]
fn a_fixed_block_may_overhang_an_exact_shape() {
    on_each_device(|device| {
        let mut out = device.zeros(10 * 7)?;
        fixed::launch(device, [10, 7], &mut out)?;
        assert_eq!(out.to_vec()?, places([10, 7, 1], [4, 3, 1]));
        Ok(())
    });
}

#[kernel]
fn count(total: &[Slot<u32>]) {
    total[0].fetch_add(1);
}

#[test]
fn zero_threads_do_nothing() {
    on_each_device(|device| {
        let mut total = device.zeros(1)?;
        count::launch(device, 0, &mut total)?;
        count::launch(device, [usize::MAX, 0], &mut total)?;
        count::launch(device, Grid::new(0, 32), &mut total)?;
        global::launch(device, 0, &mut device.zeros(0)?)?;
        assert_eq!(total.to_vec()?, [0]);
        Ok(())
    });
}

#[test]
fn an_exact_shape_may_be_taller_than_a_grid() {
    on_each_device(|device| {
        let mut total = device.zeros(1)?;
        count::launch(device, [1, 70_001], &mut total)?;
        count::launch(device, [1, 1, 70_001], &mut total)?;
        assert_eq!(total.to_vec()?, [140_002]);
        Ok(())
    });
}

#[kernel(arch = "sm_80")]
fn target(out: &mut [u32; 2]) {
    if !is_device() {
        println!("{}", String::from("only the host could run this"));
    }
    *out = [is_device().into(), arch()];
}

#[test]
fn a_kernel_knows_where_it_runs() {
    assert_eq!(
        (is_device(), arch(), target::image().properties().min_arch),
        (false, 0, 80)
    );
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        target::launch(device, 1, &mut out)?;
        let runs_ptx = matches!(device.name(), "cuda" | "sim");
        assert_eq!(out.to_vec()?, [[1, if runs_ptx { 80 } else { 0 }]]);
        Ok(())
    });
}

#[test]
#[should_panic = "`index` was called outside a kernel launch"]
fn thread_functions_panic_outside_a_launch() {
    index();
}
