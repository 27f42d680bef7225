//! The sums of `kernel.rs`, written with rayon. Each block's numbers are added in order.

use rayon::prelude::*;

type Block = [u32; 256 * 4];

pub fn prefix_scan(x: &[Block], sums: &mut [Block], totals: &mut [u32]) {
    (x, sums, totals)
        .into_par_iter()
        .for_each(|(x, sums, total)| {
            let mut running = 0;
            for (x, sum) in x.iter().zip(sums) {
                running += x;
                *sum = running;
            }
            *total = running;
        });
}
