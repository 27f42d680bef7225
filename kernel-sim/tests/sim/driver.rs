//! What the device refuses before anything runs.

use crate::support::{HEADER, line, module};
use kernel_sim::{Error, Gpu, Shape, limits};

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T, Error>) {
    assert!(
        matches!(outcome, Err(Error::InvalidValue(_))),
        "{outcome:?}"
    );
}

#[test]
fn memory_is_checked_from_the_host_too() {
    let mut gpu = Gpu::new();
    let address = gpu.allocate(10).unwrap();
    assert_eq!((address % 256, gpu.used_bytes()), (0, 10));
    assert!(gpu.bytes(address + 4, 6).is_ok());
    refused(gpu.bytes(address + 4, 7));
    refused(gpu.bytes(address, usize::MAX));
    refused(gpu.free(address + 1));
    gpu.free(address).unwrap();
    refused(gpu.free(address));
    refused(gpu.bytes_mut(address, 1));
    refused(gpu.allocate(0));
    assert_eq!(gpu.allocate(u64::MAX), Err(Error::OutOfMemory(u64::MAX)));
}

#[test]
fn a_launch_keeps_to_the_limits() {
    let mut gpu = Gpu::new();
    let mut kernel = gpu.load(&module("", "")).unwrap().kernel("k").unwrap();
    let all_shared = Shape {
        shared_bytes: limits::SHARED_BYTES,
        ..line(1, 1)
    };
    let blocks = [[1, 1, 65], [33, 32, 1]].map(|block| Shape::new([1; 3], block));
    for shape in [
        line(0, 1),
        line(1, 0),
        line(1, 1025),
        Shape::new([1, 65_536, 1], [1; 3]),
        all_shared,
    ]
    .iter()
    .chain(&blocks)
    {
        refused(gpu.launch(&kernel, *shape, &[0; 8]));
    }
    refused(gpu.launch(&kernel, line(1, 1), &[0; 4]));
    refused(Gpu::new().launch(&kernel, line(1, 1), &[0; 8]));
    assert_eq!(kernel.static_shared_bytes(), 256);
    refused(kernel.allow_dynamic_shared(limits::SHARED_BYTES_OPT_IN));
    kernel.allow_dynamic_shared(limits::SHARED_BYTES).unwrap();
    assert!(gpu.launch(&kernel, all_shared, &[0; 8]).is_ok());
}

#[test]
fn launch_bounds_are_binding() {
    let mut gpu = Gpu::new();
    let module = gpu
        .load(&format!(
            "{HEADER} .entry most() .maxntid 8, 8 {{}} .entry exact() .reqntid 8, 8 {{}}"
        ))
        .unwrap();
    let (most, exact) = (
        module.kernel("most").unwrap(),
        module.kernel("exact").unwrap(),
    );
    assert!(gpu.launch(&most, line(1, 64), &[]).is_ok());
    refused(gpu.launch(&most, line(1, 65), &[]));
    refused(gpu.launch(&exact, line(1, 64), &[]));
    assert!(
        gpu.launch(&exact, Shape::new([1; 3], [8, 8, 1]), &[])
            .is_ok()
    );
    assert_eq!(
        module.kernel("other").unwrap_err(),
        Error::NotFound("other".into())
    );
}

#[test]
fn a_modules_variables_live_until_it_is_unloaded() {
    let mut gpu = Gpu::new();
    let module = gpu
        .load(&format!("{HEADER} .global .u8 list[3] = {{7, 8}};"))
        .unwrap();
    let (address, size) = module.variable("list").unwrap();
    assert_eq!(gpu.bytes(address, size as usize).unwrap(), [7, 8, 0]);
    refused(gpu.free(address));
    gpu.unload(&module).unwrap();
    assert!(
        gpu.load(&format!(
            "{HEADER} .global .u8 list[3]; .entry k() {{ nonsense; }}"
        ))
        .is_err()
    );
    assert_eq!(gpu.used_bytes(), 0);
}
