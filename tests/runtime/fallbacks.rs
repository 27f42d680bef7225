//! A correct launch runs a guarded version, and a condition that it fails costs only its own checks.

use kernel_rt::prelude::*;
use kernel_rt::{Error, Version};
use kernel_suite::{on_each_device, panic_of};

/// Asserts, on a device that runs PTX, which version the last launch ran, and whether it had checks.
#[track_caller]
fn assert_ran(device: &Device, name: &str, may_panic: bool) {
    if let Some(launch) = device.last_launch() {
        assert_eq!(
            (launch.name(), launch.may_panic()),
            (name, may_panic),
            "{launch}"
        );
    }
}

fn out_of_bounds(len: usize, index: usize) -> String {
    format!("index out of bounds: the len is {len} but the index is {index}")
}

#[kernel]
fn marked_only(marks: &[u32], n: usize, some: &[u32], extra: &[u32], out: &mut u32) {
    if index() < n {
        *out = some[index()];
    }
    if marks[index()] != 0 {
        *out = out.wrapping_add(extra[index()]);
    }
}

#[test]
fn a_buffer_that_only_the_data_keeps_in_bounds_costs_one_check() {
    on_each_device(|device| {
        let (marks, values) = (device.upload(&[1, 1, 0, 0])?, device.upload(&[5, 6, 7, 8])?);
        for (len, name, may_panic) in [(4, "guarded", false), (2, "likely", true)] {
            let mut out = device.zeros(4)?;
            marked_only::launch(
                device,
                4,
                &marks,
                3,
                &values,
                &values.slice(..len),
                &mut out,
            )?;
            assert_eq!(out.to_vec()?, [10, 12, 7, 0]);
            assert_ran(device, name, may_panic);
        }
        let (short, mut out) = (values.slice(..1), device.zeros(4)?);
        let launched = marked_only::launch(device, 4, &marks, 3, &values, &short, &mut out);
        assert_eq!(panic_of(device, launched).message, out_of_bounds(1, 1));
        Ok(())
    });
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Window {
    start: usize,
    pitch: usize,
}

#[kernel(arch = ["sm_75", "sm_90"])]
fn windowed(window: Window, größen: &[f32], out: &mut f32) {
    *out = größen[window.start + window.pitch * index()];
}

#[test]
fn the_last_launch_names_the_condition_that_failed() -> Result<(), Error> {
    let device = Device::named("sim:sm_80")?;
    let (values, mut out) = (device.zeros(10)?, device.zeros(4)?);
    let mut reasons = |start, pitch| {
        let launched = windowed::launch(&device, 4, Window { start, pitch }, &values, &mut out);
        let is_correct = launched.and_then(|()| device.synchronize()).is_ok();
        let passed_over = device.last_launch().unwrap().passed_over();
        (
            is_correct,
            Vec::from_iter(passed_over.iter().map(|it| it.reason.clone())),
        )
    };
    let too_new = "it needs sm_90 or later";
    assert_eq!(reasons(0, 3), (true, vec![too_new.to_owned(); 2]));
    let (is_correct, reasons) = reasons(1, 3);
    let failed =
        "it needs window.pitch + größen.len() >= window.pitch * threads.x + window.start + 1";
    assert_eq!((is_correct, &reasons[2][..]), (false, failed));
    let text = device.last_launch().unwrap().to_string();
    assert!(
        text.starts_with("the general version of `windowed`, for sm_75\n"),
        "{text}"
    );
    assert!(
        text.ends_with(&format!("not the guarded version: {failed}")),
        "{text}"
    );
    Ok(())
}

#[kernel]
fn gather(places: &[u32], values: &[u32], out: &mut u32) {
    *out = values[places[index()] as usize];
}

#[test]
fn a_kernel_that_only_asks_its_index_is_guarded_in_any_shape() {
    on_each_device(|device| {
        let mut places = Vec::from_iter((0..60).rev());
        let (values, mut out) = (device.upload(&places)?, device.zeros(60)?);
        gather::launch(
            device,
            [5, 4, 3],
            &device.upload(&places)?,
            &values,
            &mut out,
        )?;
        assert_eq!(out.to_vec()?, Vec::from_iter(0..60));
        assert_ran(device, "guarded", true);

        places[2 * 20 + 3 * 5 + 1] = 60;
        let launched = gather::launch(
            device,
            [5, 4, 3],
            &device.upload(&places)?,
            &values,
            &mut out,
        );
        let panic = panic_of(device, launched);
        assert_eq!(panic.message, out_of_bounds(60, 60));
        assert_eq!([panic.thread.x, panic.thread.y, panic.thread.z], [1, 3, 2]);
        Ok(())
    });
}

fn weighted_at([nx, ny]: [usize; 2], [x, y, z]: [usize; 3], fields: [&[f32]; 3]) -> f32 {
    let ([a, b, f], up) = (fields, nx * ny);
    let c = ((z + 1) * ny + y + 1) * nx + x + 1;
    a[c] * b[c] * (f[c - 1] + f[c + 1] + f[c - nx] + f[c + nx] + f[c - up] + f[c + up])
}

#[kernel(always_inline)]
fn weighted(nx: usize, ny: usize, a: &[f32], b: &[f32], f: &[f32], out: &mut f32) {
    let Dim3 { x, y, z } = global_idx();
    *out = weighted_at([nx, ny], [x, y, z], [a, b, f]);
}

#[test]
fn a_stencil_needs_no_field_to_be_longer_than_it_reads() {
    on_each_device(|device| {
        let host = Vec::from_iter((0..125).map(|i| (i * i % 17) as f32));
        let (all, mut out) = (device.upload(&host)?, device.zeros(27)?);
        let (centres, around) = (all.slice(..94), all.slice(..119));
        for (a, b) in [(&all.slice(..), &centres), (&centres, &all.slice(..))] {
            weighted::launch(device, [3, 3, 3], 5, 5, a, b, &around, &mut out)?;
            assert_eq!(out.to_vec()?[26], weighted_at([5, 5], [2; 3], [&host; 3]));
            assert_ran(device, "guarded", false);
        }
        let launched = weighted::launch(
            device,
            [3, 3, 3],
            5,
            5,
            &all,
            &all,
            &all.slice(..118),
            &mut out,
        );
        assert_eq!(panic_of(device, launched).message, out_of_bounds(118, 118));
        Ok(())
    });
}

/// The neighbours of `i` on a ring, in each of the usual spellings.
fn on_ring(i: usize, len: usize) -> [usize; 6] {
    [
        (i + 1) % len,
        (i + len - 1) % len,
        (i + len + 2) % len,
        (i as isize - 1).rem_euclid(len as isize) as usize,
        i.checked_sub(1).unwrap_or(len - 1),
        if i + 1 == len { 0 } else { i + 1 },
    ]
}

#[kernel(always_inline)]
fn ring(len: usize, values: &[u32], out: &mut [u32; 6]) {
    *out = on_ring(index(), len).map(|at| values[at]);
}

#[test]
fn a_periodic_boundary_has_no_division_and_no_check_unless_the_launch_is_wider() {
    on_each_device(|device| {
        let values = device.upload(&Vec::from_iter(0..40))?;
        for (threads, len) in [(7, 7), (2, 2), (1, 1), (3, 7), (9, 7), (30, 7)] {
            let mut out = device.zeros(threads)?;
            let read = values.slice(..if threads > len { 40 } else { len });
            ring::launch(device, threads, len, &read, &mut out)?;
            let expected = (0..threads).map(|i| on_ring(i, len).map(|at| at as u32));
            assert_eq!(out.to_vec()?, Vec::from_iter(expected));
            if let Some(launch) = device.last_launch() {
                let is_fastest = !launch.may_panic() && !launch.ptx().contains("rem.");
                assert!(launch.is_guarded(), "{launch}");
                assert_eq!(
                    is_fastest,
                    (2..=len).contains(&threads),
                    "{threads}, {len}: {launch}"
                );
            }
        }
        Ok(())
    });
}

#[kernel(block = 128)]
fn row_sums(width: usize, x: &[f32], sums: &[Slot<f32>]) {
    let row = index() / 32;
    if row * width >= x.len() {
        return;
    }
    let x = &x[row * width..][..width];
    let sum = warp::sum((warp::lane()..width).step_by(32).map(|i| x[i]).sum::<f32>());
    if warp::lane() == 0 {
        sums[row].set(sum);
    }
}

#[test]
fn spare_warps_of_the_last_block_need_no_rows() {
    on_each_device(|device| {
        for rows in [8usize, 9] {
            let (x, mut sums) = (device.upload(&vec![1.0; rows * 40])?, device.zeros(rows)?);
            let grid = Grid::new(rows.div_ceil(4), 128);
            row_sums::launch(device, grid, 40, &x, &mut sums)?;
            assert_eq!(sums.to_vec()?, vec![40.0; rows]);
            assert_ran(device, "guarded", false);

            let launched = row_sums::launch(device, grid, 40, &x.slice(1..), &mut sums);
            let message = "range end index 40 out of range for slice of length 39";
            assert_eq!(panic_of(device, launched).message, message);
            let launched = row_sums::launch(device, grid, 40, &x, &mut sums.slice_mut(1..));
            assert_eq!(
                panic_of(device, launched).message,
                out_of_bounds(rows - 1, rows - 1)
            );
        }
        Ok(())
    });
}

#[kernel]
fn copy_picked(range: &[u32], places: &[u32], values: &[u32], out: &[Slot<u32>]) {
    for at in (range[0] as usize + index()..range[1] as usize).step_by(1 + index()) {
        out[at].set(values[places[at] as usize]);
    }
}

#[kernel]
fn sum_picked(range: &[u32], lane: u8, places: &[u32], values: &[u32], sum: &mut u32) {
    for at in (range[0] as usize + usize::from(lane)..range[1] as usize).step_by(2) {
        *sum = sum.wrapping_add(values[places[at] as usize]);
    }
}

#[test]
fn combined_checks_panic_at_the_first_bad_index_after_the_same_writes() {
    on_each_device(|device| {
        let (range, values) = (device.upload(&[0, 11])?, device.upload(&[7; 4])?);
        for bad in 0..11 {
            let places = Vec::from_iter((0..11).map(|at| if at < bad { 3 } else { 4 + at - bad }));
            let (places, mut out) = (device.upload(&places)?, device.zeros(11)?);
            let launched = copy_picked::launch(device, 1, &range, &places, &values, &mut out);
            assert_eq!(panic_of(device, launched).message, out_of_bounds(4, 4));
            let written = (0..11).map(|at| if at < bad { 7 } else { 0 });
            assert_eq!(out.to_vec()?, Vec::from_iter(written));
        }
        Ok(())
    });
}

#[test]
fn a_loop_that_starts_past_32_bits_is_empty() {
    on_each_device(|device| {
        let (places, values) = (device.zeros(20)?, device.upload(&[1])?);
        for (range, lane, count) in [
            ([2, 20], 1, 9),
            ([u32::MAX, 20], 2, 0),
            ([u32::MAX; 2], 255, 0),
        ] {
            let (range, mut sum) = (device.upload(&range)?, device.zeros(1)?);
            sum_picked::launch(device, 1, &range, lane, &places, &values, &mut sum)?;
            assert_eq!(sum.to_vec()?, [count]);
        }
        Ok(())
    });
}

#[kernel]
fn nearest_cell(positions: &[f32], cells: &[u32], out: &mut u32) {
    *out = cells[(positions[index()] as usize).min(cells.len() - 1)];
}

#[test]
fn a_clamped_float_index_saturates() {
    on_each_device(|device| {
        let positions = [
            -1.0,
            f32::NAN,
            1.9,
            2.0,
            4_294_967_296.0,
            4_294_967_808.0,
            f32::INFINITY,
        ];
        let (cells, mut out) = (device.upload(&[0, 1, 2])?, device.zeros(7)?);
        nearest_cell::launch(device, 7, &device.upload(&positions)?, &cells, &mut out)?;
        assert_eq!(out.to_vec()?, [0, 0, 1, 2, 2, 2, 2]);
        assert_ran(device, "guarded", false);
        Ok(())
    });
}

#[kernel]
fn find(table: &[[u32; 2]], wanted: &mut u32) {
    let mask = table.len() - 1;
    let mut place = *wanted as usize & mask;
    *wanted = loop {
        match table[place] {
            [key, value] if key == *wanted => break value,
            [0, _] => break 0,
            _ => place = (place + 1) & mask,
        }
    };
}

#[test]
fn a_masked_probe_has_no_check_and_reads_an_entry_at_once() {
    on_each_device(|device| {
        let table = device.upload(&[[7, 70], [1, 10], [0, 99], [3, 30]])?;
        let mut keys = device.upload(&[3, 7, 1, 11])?;
        find::launch(device, 4, &table, &mut keys)?;
        assert_eq!(keys.to_vec()?, [30, 70, 10, 0]);
        assert_ran(device, "wide", false);
        assert!(
            device
                .last_launch()
                .is_none_or(|it| !it.ptx().contains("ld.global.nc.b32"))
        );

        let launched = find::launch(device, 1, &table.slice(..0), &mut keys.slice_mut(..1));
        assert_eq!(
            panic_of(device, launched).message,
            "attempt to subtract with overflow"
        );
        Ok(())
    });
}

#[kernel]
fn chosen(a: [f32; 32], b: [f32; 32], out: &mut f32) {
    *out = (if index().is_multiple_of(2) { &a } else { &b })[index() % 32];
}

#[test]
fn a_choice_between_array_parameters_needs_no_local_memory() {
    let is_local = |version: &Version| version.ptx().contains(".local");
    assert!(!chosen::image().versions().iter().any(is_local));
    on_each_device(|device| {
        let (a, mut out) = (std::array::from_fn(|i| i as f32), device.zeros(4)?);
        chosen::launch(device, 4, a, a.map(|x| -x), &mut out)?;
        assert_eq!(out.to_vec()?, [0.0, -1.0, 2.0, -3.0]);
        Ok(())
    });
}

#[kernel]
fn hashed(key: usize, most: usize, below: u32, table: &[u32], out: &mut u32) {
    if (index() as u32) < below {
        *out = table[key.wrapping_add(index()) % table.len().min(most)];
    }
}

#[test]
fn a_key_or_a_limit_may_be_huge() {
    on_each_device(|device| {
        let (table, mut out) = (device.upload(&[0, 1, 2, 3])?, device.zeros(3)?);
        hashed::launch(
            device,
            3,
            (1 << 48) + 3,
            usize::MAX,
            u32::MAX,
            &table,
            &mut out,
        )?;
        assert_eq!(out.to_vec()?, [3, 0, 1]);
        assert!(device.last_launch().is_none_or(Version::is_guarded));
        Ok(())
    });
}

#[kernel]
fn last_even(ids: &[u32], out: &mut u64) {
    let mut last = None;
    for &id in ids {
        if id % 2 == 0 {
            *out ^= u64::from(id) << 40;
            last = Some(u64::from(id));
        }
    }
    if let Some(id) = last {
        *out += id * 8;
    }
}

#[test]
fn a_value_that_an_earlier_iteration_extended_is_the_one_that_is_scaled() {
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        last_even::launch(device, 1, &device.upload(&[1, 4, 7])?, &mut out)?;
        assert_eq!(out.to_vec()?, [(4 << 40) + 32]);
        Ok(())
    });
}

