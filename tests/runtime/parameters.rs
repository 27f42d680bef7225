//! Each kind of parameter.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel]
#[expect(clippy::too_many_arguments)]
fn scalars(a: u8, b: f64, c: i16, d: bool, e: char, f: i128, (): (), g: f32, out: &mut [u64; 8]) {
    *out = [
        a.into(),
        b.to_bits(),
        c as u64,
        d.into(),
        e.into(),
        f as u64,
        (f >> 64) as u64,
        g.to_bits().into(),
    ];
}

#[test]
fn scalars_of_every_width_arrive() {
    on_each_device(|device| {
        let (mut out, mut want) = (device.zeros(1)?, [0; 8]);
        scalars::launch(
            device,
            1,
            200,
            -1.5,
            -3,
            true,
            '🦀',
            -5 << 70 | 9,
            (),
            0.1,
            &mut out,
        )?;
        scalars(200, -1.5, -3, true, '🦀', -5 << 70 | 9, (), 0.1, &mut want);
        assert_eq!(out.to_vec()?, [want]);
        Ok(())
    });
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Padded {
    small: u8,
    large: u64,
    r#type: (u16, Option<u32>),
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Command {
    Keep,
    Add(u32),
    Scale { by: f64 },
}

type Pairs = [(u8, Option<bool>); 3];

#[kernel]
fn aggregates(
    padded: Padded,
    (left, right): (u8, u64),
    pairs: Pairs,
    command: Command,
    letter: Option<Option<char>>,
    out: &mut [u64; 9],
) {
    let code = |(n, flag): (u8, Option<bool>)| u64::from(n) * 10 + flag.map_or(2, u64::from);
    *out = [
        u64::from(padded.small) + padded.large,
        padded.r#type.0.into(),
        padded.r#type.1.map_or(u64::MAX, u64::from),
        u64::from(left) ^ right,
        code(pairs[0]),
        code(pairs[1]),
        code(pairs[2]),
        match command {
            Command::Keep => 1,
            Command::Add(n) => n.into(),
            Command::Scale { by } => by.to_bits(),
        },
        match letter {
            None => 1 << 40,
            Some(None) => 1 << 41,
            Some(Some(letter)) => letter.into(),
        },
    ];
}

#[test]
fn tuples_options_structs_and_enums_arrive() {
    let pairs = [(1, None), (2, Some(false)), (3, Some(true))];
    let cases = [
        (None, Command::Keep, None),
        (Some(0), Command::Add(77), Some(None)),
        (Some(9), Command::Scale { by: 2.5 }, Some(Some('é'))),
    ];
    on_each_device(|device| {
        for (option, command, letter) in cases {
            let padded = Padded {
                small: 5,
                large: 1 << 50,
                r#type: (600, option),
            };
            let (mut out, mut want) = (device.zeros(1)?, [0; 9]);
            aggregates::launch(
                device,
                1,
                padded,
                (3, 1 << 33),
                pairs,
                command,
                letter,
                &mut out,
            )?;
            aggregates(padded, (3, 1 << 33), pairs, command, letter, &mut want);
            assert_eq!(out.to_vec()?, [want]);
        }
        Ok(())
    });
}

#[kernel]
fn look_up(table: [u32; 1000], out: &mut u32) {
    *out = table[999 - index()];
}

#[test]
fn a_value_may_nearly_fill_the_parameter_block() {
    on_each_device(|device| {
        let mut out = device.zeros(1000)?;
        look_up::launch(
            device,
            1000,
            std::array::from_fn(|i| 3 * i as u32),
            &mut out,
        )?;
        assert_eq!(
            out.to_vec()?,
            Vec::from_iter((0..1000).rev().map(|i| 3 * i))
        );
        Ok(())
    });
}

#[kernel]
fn sum_all(x: &[u32], out: &mut [u32; 2]) {
    *out = [x.len() as u32, x.iter().sum::<u32>() + index() as u32];
}

#[test]
fn a_slice_is_whole_in_every_thread() {
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        sum_all::launch(device, 2, &device.upload(&[1, 2, 3])?, &mut out)?;
        assert_eq!(out.to_vec()?, [[3, 6], [3, 7]]);
        sum_all::launch(device, 2, &device.upload(&[])?, &mut out)?;
        assert_eq!(out.to_vec()?, [[0, 0], [0, 1]]);
        Ok(())
    });
}

#[kernel]
fn optional(element: Option<&mut u32>, had_one: &mut u8) {
    *had_one = element.is_some().into();
    if let Some(element) = element {
        *element += index() as u32;
    }
}

#[test]
fn an_optional_element_is_none_past_the_end() {
    on_each_device(|device| {
        let (mut elements, mut had_one) = (device.upload(&[10; 5])?, device.zeros(5)?);
        optional::launch(device, 5, &mut elements.slice_mut(..3), &mut had_one)?;
        assert_eq!(elements.to_vec()?, [10, 11, 12, 10, 10]);
        assert_eq!(had_one.to_vec()?, [1, 1, 1, 0, 0]);
        Ok(())
    });
}

