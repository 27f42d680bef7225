use kernel_rt::prelude::*;

#[kernel]
fn divergent(out: &[Slot<u32>]) {
    if thread_idx().x < 16 {
        sync_threads();
    }
    out[index()].set(1);
}

#[kernel]
fn aliased(all: &mut [u32]) {
    all[index()] = 1;
    sync_threads();
}

#[kernel]
fn two_dynamic_types() {
    dynamic_shared::<u32>()[0].set(1);
    dynamic_shared::<f32>()[1].set(1.0);
}

#[kernel(block = (64, 64))]
fn large_block() {}

fn main() {}
