//! The macros of std that cannot define an impl or a function by themselves.
//!
//! rustc expands every macro, and so needs no such list. Here it spares lexing the bodies that call
//! only these.

pub fn is_std_macro(name: &str) -> bool {
    matches!(
        name,
        "addr_of"
            | "addr_of_mut"
            | "asm"
            | "assert"
            | "assert_eq"
            | "assert_ne"
            | "cfg"
            | "column"
            | "compile_error"
            | "concat"
            | "dbg"
            | "debug_assert"
            | "debug_assert_eq"
            | "debug_assert_ne"
            | "env"
            | "eprint"
            | "eprintln"
            | "file"
            | "format"
            | "format_args"
            | "global_asm"
            | "include_bytes"
            | "include_str"
            | "is_aarch64_feature_detected"
            | "is_x86_feature_detected"
            | "line"
            | "matches"
            | "module_path"
            | "offset_of"
            | "option_env"
            | "panic"
            | "print"
            | "println"
            | "stringify"
            | "thread_local"
            | "todo"
            | "try"
            | "unimplemented"
            | "unreachable"
            | "vec"
            | "write"
            | "writeln"
    )
}
