//! Where a kernel may be written, and what it may be called.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

/// Launches a kernel that takes `&mut u32` on one thread of each device.
macro_rules! assert_writes {
    ($kernel:ty, $want:expr $(, by $factor:literal)?) => {
        on_each_device(|device| {
            let mut out = device.zeros(1)?;
            <$kernel>::launch$(::<$factor>)?(device, 1, &mut out)?;
            assert_eq!(out.to_vec()?, [$want]);
            Ok(())
        })
    };
}

fn value() -> u32 {
    1
}

#[test]
fn in_a_function_body_with_local_helpers() {
    fn value() -> u32 {
        2
    }
    #[kernel]
    fn inner(out: &mut u32) {
        *out = 10 * value() + self::value();
    }
    assert_writes!(inner, 21);
}

#[test]
fn in_another_body_with_the_same_name_and_text() {
    fn value() -> u32 {
        3
    }
    #[kernel]
    fn inner(out: &mut u32) {
        *out = 10 * value() + self::value();
    }
    assert_writes!(inner, 31);
}

macro_rules! constant_kernel {
    ($module:ident, $ty:ty, $size:expr, $body:block) => {
        mod $module {
            #[kernel_rt::kernel(block = $size)]
            pub fn constant(out: &mut $ty) {
                *out = $body;
            }
        }
    };
}

constant_kernel!(four, u32, 1, { 2 + 2 });
constant_kernel!(five, u32, 16 * 2, { super::value() + 4 });

#[test]
fn in_the_output_of_macro_rules() {
    assert_writes!(four::constant, 4);
    assert_writes!(five::constant, 5);
}

/// Makes kernels whose own tokens are identical.
macro_rules! identical_kernels {
    ($($module:ident $value:literal)*) => {$(
        pub mod $module {
            const VALUE: u32 = $value;

            #[kernel_rt::kernel]
            pub fn identical(out: &mut u32) {
                *out = VALUE;
            }

            #[kernel_rt::kernel(instances(<1>, <100>))]
            pub fn scaled<const BY: u32>(out: &mut u32) {
                *out = BY * VALUE;
            }
        }
    )*};
}

identical_kernels!(eight 8 nine 9);
#[path = "placed/identical.rs"]
mod elsewhere;
identical_kernels!(eleven 11);

#[test]
fn alike_in_several_modules_and_files() {
    assert_writes!(eight::identical, 8);
    assert_writes!(nine::identical, 9);
    assert_writes!(elsewhere::ten::identical, 10);
    assert_writes!(eleven::identical, 11);
}

#[test]
fn generic_and_alike_in_several_modules() {
    assert_writes!(eight::scaled, 8, by 1);
    assert_writes!(nine::scaled, 900, by 100);
    assert_writes!(elsewhere::ten::scaled, 10, by 1);
    assert_writes!(eleven::scaled, 1100, by 100);
}

#[path = "placed/by_path.rs"]
mod renamed;
include!("placed/included.rs");

#[test]
fn under_path_and_include() {
    assert_writes!(renamed::by_path, 6);
    assert_writes!(included, 7);
}

#[kernel]
fn configured(out: &mut u32) {
    #[cfg(all(test, target_endian = "little"))]
    let base = 100;
    #[cfg(not(all(test, target_endian = "little")))]
    let base = 200;
    *out = base + u32::from(cfg!(debug_assertions));
}

#[test]
fn with_cfgs_of_the_target_and_profile() {
    assert_writes!(configured, 100 + u32::from(cfg!(debug_assertions)));
}

#[kernel]
fn größe(ausgabe: &mut u32) {
    *ausgabe = 8;
}

#[kernel]
fn r#loop(r#in: &mut u32) {
    *r#in = 9;
}

/// These names are also those of the stub's own variables.
#[kernel]
fn thread(device: u32, shape: u32, thread: u32, arguments: u32, _: u32, block: &mut u32) {
    *block = 1000 * device + 100 * shape + 10 * thread + arguments;
}

#[test]
fn with_any_name() {
    assert_writes!(größe, 8);
    assert_writes!(r#loop, 9);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        thread::launch(device, 1, 1, 2, 3, 4, 5, &mut out)?;
        assert_eq!(out.to_vec()?, [1234]);
        Ok(())
    });
}
