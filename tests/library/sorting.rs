//! Long sorts give the host's order in O(n log n) comparisons, and keep their elements whatever the comparator does.

use std::cmp::Ordering;

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

/// A value to sort by, and the place where it started.
type Record = [u32; 2];

#[kernel]
fn sort(is_stable: bool, mut row: Chunk<Record>, comparisons: &mut u32) {
    let compare = |a: &Record, b: &Record| {
        *comparisons += 1;
        a[0].cmp(&b[0])
    };
    if is_stable {
        row.sort_by(compare);
    } else {
        row.sort_unstable_by(compare);
    }
}

/// Its comparator is right, except for one answer in `2 << index() % 8`.
#[kernel]
fn sort_inconsistently(is_stable: bool, mut row: Chunk<Record>) {
    let mut state = index() as u32;
    let compare = |a: &Record, b: &Record| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        match state >> (31 - index() % 8) {
            0 if state & 1 << 16 == 0 => Ordering::Less,
            0 => Ordering::Greater,
            _ => a[0].cmp(&b[0]),
        }
    };
    if is_stable {
        row.sort_by(compare);
    } else {
        row.sort_unstable_by(compare);
    }
}

/// Each row's place in the launch picks the element.
#[kernel]
fn select(mut row: Chunk<Record>, comparisons: &mut u32) {
    let nth = index() % row.len();
    row.select_nth_unstable_by(nth, |a, b| {
        *comparisons += 1;
        a[0].cmp(&b[0])
    });
}

/// Rows of `len` records, one after another. Some have about as many distinct values as the stable sort wants keys.
fn rows(len: usize) -> Vec<Record> {
    let (n, mut rng) = (len as u32, fastrand::Rng::with_seed(len as u64));
    let root = n.isqrt();
    let mut rows = Vec::new();
    let mut add = |value: &mut dyn FnMut(u32) -> u32| rows.extend((0..n).map(|i| [value(i), i]));
    for distinct in [
        1,
        2,
        3,
        4,
        7,
        root / 2 + 1,
        root,
        2 * root,
        4 * root,
        n,
        u32::MAX,
    ] {
        add(&mut |_| rng.u32(..distinct));
        add(&mut |i| i % distinct);
        add(&mut |i| (n - i) / n.div_ceil(distinct));
    }
    add(&mut |i| i.min(n - i));
    add(&mut u32::reverse_bits);
    add(&mut |i| {
        if i + 3 * root < n {
            2 * n
        } else {
            rng.u32(..4 * n)
        }
    });
    rows
}

/// Only native code is fast enough to sort many rows.
fn lengths(device: &Device) -> Vec<usize> {
    match device.name() {
        name if name.starts_with("cpu") => (1..70)
            .chain([127, 128, 129, 256, 257, 700, 4096])
            .collect(),
        _ => vec![21, 49, 90],
    }
}

fn sorted(row: &[Record]) -> Vec<Record> {
    let mut row = row.to_vec();
    row.sort_unstable();
    row
}

#[test]
fn sorts_take_n_log_n_comparisons_and_stable_ones_keep_ties() {
    on_each_device(|device| {
        for (len, is_stable) in lengths(device)
            .into_iter()
            .flat_map(|len| [(len, true), (len, false)])
        {
            let before = rows(len);
            let (mut after, mut counts) =
                (device.upload(&before)?, device.zeros(before.len() / len)?);
            sort::launch(
                device,
                before.len() / len,
                is_stable,
                &mut after,
                &mut counts,
            )?;
            let (after, counts) = (after.to_vec()?, counts.to_vec()?);
            for (row, (before, after)) in before.chunks(len).zip(after.chunks(len)).enumerate() {
                let case = format!("row {row} of length {len} on {}", device.name());
                assert!(
                    after.is_sorted_by_key(|[value, place]| (value, is_stable.then_some(place))),
                    "{case}"
                );
                assert!(sorted(after) == sorted(before), "{case}");
                let is_short = len <= 48;
                assert!(
                    is_short || counts[row] <= 2 * len as u32 * (len.ilog2() + 1),
                    "{case}: {}",
                    counts[row]
                );
            }
        }
        Ok(())
    });
}

#[test]
fn an_inconsistent_comparator_loses_no_element() {
    // The host's sorts may panic instead.
    on_each_device(|device| {
        for len in lengths(device)
            .into_iter()
            .filter(|_| device.name() != "reference")
        {
            let before = rows(len);
            for is_stable in [true, false] {
                let mut after = device.upload(&before)?;
                sort_inconsistently::launch(device, before.len() / len, is_stable, &mut after)?;
                for (before, after) in before.chunks(len).zip(after.to_vec()?.chunks(len)) {
                    assert!(
                        sorted(after) == sorted(before),
                        "length {len} on {}",
                        device.name()
                    );
                }
            }
        }
        Ok(())
    });
}

#[test]
fn selection_splits_a_row_and_a_short_one_as_the_host_does() {
    on_each_device(|device| {
        for len in lengths(device).into_iter().chain([5, 16]) {
            let mut host = rows(len);
            let count = host.len() / len;
            let (mut after, mut counts) = (device.upload(&host)?, device.zeros(count)?);
            select::launch(device, count, &mut after, &mut counts)?;
            let (after, counts) = (after.to_vec()?, counts.to_vec()?);
            for (row, (host, after)) in host.chunks_mut(len).zip(after.chunks(len)).enumerate() {
                let case = format!("row {row} of length {len} on {}", device.name());
                let value = host
                    .select_nth_unstable_by_key(row % len, |record| record[0])
                    .1[0];
                let (front, back) = after.split_at(row % len);
                assert_eq!(back[0][0], value, "{case}");
                assert!(front.iter().all(|record| record[0] <= value), "{case}");
                assert!(back.iter().all(|record| record[0] >= value), "{case}");
                assert!(
                    sorted(after) == sorted(host) && (len > 16 || after == host),
                    "{case}"
                );
                assert!(counts[row] <= 4 * len as u32 * (len.ilog2() + 1), "{case}");
            }
        }
        Ok(())
    });
}