#[kernel]
fn reverse_runs(mut run: Chunk<u16>) {
    run.reverse();
}

#[test]
fn a_chunk_is_a_run_of_neighbours() {
    on_each_device(|device| {
        let mut buffer = device.upload(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])?;
        reverse_runs::launch(device, [2, 2], &mut buffer)?;
        assert_eq!(buffer.to_vec()?, [2, 1, 0, 5, 4, 3, 8, 7, 6, 11, 10, 9]);
        reverse_runs::launch(device, 3, &mut device.zeros(0)?)
    });
}

#[kernel]
fn stamp(mut mine: Strided<u32>, totals: &mut [u32; 2]) {
    *totals = [mine.len() as u32, mine.iter().sum()];
    for (k, element) in mine.iter_mut().enumerate() {
        *element = 10 * index() as u32 + k as u32;
    }
    if !mine.is_empty() {
        mine[0] += 100;
    }
}

#[test]
fn strided_elements_interleave() {
    on_each_device(|device| {
        let (mut buffer, mut totals) = (device.upload(&[1, 2, 3, 4, 5, 6, 7])?, device.zeros(3)?);
        stamp::launch(device, 3, &mut buffer, &mut totals)?;
        assert_eq!(buffer.to_vec()?, [100, 110, 120, 1, 11, 21, 2]);
        assert_eq!(totals.to_vec()?, [[3, 12], [2, 7], [2, 9]]);
        stamp::launch(device, 3, &mut buffer.slice_mut(..1), &mut totals)?;
        assert_eq!(totals.to_vec()?, [[1, 100], [0, 0], [0, 0]]);
        Ok(())
    });
}

#[kernel]
fn scatter(slots: &[Slot<u32>]) {
    let slot = &slots[index() * 3 % slots.len()];
    slot.set(slot.get() + index() as u32);
}

#[kernel]
fn scatter_unchecked(all: &mut [u32]) {
    all[index() * 3 % all.len()] += index() as u32;
}

#[kernel]
unsafe fn scatter_raw(len: usize, from: *const u32, to: *mut u32) {
    // SAFETY: the caller gives `len` elements in each buffer, and a thread for each.
    unsafe { *to.add(index() * 3 % len) += *from.add(index()) };
}

#[test]
fn slots_mutable_slices_and_pointers_reach_the_whole_buffer() {
    on_each_device(|device| {
        let (mut buffer, from) = (device.zeros(5)?, device.upload(&[0, 1, 2, 3, 4])?);
        scatter::launch(device, 5, &mut buffer)?;
        // SAFETY: 3 and 5 are coprime, so the threads keep to different elements.
        unsafe {
            scatter_unchecked::launch(device, 5, &mut buffer)?;
            scatter_raw::launch(device, 5, 5, &from, &mut buffer)?;
        }
        assert_eq!(buffer.to_vec()?, [0, 6, 12, 3, 9]);
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Wide {
    low: i64,
    unused: i64,
    high: i128,
}

#[kernel]
fn odd_sizes(wide: &[Wide], triples: &[[f32; 3]], wide_out: &mut Wide, triple_out: &mut [f32; 3]) {
    let (from, [a, b, c]) = (wide[index()], triples[index()]);
    *wide_out = Wide {
        low: from.high as i64,
        unused: 0,
        high: i128::from(from.low) << 64,
    };
    *triple_out = [c, a, b];
}

#[test]
fn elements_of_twelve_and_thirty_two_bytes_keep_their_places() {
    let wide = Vec::from_iter((0..70).map(|i| Wide {
        low: -i,
        unused: 0,
        high: (i as i128) << 90 | 5,
    }));
    let triples = Vec::from_iter((0..70).map(|i| [i as f32, 0.5, -(i as f32)]));
    on_each_device(|device| {
        let (mut wide_out, mut triple_out) = (device.zeros(70)?, device.zeros(70)?);
        odd_sizes::launch(
            device,
            70,
            &device.upload(&wide)?,
            &device.upload(&triples)?,
            &mut wide_out,
            &mut triple_out,
        )?;
        assert_eq!(
            wide_out.to_vec()?,
            Vec::from_iter((0..70).map(|i| Wide {
                low: 5,
                unused: 0,
                high: -i << 64
            }))
        );
        assert_eq!(
            triple_out.to_vec()?,
            Vec::from_iter(triples.iter().map(|&[a, b, c]| [c, a, b]))
        );
        Ok(())
    });
}

#[kernel]
fn nothing() {}

#[test]
fn a_kernel_needs_no_parameters() {
    assert!(!nothing::image().properties().may_panic);
    assert!(
        nothing::image()
            .ptx()
            .contains(&format!(".entry {}(", nothing::image().entry()))
    );
    on_each_device(|device| nothing::launch(device, 100));
}
