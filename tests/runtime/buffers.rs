//! Devices, buffers and views.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel]
fn add(x: &[u32], y: &mut u32) {
    *y += x[index()];
}

#[test]
fn data_goes_there_and_back() {
    on_each_device(|device| {
        let mut buffer = device.upload(&[1u16, 2, 3])?;
        assert_eq!((buffer.len(), buffer.to_vec()?), (3, vec![1, 2, 3]));
        buffer.copy_from(&[4, 5, 6])?;
        let mut host = [0; 3];
        buffer.copy_to(&mut host)?;
        assert_eq!(host, [4, 5, 6]);
        assert_eq!(device.zeros::<f64>(1000)?.to_vec()?, [0.0; 1000]);
        assert_eq!(buffer.address() % 64, 0);
        Ok(())
    });
}

#[test]
fn empty_buffers_and_empty_elements_work() {
    on_each_device(|device| {
        let mut empty = device.zeros::<f32>(0)?;
        empty.fill(1.0)?;
        assert_eq!(empty.to_vec()?, []);
        assert_eq!(device.upload(&[(); 5])?.to_vec()?, [(); 5]);
        Ok(())
    });
}

#[test]
fn fill_writes_only_its_view() {
    on_each_device(|device| {
        let mut buffer = device.zeros::<[u8; 3]>(13)?;
        buffer.slice_mut(1..12).fill([1, 2, 3])?;
        buffer.slice_mut(5..=5).fill([9; 3])?;
        let mut want = [[1, 2, 3]; 13];
        (want[0], want[5], want[12]) = ([0; 3], [9; 3], [0; 3]);
        assert_eq!(buffer.to_vec()?, want);
        Ok(())
    });
}

#[test]
fn a_view_can_be_passed_in_place_of_a_buffer() {
    on_each_device(|device| {
        let x = device.upload(&[1, 2, 3, 4, 5])?;
        let mut y = device.zeros(6)?;
        add::launch(device, 2, &x.slice(1..).slice(2..), &mut y.slice_mut(1..3))?;
        let (low, mut high) = y.split_at_mut(3);
        add::launch(device, 3, &low, &mut high)?;
        assert_eq!(y.to_vec()?, [0, 4, 5, 0, 4, 5]);
        Ok(())
    });
}

#[test]
fn bad_ranges_panic_as_for_slices() {
    let message = |cut: &dyn Fn() -> usize| {
        let payload = catch_unwind(AssertUnwindSafe(cut)).unwrap_err();
        *payload.downcast::<String>().unwrap()
    };
    let host = [0u8; 4];
    let buffer = Device::named("cpu").unwrap().upload(&host).unwrap();
    for (start, end) in [(0, 5), (3, 2), (5, 5)] {
        assert_eq!(
            message(&|| buffer.slice(start..end).len()),
            message(&|| host[start..end].len())
        );
    }
}

#[test]
fn wrong_lengths_and_sizes_are_errors() {
    on_each_device(|device| {
        let mut buffer = device.zeros::<u32>(4)?;
        assert_eq!(
            buffer.copy_from(&[1; 3]),
            Err(Error::CopyLength { host: 3, device: 4 })
        );
        assert_eq!(
            buffer.copy_to(&mut [1; 5]),
            Err(Error::CopyLength { host: 5, device: 4 })
        );
        for len in [usize::MAX, 1 << 58] {
            assert!(matches!(
                device.zeros::<u64>(len),
                Err(Error::OutOfMemory { .. })
            ));
        }
        Ok(())
    });
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    for name in ["gpu", "cuda:", "cuda:-1", ""] {
        let error = Device::named(name).unwrap_err();
        assert!(
            matches!(error, Error::UnknownDevice { .. })
                && error.to_string().contains("`reference`"),
            "{error}"
        );
    }
    let error = Device::named("cuda:999").unwrap_err();
    assert!(matches!(error, Error::NoGpu { .. }), "{error}");
}

#[test]
fn host_threads_share_a_device() {
    on_each_device(|device| {
        let x = device.upload(&[3; 500])?;
        let work = || {
            let mut y = device.zeros(500)?;
            (0..10).try_for_each(|_| add::launch(device, 500, &x, &mut y))?;
            y.to_vec()
        };
        let results = std::thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(work))
                .map(|thread| thread.join().unwrap())
        });
        for result in results {
            assert_eq!(result?, [30; 500]);
        }
        Ok(())
    });
}

#[test]
fn a_buffer_outlives_its_device_handle() {
    for device in kernel_suite::devices() {
        let buffer = device.upload(&[7u8]).unwrap();
        drop(device);
        assert_eq!(buffer.to_vec().unwrap(), [7]);
    }
}
