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
