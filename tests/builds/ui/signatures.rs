use kernel_rt::prelude::*;

#[kernel]
fn returns(x: &[f32]) -> f32 {
    x[index()]
}

#[kernel]
async fn waits() {}

#[kernel]
fn keeps(_: &'static [f32]) {}

#[kernel]
fn borrows(_: &f32) {}

#[kernel]
fn anonymous(_: impl Copy) {}

#[kernel]
struct NotAFunction;

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    returns::launch(&device, 1, &device.zeros(1)?)
}
