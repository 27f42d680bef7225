//! A panic on any device is the error that rustc's build gives.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::{devices, on_each_device, panic_of};

const READ_LINE: u32 = line!() + 3;
#[kernel]
fn read(x: &[u32], out: &mut u32) {
    *out = x[index()];
}

#[test]
fn a_panic_names_its_message_place_and_thread() {
    on_each_device(|device| {
        let (x, mut out) = (device.upload(&[5; 599])?, device.zeros(600)?);
        let panic = panic_of(device, read::launch(device, [30, 20], &x, &mut out));
        let want = format!(
            "thread (29, 19, 0) of kernel `read` panicked at {}:{READ_LINE}:12:\n\
             index out of bounds: the len is 599 but the index is 599",
            file!()
        );
        assert_eq!(panic.to_string(), want);
        Ok(())
    });
}

#[test]
fn the_device_works_after_a_panic() {
    on_each_device(|device| {
        let mut out = device.zeros(3)?;
        for _ in 0..3 {
            let error = read::launch(device, 3, &device.zeros(0)?, &mut out)
                .and_then(|()| out.to_vec())
                .unwrap_err();
            assert!(matches!(error, Error::Panic(_)), "{error}");
            read::launch(device, 3, &device.upload(&[1, 2, 3])?, &mut out)?;
            assert_eq!(out.to_vec()?, [1, 2, 3]);
        }
        Ok(())
    });
}

#[track_caller]
fn blame_the_caller(n: i32) {
    assert!(n < 0, "{n} is not negative");
}

const KINDS: u32 = 16;

#[kernel]
fn fail(which: u32, zero: i32, x: &[u8], mine: Strided<u8>, out: &mut i32) {
    let (n, none) = (zero + 7, x.first().filter(|_| zero != 0));
    *out = match which {
        0 => panic!(),
        1 => panic!("a \"literal\" with {{braces}} and π"),
        2 => panic!(
            "{n:+05} {:#x} {:.2} {:?} {} {:?}",
            -n as i8,
            n as f32 / 3.0,
            n as f64,
            n > 0,
            char::from(n as u8 + 90)
        ),
        3 => panic!(
            "{} and {}",
            -(n as i128) << 100,
            if zero == 0 { "this text" } else { "that" }
        ),
        4 => n / zero,
        5 => (i32::MIN + zero) % (zero - 1),
        6 => (*none.unwrap()).into(),
        7 => (*none.expect("nothing there")).into(),
        8 => x[1..n as usize].len() as i32,
        9 => mine[n as usize].into(),
        10 => unreachable!("state {n}"),
        11 => {
            assert_eq!(n, zero, "with a note");
            0
        }
        12 => {
            assert!(n < zero);
            0
        }
        13 => {
            blame_the_caller(n);
            0
        }
        14 => n.clamp(n, zero),
        _ => n
            .checked_sub(1)
            .and_then(|n| n.checked_div(zero))
            .unwrap_or_else(|| panic!("from a closure")),
    };
}

#[test]
fn every_kind_of_panic_reads_as_in_rustc() {
    let devices = devices();
    for which in 0..KINDS {
        let mut panics = devices.iter().map(|device| {
            let (x, mut mine, mut out) = (
                device.zeros(3).unwrap(),
                device.zeros(2).unwrap(),
                device.zeros(1).unwrap(),
            );
            (
                device.name(),
                panic_of(
                    device,
                    fail::launch(device, 1, which, 0, &x, &mut mine, &mut out),
                ),
            )
        });
        let (_, want) = panics.next().unwrap();
        assert_eq!(want.file, file!(), "kind {which}");
        for (name, got) in panics {
            assert_eq!(got, want, "kind {which} on {name}");
        }
    }
}

#[kernel]
fn increment(x: &mut u8) {
    *x += 1;
}

#[test]
fn overflow_follows_the_profile() {
    let checked = std::panic::catch_unwind(|| increment(&mut std::hint::black_box(255))).is_err();
    on_each_device(|device| {
        let mut x = device.upload(&[255])?;
        let launched = increment::launch(device, 1, &mut x);
        match checked {
            true => assert_eq!(
                panic_of(device, launched).message,
                "attempt to add with overflow"
            ),
            false => assert_eq!(launched.and_then(|()| x.to_vec())?, [0]),
        }
        Ok(())
    });
}

#[kernel(block = 64)]
fn panic_while_others_wait(culprit: usize, out: &mut u32) {
    let tile = shared::<u32, 64>();
    tile[thread_idx().x].set(1);
    sync_threads();
    assert!(index() != culprit, "the culprit");
    sync_threads();
    *out = warp::sum(tile[63 - thread_idx().x].get());
}

#[test]
fn a_panic_does_not_hang_the_threads_that_wait() {
    on_each_device(|device| {
        let mut out = device.zeros(192)?;
        for culprit in [0, 100, 191] {
            let panic = panic_of(
                device,
                panic_while_others_wait::launch(device, 192, culprit, &mut out),
            );
            assert_eq!(
                (panic.message.as_str(), panic.thread.x),
                ("the culprit", culprit)
            );
        }
        panic_while_others_wait::launch(device, 192, 192, &mut out)?;
        assert_eq!(out.to_vec()?, [32; 192]);
        Ok(())
    });
}

#[test]
fn errors_cross_threads_and_box() {
    fn boxed(error: Error) -> Box<dyn std::error::Error + Send + Sync> {
        error.into()
    }
    let error = Device::named("nowhere").unwrap_err();
    assert_eq!(boxed(error.clone()).to_string(), format!("{error:?}"));
}
