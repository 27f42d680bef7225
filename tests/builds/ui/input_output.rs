use kernel_rt::prelude::*;

#[kernel]
fn reads_a_file(out: &mut u32) {
    *out = std::fs::read("data").is_ok() as u32;
}

#[kernel]
fn reads_the_clock() {
    std::time::Instant::now();
}

fn main() {}
