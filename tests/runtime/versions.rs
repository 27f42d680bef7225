//! A launch runs the best version that is safe for it, and gets the same answer from each.

use kernel_rt::prelude::*;
use kernel_rt::{Error, Version};
use kernel_suite::on_each_device;

/// Asserts, on a device that runs PTX, whether the last launch ran code without checks.
#[track_caller]
fn assert_unchecked(device: &Device, expected: bool) {
    if let Some(version) = device.last_launch() {
        assert_eq!(version.is_guarded() && !version.may_panic(), expected);
    }
}

fn message(device: &Device, launched: Result<(), Error>) -> String {
    kernel_suite::panic_of(device, launched).message
}

#[kernel]
fn column_sums(rows: usize, pitch: usize, matrix: &[u32], sum: &mut u32) {
    *sum = (0..rows)
        .map(|row| matrix[row * pitch + index()])
        .fold(0, u32::wrapping_add);
}

#[test]
fn a_buffer_one_short_is_reported_and_an_exact_one_is_not_checked() {
    on_each_device(|device| {
        let matrix = device.upload(&(0..200).collect::<Vec<u32>>())?;
        let mut sums = device.zeros(5)?;
        for rows in 1..20 {
            let needed = (rows - 1) * 7 + 5;
            column_sums::launch(device, 5, rows, 7, &matrix.slice(..needed), &mut sums)?;
            assert_unchecked(device, true);
            let expected = |column| (0..rows as u32).map(|row| row * 7 + column).sum::<u32>();
            assert_eq!(sums.to_vec()?, [0, 1, 2, 3, 4].map(expected));

            let last = needed - 1;
            let short = column_sums::launch(device, 5, rows, 7, &matrix.slice(..last), &mut sums);
            assert_eq!(
                message(device, short),
                format!("index out of bounds: the len is {last} but the index is {last}")
            );
        }
        Ok(())
    });
}

#[test]
fn an_empty_buffer_is_fine_until_it_is_read() {
    on_each_device(|device| {
        let (empty, mut sums) = (device.zeros(0)?, device.upload(&[9])?);
        column_sums::launch(device, 1, 0, 7, &empty, &mut sums)?;
        assert_eq!(sums.to_vec()?, [0]);
        let launched = column_sums::launch(device, 1, 1, 7, &empty, &mut sums);
        assert_eq!(
            message(device, launched),
            "index out of bounds: the len is 0 but the index is 0"
        );
        Ok(())
    });
}

#[kernel]
fn shifted(pitch: usize, shift: isize, values: &[u32], out: &mut u32) {
    *out = values[index().wrapping_mul(pitch).wrapping_add_signed(shift)];
}

#[test]
fn indices_wrap_at_64_bits_and_nowhere_sooner() {
    on_each_device(|device| {
        let (values, mut out) = (device.upload(&[10, 11, 12, 13])?, device.zeros(2)?);
        shifted::launch(device, 2, 1, 2, &values, &mut out)?;
        assert_unchecked(device, true);
        assert_eq!(out.to_vec()?, [12, 13]);
        shifted::launch(device, 2, usize::MAX, 3, &values, &mut out)?;
        assert_unchecked(device, false);
        assert_eq!(out.to_vec()?, [13, 12]);
        for (pitch, shift, index) in [
            (1, -1, usize::MAX),
            (1 << 32, 0, 1 << 32),
            (0, 1 << 32, 1 << 32),
            (1 << 31, 1, (1 << 31) + 1),
        ] {
            let launched = shifted::launch(device, 2, pitch, shift, &values, &mut out);
            assert_eq!(
                message(device, launched),
                format!("index out of bounds: the len is 4 but the index is {index}")
            );
        }
        Ok(())
    });
}

#[kernel]
fn rest_after(start: usize, units: &[()], out: &mut u64) {
    *out = (units[start + index()..].len() / 3) as u64;
}

#[test]
fn lengths_above_32_bits_are_kept_whole() {
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        for len in [9, (1 << 31) - (1 << 24), 1 << 31, (1 << 32) + 9, 5 << 40] {
            let units = device.zeros::<()>(len)?;
            for start in [0, len - 1] {
                rest_after::launch(device, 2, start, &units, &mut out)?;
                assert_unchecked(device, len < 1 << 31);
                assert_eq!(out.to_vec()?, [0, 1].map(|i| (len - start - i) as u64 / 3));
            }
            let launched = rest_after::launch(device, 2, len, &units, &mut out);
            assert_eq!(
                message(device, launched),
                format!(
                    "range start index {} out of range for slice of length {len}",
                    len + 1
                )
            );
        }
        Ok(())
    });
}

#[kernel]
fn optional_bias(is_biased: bool, bias: &[i32], value: &mut i32) {
    if is_biased {
        *value = value.wrapping_add(bias[index()]);
    }
}

#[test]
fn a_buffer_that_an_argument_switches_off_may_be_empty() {
    on_each_device(|device| {
        let (empty, mut values) = (device.zeros(0)?, device.upload(&[4])?);
        optional_bias::launch(device, 1, false, &empty, &mut values)?;
        assert_unchecked(device, true);
        let launched = optional_bias::launch(device, 1, true, &empty, &mut values);
        assert_eq!(
            message(device, launched),
            "index out of bounds: the len is 0 but the index is 0"
        );
        Ok(())
    });
}

