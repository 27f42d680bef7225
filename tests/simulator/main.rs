//! The simulator's faults and counters, and that the other devices agree with it bit for bit.

mod agreement;
mod counters;
mod false_positives;
mod faults;
mod iterator_costs;

fn sim() -> kernel_rt::Device {
    kernel_rt::Device::named("sim").unwrap()
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(12);
}
