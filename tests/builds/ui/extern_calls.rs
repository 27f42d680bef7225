use kernel_rt::prelude::*;

unsafe extern "C" {
    safe fn abs(x: i32) -> i32;
}

#[kernel]
fn foreign(out: &mut i32) {
    *out = abs(*out);
}

fn main() {}