#[kernel]
#[expect(
    clippy::needless_range_loop,
    reason = "the check of each index is what is tested"
)]
fn run_sums(ends: &[u32], values: &[u32], sum: &mut u32) {
    for at in ends[index()] as usize..ends[index() + 1] as usize {
        *sum += values[at];
    }
}

#[test]
fn a_check_that_depends_on_data_fails_at_the_exact_iteration() {
    on_each_device(|device| {
        let values = device.upload(&[1; 21])?;
        for (start, end) in (0..12).flat_map(|start| (19..32).map(move |end| (start, end))) {
            let mut sum = device.zeros(1)?;
            let launched =
                run_sums::launch(device, 1, &device.upload(&[start, end])?, &values, &mut sum);
            if end <= 21 {
                launched?;
                assert_eq!(sum.to_vec()?, [end - start]);
            } else {
                assert_eq!(
                    message(device, launched),
                    "index out of bounds: the len is 21 but the index is 21"
                );
            }
        }
        Ok(())
    });
}

#[kernel]
fn blend(weight: &[f32], bytes: &[u8], pairs: &[[u16; 2]], out: Option<&mut f32>) {
    if let Some(out) = out {
        let [low, high] = pairs[index()];
        *out += weight[0] * f32::from(bytes[index()]) + f32::from(low ^ high) + index() as f32;
    }
}

#[test]
fn streaming_kernels_move_16_bytes_at_any_length_and_alignment() {
    on_each_device(|device| {
        let weight = device.upload(&[0.5])?;
        let bytes = device.upload(&(0..=255).cycle().take(1100).collect::<Vec<u8>>())?;
        let pairs = device.upload(&(0..1100).map(|i| [i, 3]).collect::<Vec<[u16; 2]>>())?;
        for (threads, len) in [
            (1, 1),
            (4, 4),
            (7, 7),
            (9, 6),
            (64, 0),
            (1023, 1023),
            (1030, 1025),
        ] {
            for start in [0, 1, 2, 4] {
                let mut out = device.upload(&[1.0; 1100])?;
                let (bytes, pairs) = (bytes.slice(start..), pairs.slice(start..));
                blend::launch(
                    device,
                    threads,
                    &weight,
                    &bytes,
                    &pairs,
                    &mut out.slice_mut(start..start + len),
                )?;
                assert_unchecked(device, true);
                if let Some(version) = device.last_launch().filter(|_| len > 0) {
                    assert_eq!(version.ptx().contains("st.global.v4"), start % 4 == 0);
                }
                let expected = (0..1100).map(|at| match (start..start + len).contains(&at) {
                    true => 1.0 + 0.5 * (at % 256) as f32 + (at ^ 3) as f32 + (at - start) as f32,
                    false => 1.0,
                });
                assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
            }
        }
        Ok(())
    });
}

#[kernel]
fn seeded(seed: u64, limit: u64, out: &mut u64) {
    let mixed = seed
        .wrapping_add(index() as u64)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    *out = u64::from((mixed ^ (mixed >> 31)) < limit);
}

#[test]
fn seeds_and_thresholds_need_not_be_small() {
    on_each_device(|device| {
        let mut out = device.zeros(3)?;
        seeded::launch(device, 3, u64::MAX - 1, u64::MAX, &mut out)?;
        assert_unchecked(device, true);
        assert_eq!(out.to_vec()?, [1; 3]);
        Ok(())
    });
}

#[kernel]
fn count_through(first: i8, last: i8, letter: char, out: &mut [i32; 2]) {
    for number in first..=last {
        out[0] += i32::from(number) + 1000;
    }
    for _ in letter..=char::MAX {
        out[1] += 1;
    }
}

#[test]
fn an_inclusive_loop_ends_at_the_last_value_of_its_type() {
    on_each_device(|device| {
        for (first, last) in [(120, 127), (-128, 127), (127, 127), (5, 4), (-128, -128)] {
            let mut out = device.zeros(1)?;
            count_through::launch(device, 1, first, last, '\u{10fffd}', &mut out)?;
            let sum = (first..=last).map(|number| i32::from(number) + 1000).sum();
            assert_eq!(out.to_vec()?, [[sum, 3]]);
        }
        Ok(())
    });
}

#[kernel(arch = ["sm_90", "sm_75"])]
fn compiled_for(out: &mut u32) {
    *out = arch();
}

#[test]
fn a_launch_takes_the_newest_arch_that_the_gpu_runs() -> Result<(), Error> {
    let image = compiled_for::image();
    assert_eq!(image.properties().min_arch, 75);
    assert!(image.ptx().contains(".target sm_75"));
    let general = image
        .versions()
        .iter()
        .filter(|version| !version.is_guarded());
    assert_eq!(general.map(Version::arch).collect::<Vec<_>>(), [90, 75]);
    for (name, expected) in [
        ("sim:sm_75", 75),
        ("sim:sm_89", 75),
        ("sim:sm_90", 90),
        ("sim", 90),
        ("cpu", 0),
    ] {
        let device = Device::named(name)?;
        let mut out = device.zeros(1)?;
        compiled_for::launch(&device, 1, &mut out)?;
        assert_eq!(out.to_vec()?, [expected], "on {name}");
    }
    Ok(())
}
