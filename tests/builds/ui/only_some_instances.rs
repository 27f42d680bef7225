use kernel_rt::prelude::*;

fn describe<T: TypeInfo>() -> usize {
    if isbitstype::<T>() { 0 } else { String::new().len() }
}

#[kernel(instances(<u8>, <&'static u8>, <Box<u8>>))]
fn ask<T: TypeInfo>(out: &mut usize) {
    *out = describe::<T>();
}

fn main() {}
