//! `unroll!` makes the copies that it is asked for, and leaves the loop's meaning alone.

use kernel_rt::prelude::*;
use kernel_rt::{Error, unroll};
use kernel_suite::{count_opcodes, on_each_device};

const THREADS: usize = 40;

/// An operation that the tests can count in the PTX, and that makes the order of iterations matter.
fn mix(state: u32, item: usize) -> u32 {
    state.wrapping_add(item as u32).reverse_bits()
}

type Launch = fn(&Device, &mut Buffer<u32>) -> Result<(), Error>;

fn check(case: fn(usize) -> u32, launch: Launch, image: &Image, copies: usize) {
    assert_eq!(count_opcodes(image, "brev"), copies);
    on_each_device(|device| {
        let mut out = device.zeros(THREADS)?;
        launch(device, &mut out)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..THREADS).map(case)));
        Ok(())
    });
}

/// Defines a test for each body, which updates `$state` and must have so many copies of `mix`.
macro_rules! cases {
    (|$n:ident, $state:ident| $($test:ident: $copies:expr => $body:block)*) => {$(
        mod $test {
            use super::*;

            fn $test($n: usize) -> u32 {
                let mut $state = $n as u32;
                $body
                $state
            }

            #[kernel]
            fn run(out: &mut u32) {
                *out = $test(index());
            }

            #[test]
            fn is_unrolled() {
                check($test, |device, out| run::launch(device, THREADS, out), run::image(), $copies);
            }
        }
    )*};
}

fn rounds(mut state: u32, count: usize) -> u32 {
    unroll!(for i in 1..=count {
        state = mix(state, i);
    });
    state
}

fn by_half<const N: usize>(mut state: u32, count: usize) -> u32 {
    unroll!(
        N / 2,
        for i in (0..count).rev() {
            state = mix(state, i + 1);
        }
    );
    state
}

cases! {
    |n, state|
    a_length_from_the_caller: 70 + 3 => {
        state = rounds(rounds(state, 70), 3);
    }
    a_limit_on_the_length: 20 => {
        unroll!(for (i, item) in (n..30).take(20).enumerate() {
            state = mix(state, i + item);
        });
    }
    an_adapter_with_a_loop_of_its_own: 6 => {
        unroll!(for i in (1..9).filter(|i| i % 3 != 0) {
            state = mix(state, i);
        });
    }
    labels_in_a_triangle: 10 => {
        unroll!('rows: for row in 0..5 {
            unroll!(for column in 0..row {
                state = mix(state, column + 1);
                match (n + row * column) % 11 {
                    0 => continue 'rows,
                    1 => break 'rows,
                    2 => break,
                    _ => {}
                }
            });
        });
    }
    a_factor_with_jumps: 3 => {
        unroll!(3, 'items: for i in 0..n {
            if i == 4 {
                continue 'items;
            }
            state = mix(state, i + 1);
            if state % 23 == 7 {
                break;
            }
        });
    }
    a_generic_factor: 5 => {
        state = by_half::<10>(state, n);
    }
    a_factor_of_one: 1 => {
        unroll!(1, for i in 0..4 {
            state = mix(state, i + 1);
        });
    }
}

#[test]
fn a_factor_around_barriers() {
    #[kernel(block = 32)]
    fn rotate(steps: usize, value: &mut usize) {
        let (ring, own) = (shared::<usize, 32>(), thread_idx().x);
        *value = own;
        unroll!(
            2,
            for _ in 0..steps {
                ring[own].set(*value);
                sync_threads();
                *value = ring[(own + 1) % 32].get();
                sync_threads();
            }
        );
    }

    on_each_device(|device| {
        let mut values = device.zeros(32)?;
        rotate::launch(device, 32, 5, &mut values)?;
        assert_eq!(values.to_vec()?, Vec::from_iter((5..37).map(|i| i % 32)));
        Ok(())
    });
}

#[test]
fn a_long_array_stays_in_registers() {
    #[kernel]
    fn column_sums(rows: &[[f32; 80]], out: &mut [f32; 80]) {
        let mut sums = [0.0; 80];
        for row in rows {
            unroll!(for (sum, x) in sums.iter_mut().zip(row) {
                *sum += x
            });
        }
        unroll!(for i in 0..80 {
            out[i] = sums[79 - i]
        });
    }

    assert!(!column_sums::image().ptx().contains(".local"));
    on_each_device(|device| {
        let rows = device.upload(&[std::array::from_fn(|i| i as f32); 3])?;
        let mut out = device.zeros(1)?;
        column_sums::launch(device, 1, &rows, &mut out)?;
        assert_eq!(
            out.to_vec()?,
            [std::array::from_fn(|i| (79 - i) as f32 * 3.0)]
        );
        Ok(())
    });
}
