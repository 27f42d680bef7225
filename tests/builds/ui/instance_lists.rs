use kernel_rt::prelude::*;

#[kernel]
fn unlisted<T: Copy>(_: T) {}

#[kernel(instances(<f32, 4>))]
fn too_many<T: Copy>(_: T) {}

#[kernel(instances(<f32>, <f32>))]
fn twice<T: Copy>(_: T) {}

fn main() -> Result<(), kernel_rt::Error> {
    unlisted::launch(&Device::open()?, 1, 0u8)
}
