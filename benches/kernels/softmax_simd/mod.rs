//! The workload of `softmax_rows`, run by the explicit-SIMD example with one thread for each row.

#[path = "../../../examples/simd_softmax/kernel.rs"]
mod kernel;

use crate::softmax_rows;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [rows, columns] = softmax_rows::shape(size);
    Workload {
        launch: launch(move |device, [x, y]| {
            kernel::softmax::launch(device, rows, columns, x.get(), y.get())
        }),
        ..softmax_rows::workload(size)
    }
}
