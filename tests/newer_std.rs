//! From Rust 1.96, std's own `break_ok` takes priority over a trait's. `tools/platform-check newer-std` runs this.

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
    #[cfg(feature = "newer-std-by-method")]
    let value = flow.break_ok();
    #[cfg(not(feature = "newer-std-by-method"))]
    let value = Outcome::break_ok(flow);
    value.unwrap_or(1) + u64::from(flow.is_large()) + size_of::<(u8, Option<u32>)>() as u64
}

#[kernel]
fn run(x: &mut u64) {
    *x = case(*x);
}

#[test]
fn the_traits_method_can_still_be_called_by_its_path() -> Result<(), kernel_rt::Error> {
    let device = Device::named("cpu")?;
    let mut x = device.upload(&[3, 200])?;
    run::launch(&device, 2, &mut x)?;
    assert_eq!(x.to_vec()?, [case(3), case(200)]);
    Ok(())
}
