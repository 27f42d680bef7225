//! Kernels that call `libm`.

use kernel_crates::unit;

fn sine(x: u64) -> u64 {
    libm::sinf(unit(x) * 300.0).to_bits() as u64 ^ libm::cos(unit(x) as f64 * 1e9).to_bits()
}

fn exp_log(x: u64) -> u64 {
    libm::expf(unit(x)).to_bits() as u64 ^ libm::log(unit(x) as f64 + 0.5).to_bits()
}

fn error_function(x: u64) -> u64 {
    libm::erf(unit(x) as f64).to_bits() ^ libm::tgamma(unit(x) as f64 * 5.0 + 0.5).to_bits()
}

fn root_and_power(x: u64) -> u64 {
    libm::sqrtf(unit(x)).to_bits() as u64 ^ libm::pow(unit(x) as f64 + 1.0, 2.5).to_bits()
}

fn fused(x: u64) -> u64 {
    libm::fma(unit(x) as f64, 0.1, 0.7).to_bits() ^ libm::floor(unit(x) as f64 * 77.0).to_bits()
}

kernel_crates::agree!(sine, exp_log, error_function, root_and_power, fused);

mod on_device {
    #[kernel_rt::overlay(libm::sqrtf)]
    fn sqrtf(x: f32) -> f32 {
        libm::sqrtf(x) + 100.0
    }
}

#[kernel_rt::kernel(unsafe(overlays = on_device))]
fn overlaid(x: &mut f32) {
    *x = libm::sqrtf(*x) + libm::sinf(*x - 9.0);
}

#[test]
fn a_users_overlay_comes_before_the_built_in_one() -> Result<(), kernel_rt::Error> {
    let device = kernel_rt::Device::named("sim")?;
    let mut x = device.upload(&[9.0])?;
    overlaid::launch(&device, 1, &mut x)?;
    assert_eq!(x.to_vec()?, [103.0]);
    Ok(())
}

#[test]
fn a_volatile_read_of_a_local_needs_no_fence() {
    let ptx = overlaid::image().ptx();
    assert!(!ptx.contains("membar") && !ptx.contains("fence."), "{ptx}");
}
