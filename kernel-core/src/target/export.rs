//! One plain function, under its own name and with no entry point around it.

use inkwell::module::Linkage;

use super::Settings;
use super::llvm::{Codegen, Level};
use super::lower::{Program, identifier};
use crate::Diagnostic;
use crate::ir::FuncId;

/// Makes `function` the module's one public symbol, and optimises it.
pub fn publish(
    program: &Program,
    function: FuncId,
    settings: &Settings,
    codegen: &Codegen,
) -> Result<(), Diagnostic> {
    let symbol = program.symbols().remove(&function);
    let found = symbol.and_then(|symbol| program.b.module.get_function(&symbol));
    let needs_launch = |_: &_| {
        !program.implicit_params(function).is_empty() || program.summary.needs(function).may_panic
    };
    let Some(value) = found.filter(|value| !needs_launch(value)) else {
        return Err(Diagnostic {
            help: Some("compile it as a kernel, or remove what can panic, such as indexing and checked arithmetic".to_owned()),
            ..Diagnostic::new(format!("`{}` may panic or asks about its thread, so it needs a launch", settings.name))
        });
    };
    value.set_linkage(Linkage::External);
    value.set_call_conventions(0);
    value
        .as_global_value()
        .set_name(&identifier(&settings.name));
    codegen.optimise_fully(program.b, Level::O3)
}
