use kernel_rt::prelude::*;

fn twice(x: u32) -> u32 {
    2 * x
}

mod table {
    #[kernel_rt::overlay(super::twice)]
    fn wider(x: u64) -> u32 {
        x as u32
    }
}

#[kernel(unsafe(overlays = table))]
fn differs(out: &mut u32) {
    *out = twice(*out);
}

#[kernel(overlays = table)]
fn not_marked_unsafe() {}

fn main() {}
