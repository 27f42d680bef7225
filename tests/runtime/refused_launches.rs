//! Launches that are refused before anything runs.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel]
fn mark(each: &mut u8, some: Option<&mut u8>, mut run: Chunk<u8>) {
    *each = 1;
    run.fill(1);
    if let Some(some) = some {
        *some = 1;
    }
}

#[test]
fn a_buffer_of_the_wrong_length_is_named() {
    on_each_device(|device| {
        for (lens, culprit) in [
            ([3, 4, 8], "each"),
            ([5, 4, 8], "each"),
            ([4, 5, 8], "some"),
            ([4, 4, 9], "run"),
        ] {
            let [mut each, mut some, mut run] = lens.map(|len| device.zeros(len).unwrap());
            let error = mark::launch(device, 4, &mut each, &mut some, &mut run).unwrap_err();
            assert!(
                matches!(error, Error::BufferLength { kernel: "mark", parameter, threads: 4, .. } if parameter == culprit),
                "{error}"
            );
            assert!(each.to_vec()?.iter().all(|&byte| byte == 0));
        }
        Ok(())
    });
}

#[test]
fn a_buffer_of_another_device_is_refused() {
    on_each_device(|device| {
        let (mut each, mut some) = (device.zeros(1)?, device.clone().zeros(1)?);
        let mut foreign = Device::named(device.name())?.zeros(1)?;
        let result = mark::launch(device, 1, &mut each, &mut some, &mut foreign);
        assert_eq!(
            result,
            Err(Error::WrongDevice {
                kernel: "mark",
                parameter: "run"
            })
        );
        Ok(())
    });
}

#[kernel]
fn independent() {}

#[kernel]
fn waits(out: &[Slot<u32>]) {
    out[index()].set(1);
    sync_threads();
}

#[kernel(block = 64)]
fn waits_in_64(out: &[Slot<u32>]) {
    waits(out);
}

#[kernel]
fn votes(out: &[Slot<u32>]) {
    out[index()].set(warp::ballot(index() < 3));
}

#[track_caller]
fn assert_refused(result: Result<(), Error>, expected: &str) {
    assert!(
        matches!(&result, Err(Error::Shape { reason, .. }) if reason.contains(expected)),
        "{result:?}"
    );
}

#[test]
fn shapes_past_a_limit_are_refused() {
    on_each_device(|device| {
        let launch = |grid| independent::launch(device, grid);
        assert_refused(launch(Grid::new(1, 1025)), "1025 threads along x");
        assert_refused(launch(Grid::new(1, [32, 33])), "1056 threads");
        assert_refused(launch(Grid::new(1, [1, 1, 65])), "65 threads along z");
        assert_refused(launch(Grid::new([1, 65_536], 1)), "65536 blocks along y");
        assert_refused(launch(Grid::new(1 << 31, 1)), "blocks along x");
        assert_refused(
            launch(Grid::new([i32::MAX as usize, 65_535, 65_535], 1024)),
            "2^63",
        );
        assert_refused(
            launch(Grid::new(1, 1).shared_bytes(device.max_shared_bytes() + 1)),
            "shared memory",
        );
        assert_refused(
            launch(Grid::new(1, 1).shared_bytes(usize::MAX)),
            "shared memory",
        );
        assert_refused(
            independent::launch(device, [usize::MAX; 3]),
            "threads along x",
        );
        assert_refused(
            independent::launch(device, [1, 1, 4_194_241]),
            "threads along z, and the limit is 4194240",
        );
        launch(Grid::new(1, 1024))
    });
}

#[test]
fn cooperating_threads_need_whole_blocks() {
    on_each_device(|device| {
        let out = &mut device.zeros(128)?;
        assert_refused(waits::launch(device, 64, out), "Grid::new");
        assert_refused(waits_in_64::launch(device, 100, out), "must divide");
        assert_refused(
            waits_in_64::launch(device, Grid::new(4, 32), out),
            "compiled for a block of [64, 1, 1]",
        );
        assert_eq!(out.to_vec()?, [0; 128]);
        waits_in_64::launch(device, 128, out)?;
        assert_eq!(out.to_vec()?, [1; 128]);
        Ok(())
    });
}

#[test]
fn properties_follow_from_the_code() {
    let cooperation = |image: &Image| {
        (
            image.properties().uses_barrier,
            image.properties().uses_warp,
        )
    };
    assert_eq!(cooperation(independent::image()), (false, false));
    assert_eq!(cooperation(waits_in_64::image()), (true, false));
    assert_eq!(cooperation(votes::image()), (false, true));
    assert!(waits::image().properties().may_panic);
    assert_eq!(independent::image().properties().min_arch, 75);
}
