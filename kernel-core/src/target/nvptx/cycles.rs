//! Constants that point to each other in a cycle.
//!
//! PTX declares each variable before those that point to it, and LLVM ends the process if there is
//! no such order. So each is declared `.extern` ahead of its `.visible` definition. The PTX ISA
//! (11.6.1) resolves such a declaration to the one definition, though it speaks only of one in another
//! module. ptxas 13.0 warns that it ignores the `.extern`, and makes one symbol with the right
//! relocations. It refuses every other form, even a variable that points to itself.
//!
//! Just before code generation, every use of such a constant goes to a declaration of another name,
//! and in the text the two become one.

use inkwell::module::Linkage;
use rustc_hash::FxHashSet;

use crate::ir::{Global, GlobalId};
use crate::target::llvm::Builder;
use crate::target::lower::{Constants, KernelSummary};

const PREFIX: &str = "cyclic$";
const DECLARATION: &str = "$declared";

/// Marks by their names the constants that lead to a cycle, as a name survives linking.
pub fn mark(b: &Builder, summary: &KernelSummary) {
    let targets = |id: GlobalId| match &summary.kernel.module.globals[id] {
        Global::Constant(data) => data.pointers.as_slice(),
        _ => &[],
    };
    let mut cyclic: FxHashSet<_> = summary.globals.iter().copied().collect();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, cyclic.len()) > cyclic.len() {
        for id in summary.globals.iter().rev() {
            if !targets(*id).iter().any(|(_, to)| cyclic.contains(to)) {
                cyclic.remove(id);
            }
        }
    }
    for id in cyclic {
        let global = b.module.get_global(&Constants::name(id));
        global.inspect(|global| global.set_name(&format!("{PREFIX}{}", id.into_raw())));
    }
}

/// Sends each use of a marked constant to a declaration, and says whether there was any.
pub fn cut(b: &Builder) -> bool {
    let globals = b.module.get_globals();
    let marked = Vec::from_iter(
        globals.filter(|global| global.get_name().to_bytes().starts_with(PREFIX.as_bytes())),
    );
    for global in &marked {
        // Linking may have put a dot in the name, which PTX does not allow.
        let name = global.get_name().to_string_lossy().replace('.', "$");
        let space = global.as_pointer_value().get_type().get_address_space();
        let declared = b.module.add_global(
            b.context.i8_type(),
            Some(space),
            &format!("{name}{DECLARATION}"),
        );
        global
            .as_pointer_value()
            .replace_all_uses_with(declared.as_pointer_value());
        global.set_name(&name);
        global.set_linkage(Linkage::External);
    }
    !marked.is_empty()
}

/// Replaces the declarations that `cut` made by one of each constant itself, ahead of them all.
pub fn join(module: &str) -> String {
    let declaration = |line: &str| {
        let (head, _) = line.strip_prefix(".visible")?.split_once(" = ")?;
        head.contains(PREFIX).then(|| format!(".extern{head};\n"))
    };
    let mut pending = Some(String::from_iter(module.lines().filter_map(declaration)));
    let mut joined = String::new();
    for line in module.split_inclusive('\n') {
        if line.contains(PREFIX) {
            joined.extend(pending.take());
        }
        if !(line.starts_with(".extern") && line.contains(DECLARATION)) {
            joined += &line.replace(DECLARATION, "");
        }
    }
    joined
}
