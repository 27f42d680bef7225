//! Tables of replacement functions.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

fn twice(x: u32) -> u32 {
    2 * x
}

fn width<T>(_: T) -> u32 {
    size_of::<T>() as u32
}

#[derive(Clone, Copy)]
struct Step(u32);

impl Iterator for Step {
    type Item = u32;
    fn next(&mut self) -> Option<u32> {
        Some(self.0)
    }
}

mod table {
    use kernel_rt::prelude::*;

    #[overlay(super::twice)]
    fn one_more(x: u32) -> u32 {
        super::twice(x) + 1
    }

    #[overlay(super::width)]
    fn any_width<T>(_: T) -> u32 {
        100
    }

    #[overlay(super::width::<u8>)]
    fn byte_width(_: u8) -> u32 {
        200
    }

    #[overlay(u32::count_ones)]
    fn no_ones(_: u32) -> u32 {
        77
    }

    #[overlay(<super::Step as Iterator>::next)]
    fn step(_: &mut super::Step) -> Option<u32> {
        Some(9)
    }

    #[overlay(libm::sinf)]
    fn sine(x: f32) -> f32 {
        x.sin()
    }
}

fn probes(x: u32) -> [u32; 7] {
    let by_name = Some(x).map_or(0, u32::count_ones);
    // The library's own use of `count_ones` stays as it is.
    let inside_library = u32::from(x.is_power_of_two());
    [
        twice(x),
        width(x),
        width(0u8),
        x.count_ones(),
        by_name,
        inside_library,
        Step(x).take(2).sum(),
    ]
}

#[kernel(unsafe(overlays = table))]
fn overlaid(x: u32, out: &mut [u32; 7]) {
    *out = probes(x);
}

#[kernel(always_inline = "force", unsafe(overlays = self::table))]
fn overlaid_and_inlined(x: u32, out: &mut [u32; 7]) {
    *out = probes(x);
}

#[kernel]
fn plain(x: u32, out: &mut [u32; 7]) {
    *out = probes(x);
}

#[test]
fn a_table_applies_to_its_own_kernel_alone() {
    on_each_device(|device| {
        let replaced = if device.name() == "reference" {
            probes(4)
        } else {
            [9, 100, 200, 77, 77, 1, 18]
        };
        let mut out = device.zeros(1)?;
        overlaid::launch(device, 1, 4, &mut out)?;
        assert_eq!(out.to_vec()?, [replaced]);
        plain::launch(device, 1, 4, &mut out)?;
        assert_eq!(out.to_vec()?, [probes(4)]);
        overlaid_and_inlined::launch(device, 1, 4, &mut out)?;
        assert_eq!(out.to_vec()?, [replaced]);
        Ok(())
    });
}

#[kernel(unsafe(overlays = table))]
fn foreign(x: &mut f32) {
    use libm::sinf as sine;
    *x = libm::sinf(*x) + sine(0.5);
}

#[test]
fn an_overlay_stands_in_for_a_function_of_another_crate() {
    on_each_device(|device| {
        let mut x = device.upload(&[1.0f32])?;
        foreign::launch(device, 1, &mut x)?;
        assert!((x.to_vec()?[0] - (1f32.sin() + 0.5f32.sin())).abs() < 1e-6);
        Ok(())
    });
}

fn store<T: TypeInfo>(out: *mut T, value: T) {
    if isbitstype::<T>() {
        // SAFETY: the kernel is never launched.
        unsafe { *out = value };
    } else {
        drop(Box::new(value));
    }
}

#[kernel(unsafe(overlays = table))]
fn conditional_store(out: *mut u64, value: u64) {
    store(out, value);
}

#[kernel]
fn direct_store(out: *mut u64, value: u64) {
    // SAFETY: the kernel is never launched.
    unsafe { *out = value };
}

#[test]
fn type_traits_fold_under_a_table() {
    let opcodes = |image: &Image| {
        let instructions = image
            .ptx()
            .lines()
            .map(str::trim)
            .filter(|line| line.ends_with(';') && !line.starts_with('.'));
        instructions
            .map(|line| line.split_whitespace().next().unwrap())
            .collect::<Vec<_>>()
    };
    let conditional = opcodes(conditional_store::image());
    assert_eq!(conditional, opcodes(direct_store::image()));
    assert_eq!(
        conditional
            .iter()
            .filter(|opcode| opcode.starts_with("st."))
            .count(),
        1
    );
    assert!(
        conditional
            .iter()
            .all(|opcode| !opcode.starts_with("ld.") || opcode.starts_with("ld.param"))
    );
}
