use kernel_rt::prelude::*;

#[kernel(allways_inline)]
fn misspelt(_: &mut f32) {}

#[kernel(turbo)]
fn unknown() {}

#[kernel(always_inline = "always", arch = "sm_50", block = (1, 2, 3, 4), min_blocks = 0)]
fn malformed() {}

#[kernel(fma, fma)]
fn repeated() {}

#[kernel("fma")]
fn not_a_name() {}

// No error follows from those.
fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    misspelt::launch(&device, 1, &mut device.zeros(1)?)
}
