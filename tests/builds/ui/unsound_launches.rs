use kernel_rt::prelude::*;

#[kernel]
fn copy(x: &[f32], y: &mut f32) {
    *y = x[index()];
}

#[kernel]
fn anywhere(all: &mut [f32]) {
    all[0] = 1.0;
}

fn aliased(device: &Device, mut both: Buffer<f32>) {
    let _ = copy::launch(device, 1, &both, &mut both);
}

fn unpromised(device: &Device, all: &mut Buffer<f32>) {
    let _ = anywhere::launch(device, 2, all);
}

fn swapped(mut owner: Buffer<f32>, other: &mut Buffer<f32>) {
    std::mem::swap(&mut *owner, &mut *other.slice_mut(..));
}

#[kernel]
fn escapes<'a: 'static>(x: &'a [f32], y: &mut f32) {
    *y = x[0];
}

fn main() {}
