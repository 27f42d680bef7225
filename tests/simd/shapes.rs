//! A thread's place in the launch, and the kinds of parameter, are those of a scalar kernel.

use kernel_rt::Shape;
use kernel_rt::prelude::*;
use kernel_suite::agreed;

type Place = Simd<usize, 20>;

#[inline(never)]
fn place() -> Place {
    let all = [
        thread_idx(),
        block_idx(),
        block_dim(),
        grid_dim(),
        global_idx(),
        global_dim(),
    ];
    let mut numbers = [index(); 20];
    numbers[19] = thread_count();
    for (part, Dim3 { x, y, z }) in numbers.as_chunks_mut().0.iter_mut().zip(all) {
        *part = [x, y, z];
    }
    Simd::from_array(numbers)
}

#[kernel]
fn free(out: &mut Place) {
    *out = place();
}

#[kernel(block = (64, 2))]
fn fixed(out: &mut Place) {
    *out = place();
}

#[kernel]
fn waiting(out: &mut Place) {
    sync_threads();
    *out = place();
}

macro_rules! places {
    ($kernel:ident, $shape:expr, $threads:expr) => {
        agreed(|device| {
            let mut out = device.zeros($threads)?;
            $kernel::launch(device, $shape, &mut out)?;
            out.to_vec()
        })
    };
}

#[test]
fn every_query_has_the_launchs_own_answer() {
    let last = places!(free, Grid::new([2, 1, 3], [3, 5, 2]), 180)[179];
    assert_eq!(
        last.to_array(),
        [
            2, 4, 1, 1, 0, 2, 3, 5, 2, 2, 1, 3, 5, 4, 5, 6, 5, 6, 179, 180
        ]
    );
    places!(free, Grid::new(1, 1024), 1024);
    places!(fixed, [70, 3], 210);
    places!(waiting, Grid::new([2, 3, 2], [3, 2, 2]), 144);
}

#[kernel]
fn kinds(x: &[u32], scale: (u8, u32), maybe: Option<&mut u32>, mut mine: Strided<u32>) {
    let sum = (Simd::<u32, 8>::load_or_default(x, index()) * scale.1).reduce_sum();
    if let Some(own) = maybe {
        *own += sum;
    }
    for element in mine.iter_mut() {
        *element += sum + u32::from(scale.0) + global_idx().y as u32;
    }
}

#[test]
fn exactly_the_threads_asked_for_run() {
    fn run(shape: impl Shape + Copy) {
        agreed(|device| {
            let x = device.upload(&[3, 1, 4, 1, 5, 9, 2, 6, 5, 3])?;
            let (mut maybe, mut mine) = (device.upload(&[7; 5])?, device.upload(&[1; 100])?);
            kinds::launch(device, shape, &x, (2, 3), &mut maybe, &mut mine)?;
            Ok([maybe.to_vec()?, mine.to_vec()?].concat())
        });
    }
    run(5);
    run([7, 3]);
    run([1, 3, 11]);
    run(0);
}
