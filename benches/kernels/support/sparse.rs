//! Random sparse matrices and graphs, in compressed sparse row (CSR) form.

use std::ops::Range;

use super::random::random_below;
use super::verify::{Contents, assert_close};

/// Where a square matrix has entries.
pub struct Pattern {
    /// Where each row starts in `columns`, and then where the last one ends.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

impl Pattern {
    /// Each row has a random length, and entries in the 4,096 columns from the diagonal on, wrapping around.
    pub fn random(rows: usize, lengths: Range<u32>) -> Pattern {
        let mut starts = vec![0];
        for extra in random_below(11, rows, lengths.end - lengths.start) {
            starts.push(starts[starts.len() - 1] + lengths.start + extra);
        }
        let mut columns = random_below(12, starts[rows] as usize, 4096);
        for row in 0..rows {
            let entries = &mut columns[row_entries(&starts, row)];
            entries
                .iter_mut()
                .for_each(|column| *column = (*column + row as u32) % rows as u32);
            entries.sort_unstable();
        }
        Pattern { starts, columns }
    }
}

/// The positions of a row's entries.
pub fn row_entries(starts: &[u32], row: usize) -> Range<usize> {
    starts[row] as usize..starts[row + 1] as usize
}

/// Panics unless `y` is the product of the matrix and `x`.
pub fn assert_product([starts, columns, values, x, y]: &[Contents; 5]) {
    let (values, x) = (values.input(), x.input());
    let term = |entry: usize| values[entry] * x[columns.before[entry] as usize];
    let want = (0..x.len()).map(|row| row_entries(&starts.before, row).map(term).sum());
    assert_close(&y.result(), want, 1e-6);
}
