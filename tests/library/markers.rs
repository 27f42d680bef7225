//! A blanket impl for `Pod` or `Zeroable` types does not cover references, nor every tuple.

use kernel_rt::bytemuck::{Pod, Zeroable};
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

trait Plain {
    fn is_zero(&self) -> bool;
    fn size(self) -> u64;
}

impl<T: Pod + PartialEq> Plain for T {
    fn is_zero(&self) -> bool {
        *self == T::zeroed()
    }

    fn size(self) -> u64 {
        size_of::<T>() as u64
    }
}

struct Of<T>(std::marker::PhantomData<T>);

impl<T: Zeroable> Of<T> {
    const KIND: u64 = 1;
}

trait Fallback {
    const KIND: u64 = 2;
}

impl<T> Fallback for Of<T> {}

type Eight = (u8, u8, u8, u8, u8, u8, u8, u8);
type Nine = (u8, u8, u8, u8, u8, u8, u8, u8, u8);

fn case(x: u16) -> [u64; 4] {
    let items = [x, 0];
    let zeros = items.iter().filter(|item| item.is_zero()).count() as u64;
    let bytes = items.iter().map(|item| item.size()).sum();
    [zeros, bytes, <Of<Eight>>::KIND, <Of<Nine>>::KIND]
}

#[kernel]
fn choose(out: &mut [u64; 4]) {
    *out = case(index() as u16);
}

#[test]
fn a_marker_bound_chooses_the_method_that_rustc_does() {
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        choose::launch(device, 2, &mut out)?;
        assert_eq!(out.to_vec()?, [case(0), case(1)]);
        Ok(())
    });
}
