use kernel_rt::prelude::*;

fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel(always_inline = "force")]
fn forced(out: &mut u32) {
    *out = factorial(*out);
}

fn main() {}
