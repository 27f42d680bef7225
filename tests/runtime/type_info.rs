//! `isbitstype` and `allocatedinline`, which rustc and the kernel compiler each work out.

use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[derive(TypeInfo)]
#[expect(dead_code)]
struct Wrapper<T: ?Sized>(u8, T);

#[derive(TypeInfo)]
struct Marker<T>(PhantomData<T>);

#[derive(TypeInfo)]
#[expect(dead_code)]
enum List<'a> {
    End,
    Named(&'a str),
    Link(Box<List<'a>>),
}

#[derive(TypeInfo)]
#[expect(dead_code)]
union Word {
    integer: u32,
    float: f32,
}

struct Undescribed;

macro_rules! table {
    ($($ty:ty => $bits:literal, $inline:literal;)*) => {
        const WANT: [[u8; 2]; TYPES] = [$([$bits, $inline]),*];
        const TYPES: usize = [$($bits),*].len();

        fn answers() -> [[u8; 2]; TYPES] {
            [$([isbitstype::<$ty>() as u8, allocatedinline::<$ty>() as u8]),*]
        }
    };
}

table! {
    u8 => 1, 1;
    () => 1, 1;
    char => 1, 1;
    [f64; 3] => 1, 1;
    (i128, Option<bool>) => 1, 1;
    Result<u8, f32> => 1, 1;
    std::ops::Range<usize> => 1, 1;
    Dim3 => 1, 1;
    *mut String => 1, 1;
    Word => 1, 1;
    Wrapper<f32> => 1, 1;
    Marker<Undescribed> => 1, 1;
    Marker<&'static u8> => 1, 1;
    &'static u8 => 0, 1;
    (u8, &'static str) => 0, 1;
    Option<Box<u8>> => 0, 1;
    Wrapper<Vec<u8>> => 0, 1;
    List<'static> => 0, 1;
    Box<u8> => 0, 0;
    Vec<u8> => 0, 0;
    String => 0, 0;
    Rc<u8> => 0, 0;
    Arc<str> => 0, 0;
    str => 0, 0;
    [u8] => 0, 0;
    Wrapper<[u8]> => 0, 0;
}

#[kernel]
fn ask(out: &mut [u8; 2]) {
    *out = answers()[index()];
}

#[test]
fn the_host_and_every_device_agree() {
    assert_eq!(answers(), WANT);
    on_each_device(|device| {
        let mut out = device.zeros(TYPES)?;
        ask::launch(device, TYPES, &mut out)?;
        assert_eq!(out.to_vec()?, WANT);
        Ok(())
    });
}
