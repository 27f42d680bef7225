//! Programs that a comparison with rustc, or a mutant, showed to need an error.

use super::{accepted, refused, source};

#[test]
fn an_impl_with_the_wrong_result_is_left_to_rustc() {
    let items = "struct S; impl core::ops::Deref for S { type Target = (u64,); fn deref(&self) -> u64 { 1 } }";
    let error = refused(source(items, "*out = (*S).0;"), "its trait declares");
    assert!(error.defers_to_rustc);
}

#[test]
fn an_array_split_on_one_of_several_ways_out_is_refused() {
    let items = "struct G; impl Drop for G { fn drop(&mut self) {} }";
    let with = |split: &str| {
        source(
            items,
            &format!("let all = [G, G, G]; if x == 0 {{ {split} return; }}"),
        )
    };
    refused(with("let [_, _middle, _] = all;"), "irregular");
    accepted(with("let own = all; let [_, _middle, _] = own;"));
}