#[kernel]
fn until_sentinel(most: usize, words: &[u32], sum: &mut u32) {
    for at in 0..most {
        // SAFETY: the launch puts a 99 within the buffer, and the loop ends there.
        let word = unsafe { *words.get_unchecked(at) };
        assert!(word != 99, "end");
        *sum ^= word;
    }
}

#[test]
fn unsafe_code_may_rely_on_an_earlier_iterations_assertion() {
    on_each_device(|device| {
        let (words, mut sum) = (device.upload(&[1, 99])?, device.zeros(1)?);
        let launched = until_sentinel::launch(device, 1, 100, &words, &mut sum);
        assert_eq!(panic_of(device, launched).message, "end");
        Ok(())
    });
}

#[kernel]
fn hardware_row(row: &mut u32) {
    if arch() > 0 {
        // SAFETY: it only reads a special register.
        unsafe { kernel_rt::ptx!("mov.u32 {}, %tid.y;", out(reg) * row) };
    }
}

#[test]
fn inline_ptx_sees_the_rows_of_the_launch() -> Result<(), Error> {
    let device = Device::named("sim")?;
    let mut rows = device.zeros(4)?;
    hardware_row::launch(&device, [2, 2], &mut rows)?;
    assert_eq!(rows.to_vec()?, [0, 0, 1, 1]);
    Ok(())
}
