//! The `tensor_matmul` example.

#[path = "../../examples/tensor_matmul/kernel.rs"]
mod kernel;
#[path = "../../examples/tensor_matmul/matrix.rs"]
mod matrix;

use std::path::Path;

use kernel_rt::{Device, Error};
use kernel_suite::{count_opcodes, on_each_device};

use self::kernel::{grid, pitch, tensor_matmul};
use self::matrix::{Matrix, check};

fn multiply_and_check(device: &Device, [m, n, k]: [usize; 3]) -> Result<(), Error> {
    let (a, b) = (Matrix::random(m, k, 1), Matrix::random(k, n, 2));
    let (on_a, on_b) = (device.upload(&a.elements)?, device.upload(&b.elements)?);
    let mut c = device.upload(&vec![f32::NAN; m * pitch(n)])?;
    tensor_matmul::launch(device, grid(m, n), m, n, k, &on_a, &on_b, &mut c)?;
    let c = c.to_vec()?;
    (0..m * n).for_each(|at| check(&a, &b, k, &c, (at / n, at % n)));
    Ok(())
}

#[test]
fn matches_f64_at_awkward_sizes() {
    on_each_device(|device| {
        [[1, 1, 1], [3, 5, 0], [131, 259, 19], [21, 70, 165]]
            .into_iter()
            .try_for_each(|sizes| multiply_and_check(device, sizes))
    });
}

#[test]
fn moves_each_sector_once_and_has_no_bank_conflicts() -> Result<(), Error> {
    let (sim, [m, n, k]) = (Device::named("sim")?, [128, 256, 64]);
    multiply_and_check(&sim, [m, n, k])?;
    let counters = sim.counters().unwrap();
    assert_eq!(counters.shared_bank_conflicts, 0);
    assert_eq!(counters.global_load_sectors as usize, 2 * (m + n) * k / 32);
    assert_eq!(counters.global_store_sectors as usize, 4 * m * n / 32);
    Ok(())
}

#[test]
fn its_loop_has_no_checks_and_its_shared_memory_is_dynamic() {
    let image = tensor_matmul::image();
    assert_eq!(image.properties().min_arch, 80);
    assert_eq!(image.properties().shared_bytes, 0);
    // There is one before the loop and one inside it. A remaining check would split the loop and add more.
    assert_eq!(count_opcodes(image, "activemask"), 2);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn runs_on_tensor_cores_without_spills() {
    let cubin = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tensor_matmul.cubin");
    for version in tensor_matmul::image().versions() {
        for arch in [80, 90] {
            let (log, sass) = cuda_tools::disassemble(version.ptx(), arch, &["-v"], &cubin);
            let clean = " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";
            assert!(log.contains(clean), "sm_{arch}: {log}");
            for opcode in ["HMMA.16816.F32", "LDSM.16.MT88.4", "LDGSTS", "STG.E.64"] {
                assert!(sass.contains(opcode), "sm_{arch} has no {opcode}");
            }
        }
    }
}
