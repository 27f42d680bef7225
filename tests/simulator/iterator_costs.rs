//! A chain of adapters over a slice costs about what the same loop over a range does.

use kernel_rt::prelude::*;

const THREADS: usize = 32;
const ROW: usize = 64;

/// Defines a test for each pair of iterators. `$first` is the thread's index, and `$step` the number of threads.
macro_rules! same_cost {
    (|$a:ident, $row:ident, $first:ident, $step:ident| $($test:ident: $chain:expr, $range:expr;)*) => {$(
        #[test]
        #[allow(unused_variables, reason = "each pair needs only some of them")]
        fn $test() -> Result<(), kernel_rt::Error> {
            #[kernel]
            fn by_chain($a: &[f32], $row: usize, sum: &mut f32) {
                let ($first, $step) = (index(), thread_count());
                for item in $chain {
                    *sum += item;
                }
            }

            #[kernel]
            fn by_range($a: &[f32], $row: usize, sum: &mut f32) {
                let ($first, $step) = (index(), thread_count());
                for item in $range {
                    *sum += item;
                }
            }

            let device = crate::sim();
            let a = device.upload(&(0..THREADS * ROW).map(|i| i as f32).collect::<Vec<_>>())?;
            let (mut chain_sums, mut range_sums) = (device.zeros(THREADS)?, device.zeros(THREADS)?);
            by_chain::launch(&device, THREADS, &a, ROW, &mut chain_sums)?;
            let chain = device.counters().unwrap().thread_instructions;
            by_range::launch(&device, THREADS, &a, ROW, &mut range_sums)?;
            let range = device.counters().unwrap().thread_instructions;
            assert_eq!(chain_sums.to_vec()?, range_sums.to_vec()?);
            assert!(chain * 10 <= range * 11, "{chain} instructions against {range}");
            Ok(())
        }
    )*};
}

same_cost! {
    |a, row, first, step|
    grid_stride:
        a.iter().skip(first).step_by(step),
        (first..a.len()).step_by(step).map(|i| a[i]);
    grid_stride_over_pairs:
        a.windows(2).enumerate().skip(first).step_by(step).map(|(i, pair)| pair[1] * i as f32),
        (first..a.len() - 1).step_by(step).map(|i| a[i + 1] * i as f32);
    reversed_row:
        a.iter().cloned().skip(first * row).take(row).rev().zip(a).map(|(x, y)| x * y),
        (0..row).map(|i| a[first * row + row - 1 - i] * a[i]);
}

/// std calls a `map`'s closure on the items that are skipped. If it has no side effects, skipping is still free.
#[test]
fn skipping_over_a_pure_closure() -> Result<(), kernel_rt::Error> {
    #[kernel]
    fn last_square(a: &[f32], out: &mut f32) {
        *out = a.iter().map(|x| x * x).nth(a.len() - 1).unwrap();
    }

    let device = crate::sim();
    let [short, long] = [10, 1000].map(|len| {
        let mut out = device.zeros(1)?;
        last_square::launch(&device, 1, &device.upload(&vec![3.0; len])?, &mut out)?;
        assert_eq!(out.to_vec()?, [9.0]);
        Ok::<_, kernel_rt::Error>(device.counters().unwrap().thread_instructions)
    });
    assert_eq!(short?, long?);
    Ok(())
}
