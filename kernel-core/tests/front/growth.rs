//! The code that the compiler makes grows no faster than the source.

use super::*;

/// Checks that the stage `name` is about four times as long for four times the statements.
#[track_caller]
fn assert_linear(name: &str, items: &str, statement: &str) {
    let [short, long] = [20, 80].map(|count| {
        let body = format!("let mut v = x; {} *out = v;", statement.repeat(count));
        let mut job = job("k");
        job.config.keep_stages = true;
        job.config.host_triple = "x86_64-unknown-linux-gnu".to_owned();
        let compiled = Compiler::new(Arc::new(source(items, &body))).compile(job);
        let stages = compiled.unwrap().stages;
        let (_, text) = stages.iter().find(|(own, _)| own == name).unwrap();
        text.lines().count()
    });
    assert!(short < long && long < 5 * short, "{short}, then {long}");
}

#[test]
fn early_exits_share_their_drops() {
    let items =
        "struct Guard(u64); impl Drop for Guard { fn drop(&mut self) { assert!(self.0 != 5) } }";
    let statement = "let _guard = Guard(v); v = v.wrapping_mul(v); if v == 7 { return; }";
    assert_linear("source.ir", items, statement);
}

#[test]
fn a_value_is_not_recomputed_from_the_start_after_each_wait() {
    let statement = "v = v.wrapping_mul(3) ^ u64::from(warp::shuffle_xor(v as u32, 1));";
    assert_linear("native.ll", "", statement);
}
