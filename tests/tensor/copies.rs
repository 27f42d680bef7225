//! Asynchronous copies arrive when they are waited for, and `sim` notices when they are not.

use kernel_rt::prelude::*;
use kernel_rt::tensor::{commit_copies, copy_async, copy_async_or_zero, wait_for_copies};
use kernel_rt::{Error, FaultKind};
use kernel_suite::{count_opcodes, on_each_device, panic_of};

/// Gives each thread its neighbour's run of `from`: copied, copied unless odd, and through a local.
#[kernel(block = 32, instances(<4>, <8>, <16>))]
fn neighbours<const N: usize>(from: &[u8], skip: usize, out: &mut [[u8; N]; 3]) {
    let (tile, me) = (shared::<u8, { 3 * 32 * 16 }>(), index());
    copy_async::<u8, N>(tile, me * N, from, skip);
    commit_copies();
    copy_async_or_zero::<u8, N>(tile, (32 + me) * N, from, me * N, me % 2 == 0);
    let local = [me as u128 * 0x0101];
    copy_async::<u8, N>(
        tile,
        (64 + me) * N,
        kernel_rt::bytemuck::bytes_of(&local),
        0,
    );
    commit_copies();
    wait_for_copies::<1>();
    sync_threads();
    let read = |part: usize| std::array::from_fn(|i| tile[(32 * part + (me ^ 2)) * N + i].get());
    out[0] = read(0);
    wait_for_copies::<0>();
    sync_threads();
    (out[1], out[2]) = (read(1), read(2));
}

macro_rules! sizes {
    ($($name:ident $n:literal)*) => {$(
        #[test]
        fn $name() {
            let bytes: Vec<u8> = (0..20 * $n).map(|i| (i % 251 + 1) as u8).collect();
            let run = |at: usize| bytes.as_chunks::<$n>().0.get(at).copied().unwrap_or([0; $n]);
            on_each_device(|device| {
                let (from, mut out) = (device.upload(&bytes)?, device.zeros(32)?);
                neighbours::launch::<$n>(device, 32, &from, 19 * $n, &mut out)?;
                for (me, got) in out.to_vec()?.into_iter().enumerate() {
                    let local = std::array::from_fn(|i| if i < 2 { me as u8 ^ 2 } else { 0 });
                    let second = if me % 2 == 0 { run(me ^ 2) } else { [0; $n] };
                    assert_eq!(got, [run(19), second, local]);
                }
                Ok(())
            });
            let image = neighbours::image::<$n>();
            assert_eq!(count_opcodes(image, "cp.async.c") - count_opcodes(image, "cp.async.commit"), 2);
        }
    )*};
}

sizes!(four_bytes 4 eight_bytes 8 sixteen_bytes 16);

#[test]
fn a_bad_source_is_a_panic() {
    on_each_device(|device| {
        let (from, mut out) = (device.zeros::<u8>(64)?, device.zeros(32)?);
        for (range, skip, complaint) in [
            (0..64, 64, "the len is 64 but 8 elements start at 64"),
            (0..64, 4, "the index 4 is not a multiple of 8"),
            (
                4..64,
                0,
                "the slice does not start at a multiple of 8 bytes",
            ),
            (0..60, 0, "the len 60 is not a multiple of 8"),
        ] {
            let launched = neighbours::launch::<8>(device, 32, &from.slice(range), skip, &mut out);
            let panic = panic_of(device, launched).to_string();
            assert!(panic.ends_with(complaint), "{panic}");
        }
        Ok(())
    });
}

#[test]
fn a_thread_that_ends_or_panics_first_waits_for_its_copies() {
    let ptx = neighbours::image::<8>().ptx();
    let is_instruction = |line: &&str| line.ends_with(';');
    let lines: Vec<_> = ptx.lines().map(str::trim).filter(is_instruction).collect();
    let ends = lines
        .windows(2)
        .filter(|two| ["exit;", "ret;"].contains(&two[1]));
    // LLVM repeats `exit` where it takes code to be unreachable.
    let before: Vec<_> = ends
        .map(|two| two[0])
        .filter(|&line| line != "exit;")
        .collect();
    assert_eq!(before, ["cp.async.wait_all;"; 2]);
}

const COPY_LINE: u32 = line!() + 4;
#[kernel(block = 32)]
fn reads_too_early(from: &[u32], out: &mut u32) {
    let tile = shared::<u32, 32>();
    copy_async::<u32, 1>(tile, index(), from, index());
    commit_copies();
    wait_for_copies::<1>();
    sync_threads();
    *out = tile[31 - index()].get();
}

#[test]
fn sim_reports_a_copy_that_was_not_waited_for() -> Result<(), Error> {
    let sim = Device::named("sim")?;
    let launched = reads_too_early::launch(&sim, 32, &sim.zeros(32)?, &mut sim.zeros(32)?);
    let Err(Error::Fault(fault)) = launched else {
        panic!("expected a fault, got {launched:?}");
    };
    assert_eq!(fault.kind, FaultKind::UnfinishedCopy);
    let lines = fault.sites.iter().map(|site| site.source[0].line);
    assert_eq!(lines.collect::<Vec<_>>(), [COPY_LINE + 4, COPY_LINE]);
    Ok(())
}
