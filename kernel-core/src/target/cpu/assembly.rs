//! Rewrites assembly so that `global_asm!` can put it in one object file with other code.

use inkwell::module::Linkage;

use crate::target::llvm::Builder;

/// Directives that apply to a whole file.
const FILE_DIRECTIVES: [&str; 4] = [".file", ".ident", ".addrsig", ".att_syntax"];
/// Directives that hold the user's strings, which must not be rewritten.
const TEXT_DIRECTIVES: [&str; 2] = [".ascii", ".asciz"];

/// Starts every function's symbol with `prefix`.
pub fn make_unique(b: &Builder, prefix: &str) {
    for function in b.module.get_functions() {
        if function.count_basic_blocks() > 0 {
            let global = function.as_global_value();
            global.set_name(&format!(
                "k{prefix}_{}",
                global.get_name().to_string_lossy()
            ));
            if function.get_linkage() == Linkage::External {
                global.set_visibility(inkwell::GlobalVisibility::Hidden);
            }
        }
    }
}

/// Makes local labels unique, drops what belongs to the file, and ends in the text section.
pub fn embeddable(text: &str, prefix: &str) -> String {
    let label = format!(".L{prefix}_");
    let mut out = String::with_capacity(text.len());
    for line in text.lines() {
        let first = line.split_whitespace().next().unwrap_or_default();
        if TEXT_DIRECTIVES.contains(&first) {
            out.push_str(line);
        } else if first == ".prefalign" {
            // LLVM 23's way to align a function, which an older rustc cannot assemble.
            out.push_str("\t.p2align\t4");
        } else if !FILE_DIRECTIVES.contains(&first) && !line.contains("\".note.GNU-stack\"") {
            out.push_str(&line.replace(".L", &label));
        } else {
            continue;
        }
        out.push('\n');
    }
    out + "\t.text\n"
}
