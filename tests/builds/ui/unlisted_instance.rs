use kernel_rt::prelude::*;

#[kernel(instances(<f32>, <f64>))]
fn set<T: Copy>(value: T, out: &mut T) {
    *out = value;
}

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    set::launch::<i32>(&device, 1, 0, &mut device.zeros(1)?)
}
