//! The host's matrices, and their product in `f64`.

use kernel_rt::half::f16;

use super::kernel::pitch;

/// A row-major matrix, whose rows are padded with zeros.
pub struct Matrix {
    pitch: usize,
    pub elements: Vec<f16>,
}

impl Matrix {
    pub fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
        let (mut random, pitch) = (fastrand::Rng::with_seed(seed), pitch(columns));
        let element = |at| match at % pitch < columns {
            true => f16::from_f32(2.0 * random.f32() - 1.0),
            false => f16::ZERO,
        };
        let elements = (0..rows * pitch).map(element).collect();
        Matrix { pitch, elements }
    }

    fn get(&self, row: usize, column: usize) -> f64 {
        self.elements[row * self.pitch + column].into()
    }
}

/// Panics unless an element of C is as close as `docs/reference/simd-and-tensor-cores.md` says.
pub fn check(a: &Matrix, b: &Matrix, k: usize, c: &[f32], (row, column): (usize, usize)) {
    let products = || (0..k).map(|depth| a.get(row, depth) * b.get(depth, column));
    let (got, want) = (c[row * b.pitch + column], products().sum::<f64>());
    let limit = k.div_ceil(16) as f64 * 2f64.powi(-18) * products().map(f64::abs).sum::<f64>();
    assert!(
        (f64::from(got) - want).abs() <= limit,
        "row {row}, column {column}: got {got}, want {want}"
    );
}
