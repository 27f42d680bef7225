//! The library's panics have std's messages.

use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use std::sync::atomic::{self, AtomicUsize};
use std::time::Duration;

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

/// Defines a function that evaluates one of the expressions, and a module with their texts.
macro_rules! panics {
    ($function:ident, $module:ident, |$n:ident, $array:ident| $($panics:expr;)*) => {
        #[allow(unused, invalid_atomic_ordering, clippy::all, reason = "each expression is a mistake")]
        fn $function(which: usize, $n: usize) {
            let mut $array = [1u8, 2, 3, 4];
            let mut place = 0..;
            $(if place.next() == Some(which) {
                let _ = $panics;
            })*
        }

        mod $module {
            pub const TEXTS: &[&str] = &[$(stringify!($panics)),*];
        }
    };
}

panics! {
    misuse_slice, slices, |n, a|
    &a[n..]; &a[..n]; &a[n - 2..2]; &a[n + 1..n]; &a[2..n + 1]; &a[1..=n - 1]; &a[n - 2..=1]; &a[n..=3];
    &a[..=n - 1]; &a[1..=!(n - 5)]; &a[(Excluded(n - 1), Unbounded)]; &a[(Included(n + 1), Excluded(7))];
    a.split_at(n); a.chunks(n - 5); a.rchunks_exact_mut(n - 5); a.windows(n - 5);
    a.rotate_left(n); a.rotate_right(n); a.swap(n, 6); a.copy_from_slice(&[0; 9][..n]);
    a.swap_with_slice(&mut [0; 9][..n]); a.copy_within(0..n - 2, 2); a.copy_within(n + 1.., 0);
    <[u8; 2]>::try_from(&a[..n - 2]).unwrap();
    &"aé"[n - 3..]; &"aé"[n..]; &"aé"[..n]; &"aé"[n - 2..1]; "aé".split_at(n - 3); &"aé"[..=n - 2];
    '€'.encode_utf8(&mut a[..n - 3]);
    [[(); usize::MAX / 2]; 4][..n - 2].as_flattened(); [[(); usize::MAX]; 2][..n - 3].as_flattened_mut();
    clone_two(n); clone_two(Some((n, [&a]))); clone_two(Wrapping(n)); clone_two((n, Ok::<u8, u8>(1)));
    clone_two(Plain); clone_two(Generic(n)); clone_two(CopiedLater); clone_two(NonZero::new(n)); clone_two(n.cmp(&1));
    clone_two(move || n); clone_two({ let held = Generic(n); move || { held }.0 }); clone_two(u8::is_ascii);
}

#[derive(Clone, Copy)]
struct Plain;

#[derive(Clone, Copy)]
struct Generic<T>(T);

#[rustfmt::skip]
#[derive(Clone)]
#[derive(Copy)]
struct CopiedLater;

/// The message depends on whether std knows that `clone` only copies.
fn clone_two<T: Clone>(value: T) {
    [value.clone()].clone_from_slice(&[value.clone(), value]);
}

panics! {
    misuse_number, numbers, |n, a|
    n.clamp(n, 1); 1f32.clamp(n as f32, f32::NAN); 'a'.clamp('c', n as u8 as char); (1, 2).clamp((n, 1), (1, 1));
    (n - 5).ilog2(); (n as i32 - 6).ilog10(); n.ilog(n - 4); (4 - n as i32).isqrt();
    n.div_ceil(n - 5); n.next_multiple_of(n - 5); i8::MIN.div_euclid(4 - n as i8); i8::MIN.rem_euclid(4 - n as i8);
    n.wrapping_div(n - 5); n.strict_add(!0); n.strict_sub(6); n.strict_pow(40); n.strict_neg(); n.strict_shl(64);
    n.strict_add_signed(-6); 'a'.to_digit(n as u32 * 8); char::from_digit(1, n as u32 * 8);
    u8::from_str_radix("1", n as u32 * 8); u8::try_from(n * 60).unwrap(); "1x"[..n - 3].parse::<u8>().unwrap();
    char::try_from(0xd800 + n as u32).expect("a {character}");
}

panics! {
    misuse_wrapper, wrappers, |n, a|
    a.get(n).unwrap(); a.get(n).expect("no fifth"); a.binary_search(&(n as u8)).unwrap();
    a.binary_search(&(n as u8 - 3)).unwrap_err(); a.binary_search(&(n as u8 - 3)).expect_err("found");
    (0..3).step_by(n - 5); (n as u64 - 5..=u64::MAX).count(); std::iter::repeat(n).last();
    (char::MAX..).nth(n); NonZero::<usize>::MAX.clamp(NonZero::new(n).unwrap(), NonZero::<usize>::MIN);
    assert_eq!(Wrapping(n), Wrapping(1)); assert_eq!(NonZero::new(n), None);
    assert!(n == 0, "{0:?} {0:#x} {1:>4}", Saturating(n * 4), Wrapping(n));
    a.get_disjoint_mut([1, n]).unwrap(); a.select_nth_unstable(n); a.as_ptr().align_offset(n);
    Duration::from_secs_f64(-(n as f64)); Duration::MAX.mul_f32(n as f32); Duration::from_nanos_u128(!(n as u128));
    AtomicUsize::new(n).load(Release); AtomicUsize::new(n).store(1, AcqRel); atomic::fence(Relaxed);
    AtomicUsize::new(n).compare_exchange(0, 1, Relaxed, Release); [MaybeUninit::uninit(); 9][..n].write_clone_of_slice(&a);
    { let cell = RefCell::new(n); let _held = cell.borrow(); cell.borrow_mut(); };
    { let cell = RefCell::new(n); let _held = cell.borrow_mut(); cell.borrow(); };
}

// These panic only where the profile checks for overflow.
panics! {
    overflow, overflows, |n, a|
    (i8::MIN + 5 - n as i8).abs(); (n as u8).pow(4); (n as u8 * 40).next_power_of_two();
    (n as u8 * 40).next_multiple_of(150); (n as u8 + 250..).next(); [200, n as u8 * 20].iter().sum::<u8>();
    [100, n as i8].into_iter().product::<i8>();
    { let mut counted = std::iter::repeat(n).enumerate(); counted.nth(!(n - 4)); counted.next() };
}

#[kernel]
fn provoke(group: usize, which: usize, n: usize) {
    match group {
        0 => misuse_slice(which, n),
        1 => misuse_number(which, n),
        2 => misuse_wrapper(which, n),
        _ => overflow(which, n),
    }
}

fn message(device: &Device, launched: Result<(), Error>) -> Result<Option<String>, Error> {
    match launched.and_then(|()| device.synchronize()) {
        Ok(()) => Ok(None),
        Err(Error::Panic(panic)) => Ok(Some(panic.message)),
        Err(error) => Err(error),
    }
}

#[test]
fn messages_are_those_of_std() {
    let reference = Device::named("reference").unwrap();
    on_each_device(|device| {
        let mut differences = Vec::new();
        for (group, texts) in [
            slices::TEXTS,
            numbers::TEXTS,
            wrappers::TEXTS,
            overflows::TEXTS,
        ]
        .into_iter()
        .enumerate()
        {
            for (which, text) in texts.iter().enumerate() {
                let run = |device| message(device, provoke::launch(device, 1, group, which, 5));
                let (got, want) = (run(device)?, run(&reference)?);
                assert!(want.is_some() || group == 3, "`{text}` does not panic");
                if got != want {
                    differences.push(format!("{text}: {got:?}, not {want:?}"));
                }
            }
        }
        assert!(differences.is_empty(), "{differences:#?}");
        Ok(())
    });
}
