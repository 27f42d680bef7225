use kernel_rt::prelude::*;

// These are rustc's to report, alone.
#[kernel]
fn mistyped(x: &[f32], y: &mut u32) {
    *y = x[index()];
}

#[kernel]
fn misnamed(y: &mut u32) {
    *y = missing();
}

#[kernel]
fn no_such_method(y: &mut u32) {
    *y = y.launch();
}

fn main() {}
