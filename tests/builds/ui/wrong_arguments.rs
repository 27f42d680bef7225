use kernel_rt::prelude::*;

#[kernel]
fn copy(x: &[f32], y: &mut f32) {
    *y = x[index()];
}

fn wrong_element(device: &Device, x: &Buffer<f64>, y: &mut Buffer<f32>) {
    let _ = copy::launch(device, 1, x, y);
}

fn host_slice(device: &Device, x: &[f32], y: &mut Buffer<f32>) {
    let _ = copy::launch(device, 1, x, y);
}

fn not_mutable(device: &Device, x: &Buffer<f32>, y: &Buffer<f32>) {
    let _ = copy::launch(device, 1, x, y);
}

fn wrong_shape(device: &Device, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = copy::launch(device, (8, 8), x, y);
}

fn main() {}
