use kernel_rt::prelude::*;

use std::sync::atomic::AtomicU32;

static mut COUNT: u32 = 0;
static HITS: AtomicU32 = AtomicU32::new(0);

#[kernel]
fn counts(out: &mut u32) {
    *out = unsafe { COUNT };
}

#[kernel]
fn hits() {
    HITS.as_ptr();
}

fn main() {}
