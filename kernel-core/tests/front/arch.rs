//! Code for the host's processor that a device cannot run.

use super::*;

const SSE: &str = "use std::arch::x86_64::*;";

#[test]
fn an_intrinsic_that_cannot_give_the_hosts_bits_is_named() {
    for (call, text) in [
        ("_mm_rsqrt_ps(v)", "`_mm_rsqrt_ps` gives an estimate"),
        ("_mm_rcp_ss(v)", "differs between processors"),
        ("_mm_rsqrt14_ps(v)", "`_mm_rsqrt14_ps` has no device"),
        ("_mm_setcsr(0)", "`_mm_setcsr` has no device"),
    ] {
        let body = format!("let v = _mm_set1_ps(x as f32); unsafe {{ {call}; }}");
        refused(source(SSE, &body), text);
    }
}

#[test]
fn detection_follows_the_targets_features() {
    let body = r#"if is_x86_feature_detected!("abm") { _mm_getcsr(); }"#;
    let mut source = source(SSE, body);
    accepted(source.clone());
    let feature = ("target_feature".to_owned(), Some("lzcnt".to_owned()));
    source.settings.cfg.insert(feature);
    refused(source, "`_mm_getcsr`");
}

#[test]
fn assembly_may_hold_only_comments() {
    let with = |arguments| {
        let body = format!("let mut y = x; unsafe {{ std::arch::asm!({arguments}) }}; *out = y;");
        source("", &body)
    };
    accepted(with(r##""# {}", "", in(reg) x + 1, options(nostack)"##));
    accepted(with(r#""/* {y} */", y = inout(reg) y"#));
    for arguments in [
        r#""inc {}", inout(reg) y"#,
        r#""/* */ inc {} /* */", inout(reg) y"#,
        r#""// {0}\n inc {0}", inout(reg) y"#,
        r#""/* {} */", out(reg) y"#,
        r#""/* {} */", inout(reg) x + 1 => y"#,
    ] {
        refused(with(arguments), "the host's instructions");
    }
}

#[test]
fn a_crate_with_a_popular_crates_name_keeps_its_own_code() {
    for name in ["libm", "half"] {
        let mut other = MemorySource::new("pub fn sqrt(x: f64) -> f64 { x + 12345.0 }");
        other.settings.name = name.to_owned();
        other.settings.identity = name.to_owned();
        other.settings.version = Some("0.2.16".to_owned());
        let mut source = source("", &format!("*out = {name}::sqrt(x as f64) as u64;"));
        let other = Dependency::Library(Arc::new(other));
        source.dependencies.insert(name.to_owned(), other);
        let ptx = accepted(source).ptx.text;
        assert!(ptx.contains(&format!("{:X}", 12345f64.to_bits())) && !ptx.contains("sqrt.rn"));
    }
}
