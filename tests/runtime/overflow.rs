//! Overflow checks of narrow integers, where a whole gang's values fit in one vector register.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

fn operate(x: i16, y: i16, operation: u8) -> i16 {
    match operation {
        0 => (x as u8 * y as u8).into(),
        1 => (x as i8 * y as i8).into(),
        2 => (x as i8 + y as i8).into(),
        3 => (x as i8 - y as i8).into(),
        4 => (x as u16 * y as u16) as i16,
        5 => x * y,
        6 => x + y,
        _ => x - y,
    }
}

#[kernel(always_inline)]
fn narrow(x: &[i16], y: i16, operation: u8, out: &mut i16) {
    *out = operate(x[index()], y, operation);
}

#[test]
fn only_the_thread_that_overflows_panics() {
    let overflowing = [86, 43, 125, -126, 21846, 10923, 32765, -32766];
    on_each_device(|device| {
        for (operation, overflowing) in (0..).zip(overflowing) {
            // These are some whole gangs and a partial one.
            let mut x = Vec::from_iter(0..37);
            let mut out = device.zeros(x.len())?;
            narrow::launch(device, x.len(), &device.upload(&x)?, 3, operation, &mut out)?;
            let expected = Vec::from_iter(x.iter().map(|&x| operate(x, 3, operation)));
            assert_eq!(out.to_vec()?, expected);
            for thread in [5, 35] {
                let fitting = std::mem::replace(&mut x[thread], overflowing);
                let input = device.upload(&x)?;
                let launched = narrow::launch(device, x.len(), &input, 3, operation, &mut out);
                let error = launched.and_then(|()| device.synchronize()).unwrap_err();
                let text = error.to_string();
                assert!(
                    text.starts_with(&format!("thread ({thread}, 0, 0)")),
                    "{text}"
                );
                assert!(text.contains("with overflow"), "{text}");
                x[thread] = fitting;
            }
        }
        Ok(())
    });
}
