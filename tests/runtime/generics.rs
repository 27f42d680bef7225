//! Generic kernels, and generic code that launches them.

use std::ops::{Add, Mul};

use kernel_rt::Error;
use kernel_rt::bytemuck::Pod;
use kernel_rt::instance::{Const, ConstBool};
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel(always_inline, instances(<f32>, <f64>, <u8>))]
fn axpy<T: Copy + Add<Output = T> + Mul<Output = T>>(a: T, x: &[T], y: &mut T) {
    *y = a * x[index()] + *y;
}

fn run_axpy<T: Pod>(device: &Device, a: T, x: &[T]) -> Result<Vec<T>, Error>
where
    axpy: Instance<(T,)>,
{
    let mut y = device.upload(x)?;
    axpy::launch(device, x.len(), a, &device.upload(x)?, &mut y)?;
    y.to_vec()
}

#[test]
fn each_instance_has_its_own_code() {
    assert_ne!(axpy::image::<f32>().ptx(), axpy::image::<f64>().ptx());
    on_each_device(|device| {
        assert_eq!(run_axpy(device, 0.5f32, &[2.0, 4.0])?, [3.0, 6.0]);
        assert_eq!(run_axpy(device, 1e-10f64, &[1.0])?, [1.0 + 1e-10]);
        assert_eq!(run_axpy(device, 3u8, &[1, 20])?, [4, 80]);
        Ok(())
    });
}

const FOUR: usize = 4;

#[kernel(instances(<u32, 2, false>, <u64, { FOUR }, true>), block = N)]
fn repeat<T, const N: usize, const BACKWARD: bool>(values: [T; N], out: &mut T)
where
    T: Copy,
{
    *out = values[if BACKWARD {
        N - 1 - thread_idx().x
    } else {
        thread_idx().x
    }];
}

fn run_repeat<T: Pod, const N: usize, const B: bool>(
    device: &Device,
    values: [T; N],
) -> Result<Vec<T>, Error>
where
    repeat: Instance<(T, Const<N>, ConstBool<B>)>,
{
    let mut out = device.zeros(5)?;
    repeat::launch::<T, N, B>(device, 5, values, &mut out)?;
    out.to_vec()
}

#[test]
fn const_arguments_reach_types_and_the_block() {
    on_each_device(|device| {
        assert_eq!(
            run_repeat::<u32, 2, false>(device, [1, 2])?,
            [1, 2, 1, 2, 1]
        );
        assert_eq!(
            run_repeat::<u64, 4, true>(device, [1, 2, 3, 4])?,
            [4, 3, 2, 1, 4]
        );
        Ok(())
    });
}

trait Widen {
    type Narrow: Copy;
    type Wide;
    fn widen(narrow: Self::Narrow) -> Self::Wide;
}

struct Bytes;

impl Widen for Bytes {
    type Narrow = u8;
    type Wide = u64;
    fn widen(narrow: u8) -> u64 {
        u64::from(narrow) << 40
    }
}

#[kernel(instances(<Bytes>))]
fn widen<'a, W: Widen + 'a>(x: &'a [W::Narrow], y: &'a mut W::Wide) {
    *y = W::widen(x[index()]);
}

#[test]
fn parameters_may_be_associated_types() {
    on_each_device(|device| {
        let mut y = device.zeros(2)?;
        widen::launch::<Bytes>(device, 2, &device.upload(&[1, 2])?, &mut y)?;
        assert_eq!(y.to_vec()?, [1 << 40, 2 << 40]);
        Ok(())
    });
}

#[kernel(instances(<i32>, <f64>), block = 32)]
fn total<T: Atomic + WarpNumber>(x: &[T], sum: &[Slot<T>]) {
    let part = warp::sum(x[index()]);
    if warp::lane() == 0 {
        sum[0].fetch_add(part);
    }
}

#[test]
fn public_traits_bound_atomics_and_reductions() {
    on_each_device(|device| {
        let (mut integer, mut float) = (device.zeros(1)?, device.zeros(1)?);
        total::launch(device, 64, &device.upload(&[-2; 64])?, &mut integer)?;
        total::launch(device, 64, &device.upload(&[0.25; 64])?, &mut float)?;
        assert_eq!(
            (integer.to_vec()?, float.to_vec()?),
            (vec![-128], vec![16.0])
        );
        Ok(())
    });
}
