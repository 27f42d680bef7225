//! Kernels with planted faults. A comment marks each line that a report must name.

use kernel_rt::prelude::*;
use kernel_rt::{Error, Fault, FaultKind};

use crate::sim;

/// Checks a report's kind, and that its sites are the lines of this file that end in these marks.
#[track_caller]
fn caught(outcome: Result<(), Error>, kind: FaultKind, marks: &[&str]) -> Fault {
    let Err(Error::Fault(fault)) = outcome else {
        panic!("expected a fault, got {outcome:?}");
    };
    let lines: Vec<&str> = include_str!("faults.rs").lines().collect();
    let found = fault.sites.iter().map(|site| {
        let source = site.source.iter().find(|source| source.file == file!());
        let line = lines[source
            .unwrap_or_else(|| panic!("no line of this file in: {fault}"))
            .line as usize
            - 1];
        line.split_once("// ").map_or(line, |(_, mark)| mark)
    });
    assert_eq!(
        (fault.kind, &found.collect::<Vec<_>>()[..]),
        (kind, marks),
        "{fault}"
    );
    *fault
}

#[kernel(block = 64)]
fn reverse(waits: bool, out: &mut u32) {
    let (tile, me) = (shared::<u32, 64>(), thread_idx().x);
    tile[me].set(me as u32); // fills
    if waits {
        sync_threads();
    }
    *out = tile[me ^ 31].get(); // takes
}

#[test]
fn a_missing_barrier_is_a_race_and_the_device_stays_usable() -> Result<(), Error> {
    let device = sim();
    let mut out = device.zeros(64)?;
    let fault = caught(
        reverse::launch(&device, 64, false, &mut out),
        FaultKind::Race,
        &["takes", "fills"],
    );
    assert_eq!(fault.kernel, "reverse");
    assert_eq!(
        [fault.sites[0].thread, fault.sites[1].thread],
        [[0, 0, 0], [31, 0, 0]]
    );

    reverse::launch(&device, 64, true, &mut out)?;
    assert_eq!(out.to_vec()?[..2], [31, 30]);
    Ok(())
}

#[inline(never)]
fn bump(counter: &Slot<u32>) {
    counter.set(counter.get() + 1); // bumps
}

#[kernel(block = 1)]
fn count_carelessly(total: &[Slot<u32>]) {
    bump(&total[0]); // calls
}

#[test]
fn blocks_race_in_global_memory_inside_a_helper() -> Result<(), Error> {
    let device = sim();
    let outcome = count_carelessly::launch(&device, 2, &mut device.zeros(1)?);
    let fault = caught(outcome, FaultKind::Race, &["bumps", "bumps"]);
    assert_eq!(
        [fault.sites[0].block, fault.sites[1].block],
        [[1, 0, 0], [0, 0, 0]]
    );
    assert_eq!(
        fault.sites[0].source.len(),
        2,
        "the caller is named too: {fault}"
    );
    Ok(())
}

#[kernel(block = 32)]
fn fill_some(filled: usize, limit: usize, out: &mut u32) {
    let (tile, me) = (shared::<u32, 32>(), thread_idx().x);
    assert!(me < limit, "past the limit");
    if me < filled {
        tile[me].set(1);
    }
    sync_threads();
    *out = tile[31 - me].get(); // reads
}

#[test]
fn unwritten_shared_memory_is_reported_unless_a_panic_explains_it() -> Result<(), Error> {
    let device = sim();
    let mut out = device.zeros(32)?;
    caught(
        fill_some::launch(&device, 32, 31, 32, &mut out),
        FaultKind::UnwrittenShared,
        &["reads"],
    );
    let outcome = fill_some::launch(&device, 32, 32, 31, &mut out);
    assert!(matches!(outcome, Err(Error::Panic(panic)) if panic.message == "past the limit"));
    fill_some::launch(&device, 32, 32, 32, &mut out)?;
    device.synchronize()
}

#[kernel]
unsafe fn peek(address: usize, out: &mut u32) {
    // SAFETY: the caller passes a valid address. These tests pass others only on the simulator.
    *out = unsafe { *(address as *const u32) }; // peeks
}

#[test]
fn bad_addresses_are_told_apart() -> Result<(), Error> {
    let device = sim();
    let (buffer, mut out) = (device.upload(&[7u32; 4])?, device.zeros(1)?);
    let start = buffer.address() as usize;
    // SAFETY: the simulator stops a bad access before it is made.
    let mut peek = |address| unsafe { peek::launch(&device, 1, address, &mut out) };
    peek(start + 12)?;
    caught(peek(start + 16), FaultKind::OutOfBounds, &["peeks"]);
    caught(peek(start + 2), FaultKind::Misaligned, &["peeks"]);
    drop(buffer);
    caught(peek(start), FaultKind::UseAfterFree, &["peeks"]);
    Ok(())
}

/// The compiler refuses this where it can see that the condition differs between threads.
#[kernel(block = 64)]
fn divergent_barriers(x: &[Slot<u32>]) {
    if x[0].fetch_add(1) < 32 {
        sync_threads(); // low
        x[1].fetch_or(2);
    } else {
        x[2].fetch_max(3);
        sync_threads(); // high
        x[3].fetch_xor(4);
    }
}

#[test]
fn threads_at_different_barriers_are_both_named() -> Result<(), Error> {
    let device = sim();
    caught(
        divergent_barriers::launch(&device, 64, &mut device.zeros(4)?),
        FaultKind::MismatchedBarrier,
        &["low", "high"],
    );
    Ok(())
}

#[kernel(block = 32)]
fn leave_early(lanes: usize, out: &mut u32) {
    if warp::lane() >= lanes {
        return;
    }
    *out = warp::shuffle_down(index() as u32, 1); // shuffles
}

#[test]
fn a_shuffle_from_a_lane_that_returned() -> Result<(), Error> {
    let device = sim();
    let mut out = device.zeros(32)?;
    let fault = caught(
        leave_early::launch(&device, 32, 20, &mut out),
        FaultKind::ShuffleFromEndedLane,
        &["shuffles"],
    );
    assert_eq!(fault.sites[0].thread, [19, 0, 0]);
    leave_early::launch(&device, 32, 32, &mut out)
}

/// The first block waits for block `sender` to leave a number.
#[kernel(block = 1)]
fn hand_over(sender: usize, fenced: bool, cells: &[Slot<u32>]) {
    let (flag, message, copy) = (&cells[0], &cells[1], &cells[2]);
    if index() == 0 {
        while flag.load() == 0 {} // spins
        fence();
        copy.set(message.get()); // receives
    } else if index() == sender {
        message.set(42); // sends
        if fenced {
            fence();
        }
        flag.store(1);
    }
}

#[test]
fn a_flag_needs_a_sender_and_a_fence() -> Result<(), Error> {
    let device = sim();
    let mut cells = device.zeros(3)?;
    caught(
        hand_over::launch(&device, 4, 9, true, &mut cells),
        FaultKind::Deadlock,
        &["spins"],
    );
    caught(
        hand_over::launch(&device, 4, 3, false, &mut cells),
        FaultKind::Race,
        &["receives", "sends"],
    );
    cells.fill(0)?;
    hand_over::launch(&device, 4, 3, true, &mut cells)?;
    assert_eq!(cells.to_vec()?, [1, 42, 42]);
    Ok(())
}
