//! Kernels at the limits of the range analysis and of the guard.

use std::sync::Arc;

use crate::{Compiled, Compiler, MemorySource};

use super::programs::SIGNATURE;

fn compile(body: &str, overflow_checks: bool) -> Compiled {
    let text = format!("use kernel_rt::prelude::*;\nfn main{SIGNATURE} {{ {body} }}");
    let mut source = MemorySource::new(text);
    source.settings.overflow_checks = overflow_checks;
    super::compile(&Compiler::new(Arc::new(source)), "main".to_owned())
        .unwrap_or_else(|error| panic!("{error}\n{body}"))
}

fn loses_its_checks(compiled: &Compiled) -> bool {
    compiled.properties.may_panic && compiled.versions.iter().any(|version| !version.may_panic)
}

/// It is launched in whole blocks, so nothing would stop the GPU threads that have no work left.
#[test]
fn a_kernel_that_cooperates_is_not_coarsened_even_if_its_guard_removes_the_barrier() {
    let most_coarsening = |wait: &str| {
        let body = format!("if n > 100 {{ {wait} panic!() }} *out = xs[index()].into();");
        let compiled = compile(&body, false);
        assert!(loses_its_checks(&compiled));
        let versions = compiled.versions.iter();
        versions.map(|version| version.coarsening).max()
    };
    assert_eq!(most_coarsening(""), Some(2));
    assert_eq!(most_coarsening("sync_threads();"), Some(1));
}

/// Each quotient depends on all those before it, so as trees they would have exponential size.
#[test]
fn quotients_of_quotients_are_written_once() {
    let halvings = "left = left.min(left / 2 + left / 3 + 1);".repeat(24);
    let body = format!("let mut left = n; {halvings} *out = xs[left].into();");
    assert!(loses_its_checks(&compile(&body, false)));
}

#[test]
fn a_range_may_end_at_the_least_i128() {
    let body = "let product = a.wrapping_mul(b).wrapping_mul(-2isize as usize);
        let chosen = if index() < 3 { product } else { 0 };
        *out = (chosen as isize).max(ys[0] as isize) as u64 + u64::from(xs[index()]);";
    assert!(loses_its_checks(&compile(body, false)));
}

/// The condition that the product fits 64 bits has a constant that does not fit the guard's `i64`.
#[test]
fn a_product_of_three_sizes_does_not_cost_the_guard() {
    let body = "*out = (a * b * n) as u64 ^ u64::from(xs[a] ^ xs[b] ^ xs[n]);";
    assert!(loses_its_checks(&compile(body, true)));
}

#[test]
fn a_guard_that_would_be_too_long_decides_fewer_checks() {
    let access = |k| {
        format!(
            "*out ^= u64::from(xs[{k} * a + {} * b + {} * n]);",
            200 - k,
            300 + k
        )
    };
    let compiled = compile(&(2..60).map(access).collect::<String>(), false);
    assert!(compiled.versions.iter().any(|version| version.may_panic));
}
