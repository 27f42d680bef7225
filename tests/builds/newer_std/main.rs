//! For `scripts/platform-check newer-std`. From Rust 1.96, std's own `break_ok` comes before the trait's.

use std::ops::ControlFlow;

use kernel_rt::prelude::*;

trait Outcome {
    fn break_ok(self) -> Result<u64, u64>;
    fn is_large(&self) -> bool;
}

impl Outcome for ControlFlow<u64, u64> {
    fn break_ok(self) -> Result<u64, u64> {
        Ok(0)
    }

    fn is_large(&self) -> bool {
        matches!(self, ControlFlow::Break(100..))
    }
}

fn case(x: u64) -> u64 {
    let flow = ControlFlow::<u64, u64>::Break(x);
    #[cfg(feature = "by-method")]
    let value = flow.break_ok();
    #[cfg(not(feature = "by-method"))]
    let value = Outcome::break_ok(flow);
    value.unwrap_or(1) + u64::from(flow.is_large()) + size_of::<(u8, Option<u32>)>() as u64
}

#[kernel]
fn run(x: &mut u64) {
    *x = case(*x);
}

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    let mut x = device.upload(&[3, 200])?;
    run::launch(&device, 2, &mut x)?;
    assert_eq!(x.to_vec()?, [case(3), case(200)]);
    Ok(())
}
