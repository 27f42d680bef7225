//! Indirect calls where threads cooperate or panic. `tests/language` has the rest.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

fn neighbour(cells: &[Slot<u32>], own: u32) -> u32 {
    cells[thread_idx().x].set(own);
    sync_threads();
    cells[thread_idx().x ^ 33].get()
}

#[kernel(block = 64)]
fn exchange(which: usize, values: &mut u32) {
    let cells = shared::<u32, 64>();
    let steps: [&dyn Fn(u32) -> u32; 3] =
        [&|own| neighbour(cells, own), &warp::sum, &|own| own + 1];
    *values = steps[which](*values);
}

#[test]
fn a_target_may_wait_for_other_threads() {
    on_each_device(|device| {
        let expected: [fn(u32) -> u32; 3] =
            [|i| i ^ 33, |i| (i / 32 * 32..).take(32).sum(), |i| i + 1];
        for (which, expected) in expected.into_iter().enumerate() {
            let mut values = device.upload(&Vec::from_iter(0..64))?;
            exchange::launch(device, 64, which, &mut values)?;
            assert_eq!(values.to_vec()?, Vec::from_iter((0..64).map(expected)));
        }
        Ok(())
    });
}

#[kernel]
fn give(address: &mut usize) {
    *address = u32::swap_bytes as fn(u32) -> u32 as usize;
}

#[kernel]
fn take(address: &mut usize) {
    if *address == 0 {
        *address = u32::reverse_bits as fn(u32) -> u32 as usize;
    }
    // SAFETY: on the host it is the address of such a function, and a device checks that.
    *address = unsafe { std::mem::transmute::<usize, fn(u32) -> u32>(*address)(1) } as usize;
}

#[test]
fn an_address_from_the_host_or_another_kernel_panics() {
    on_each_device(|device| {
        let mut own = device.zeros(1)?;
        take::launch(device, 1, &mut own)?;
        assert_eq!(own.to_vec()?, [1 << 31]);
        if device.name() == "reference" {
            return Ok(());
        }
        let host = device.upload(&[u32::swap_bytes as fn(u32) -> u32 as usize])?;
        give::launch(device, 1, &mut own)?;
        for mut address in [host, own] {
            let outcome = take::launch(device, 1, &mut address).and_then(|_| address.to_vec());
            let error = outcome.unwrap_err().to_string();
            assert!(
                error.contains("does not come from the running kernel"),
                "{error}"
            );
        }
        Ok(())
    });
}

#[track_caller]
fn tracked(n: usize) {
    assert!(n > 9, "tracked");
}

#[track_caller]
pub(crate) fn visible(n: usize) {
    tracked(n);
}

#[track_caller]
const unsafe fn qualified(n: usize) {
    assert!(n > 9, "qualified");
}

trait Check {
    fn plain(&self);
    #[track_caller]
    fn declared(&self);
}

impl Check for usize {
    #[track_caller]
    fn plain(&self) {
        tracked(*self);
    }
    fn declared(&self) {
        tracked(*self);
    }
}

#[kernel]
fn fails(which: usize) {
    match which {
        0 => (tracked as fn(usize))(which),
        1 => (&which as &dyn Check).plain(),
        2 => (&which as &dyn Check).declared(),
        3 => (visible as fn(usize))(which),
        // SAFETY: it asks nothing of its caller.
        4 => unsafe { (qualified as unsafe fn(usize))(which) },
        _ => (usize::declared as fn(&usize))(&which),
    }
}

#[test]
fn a_tracked_caller_is_the_one_that_rustc_reports() {
    let position = |device: &Device, which| {
        let outcome = fails::launch(device, 1, which).and_then(|_| device.synchronize());
        let text = outcome.unwrap_err().to_string();
        let (_, rest) = text.split_once("indirect.rs:").expect(&text);
        String::from_iter(rest.chars().take_while(|&c| c == ':' || c.is_ascii_digit()))
    };
    on_each_device(|device| {
        let reference = Device::named("reference")?;
        for which in 0..6 {
            assert_eq!(position(device, which), position(&reference, which));
        }
        Ok(())
    });
}

trait Weight {
    fn weight(&self) -> u32 {
        1
    }
}

impl Weight for u32 {}

mod table {
    use kernel_rt::prelude::*;

    use super::Weight;

    #[overlay(Weight::weight)]
    fn tenfold<T: Weight + ?Sized>(of: &T) -> u32 {
        10 * of.weight()
    }
}

#[kernel(unsafe(overlays = table))]
fn weighs(out: &mut u32) {
    let pointer: fn(&u32) -> u32 = Weight::weight;
    *out = pointer(out) + (out as &dyn Weight).weight();
}

#[test]
fn an_overlay_replaces_a_target_once() {
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        weighs::launch(device, 1, &mut out)?;
        let expected = if device.name() == "reference" { 2 } else { 20 };
        assert_eq!(out.to_vec()?, [expected]);
        Ok(())
    });
}
