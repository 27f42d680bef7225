//! Collects remarks about users' code, each once.

use std::collections::BTreeSet;

use crate::analysis::{is_library, position, walk_kernel};
use crate::eval::scalar;
use crate::ir::*;
use crate::{Position, Remark};

/// The remarks of one run of the passes.
pub struct Remarks {
    /// The front end generates the entry, so no remark is placed in it.
    entry: FuncId,
    noted: BTreeSet<(Position, &'static str, String)>,
}

impl Remarks {
    pub fn new(entry: FuncId) -> Remarks {
        Remarks {
            entry,
            noted: BTreeSet::new(),
        }
    }

    /// Notes something at the innermost of a site's frames that a user wrote, if there is one.
    pub fn note(&mut self, module: &Module, pass: &'static str, site: SiteId, message: String) {
        if let Some(site) = module
            .user_sites(site)
            .find(|site| site.function != self.entry)
        {
            self.noted
                .insert((position(module, site.location), pass, message));
        }
    }

    /// Notes something about a function, at its definition.
    pub fn note_function(
        &mut self,
        module: &Module,
        pass: &'static str,
        function: &Function,
        message: String,
    ) {
        if !is_library(module, function) {
            self.noted
                .insert((position(module, function.location), pass, message));
        }
    }

    /// Notes that a call in users' code has been replaced by its constant `results`.
    pub fn note_folded_call(
        &mut self,
        module: &Module,
        site: SiteId,
        callee: FuncId,
        results: &[Operand],
    ) {
        let value = match *results {
            [] => return,
            [Operand::Const(Type::Bool, bits)] => (bits != 0).to_string(),
            [Operand::Const(ty, bits)] if ty.is_float() => {
                format!("{:?}", scalar::to_f64(ty, bits))
            }
            // The sign is not known here, so only numbers that read the same either way are shown.
            [Operand::Const(ty, bits)] if ty.sign_extend(bits) >= 0 => bits.to_string(),
            _ => "a constant".to_owned(),
        };
        if !module.locations[module.sites[site].location].in_library {
            let name = &module.functions[callee].name;
            self.note(module, "fold", site, format!("`{name}` folds to {value}"));
        }
    }

    /// Notes each check that is left in the kernel.
    pub fn note_panics(&mut self, kernel: &Kernel, pass: &'static str, lead: &str) {
        let module = &kernel.module;
        walk_kernel(kernel, |_, inst| {
            if let Op::Panic { message, .. } = inst.op {
                let template = &module.messages[message].template;
                self.note(module, pass, inst.site, format!("{lead}: {template}"));
            }
        });
    }

    /// The remarks, in source order.
    pub fn into_list(self) -> impl Iterator<Item = Remark> {
        self.noted
            .into_iter()
            .map(|(position, pass, message)| Remark {
                pass,
                position: Some(position),
                message,
            })
    }
}
