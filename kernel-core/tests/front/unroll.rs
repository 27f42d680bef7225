//! The limits of `unroll!`.

use crate::{accepted, refused, source};

fn counting_to(end: &str) -> String {
    format!("kernel_rt::unroll!(for i in 0..{end} {{ *out ^= i }});")
}

#[test]
fn the_most_iterations() {
    accepted(source("", &counting_to("1024")));
    for end in ["2000", "x"] {
        let error = refused(
            source("", &counting_to(end)),
            "not known to end within 1024 iterations",
        );
        assert_eq!(error.frames[0].position.line, 2);
    }
}

#[test]
fn a_loop_that_is_never_reached_is_forgiven() {
    accepted(source("", &format!("if false {{ {} }}", counting_to("x"))));
}

#[test]
fn factors_multiply() {
    let nest = "kernel_rt::unroll!(500, for i in 0..x { kernel_rt::unroll!(500, for j in 0..i { *out ^= j }) });";
    refused(source("", nest), "by that factor");
}

#[test]
fn a_factor_of_zero() {
    let body = "kernel_rt::unroll!(0, for i in 0..x { *out ^= i });";
    refused(source("", body), "at least 1");
}
