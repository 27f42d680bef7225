//! The functions of a kernel, for one machine.

use rustc_hash::FxHashMap;

use super::{
    Constants, ImplicitArgs, ImplicitParam, KernelSummary, LoweringInfo, Machine, PanicStrategy,
};
use crate::ir::{FuncId, KernelParam, Op, Sharing, Type};
use crate::target::llvm::{AttributeLoc, Builder, FunctionValue, LineTable, Val};

/// Every function but the entry, whose form each target decides.
pub struct Program<'a, 'c> {
    pub b: &'a Builder<'c>,
    pub summary: &'a KernelSummary<'a>,
    pub constants: &'a Constants<'c>,
    pub lowering: &'static LoweringInfo,
    functions: FxHashMap<FuncId, FunctionValue<'c>>,
    implicit: FxHashMap<FuncId, Vec<ImplicitParam>>,
}

impl<'a, 'c> Program<'a, 'c> {
    /// Lowers the called functions. `suffix` ends their symbols.
    pub fn new(
        b: &'a Builder<'c>,
        summary: &'a KernelSummary<'a>,
        constants: &'a Constants<'c>,
        machine: &mut dyn Machine<'c>,
        mut lines: Option<&mut LineTable<'a, 'c>>,
        suffix: &str,
    ) -> Program<'a, 'c> {
        let mut program = Program {
            b,
            summary,
            constants,
            lowering: machine.lowering(),
            functions: FxHashMap::default(),
            implicit: FxHashMap::default(),
        };
        for &id in &summary.functions {
            let needs = summary.needs(id);
            let mut implicit = machine.implicit_params(needs);
            let queries = needs
                .queries
                .iter()
                .map(|&query| ImplicitParam::Query(query));
            let queries: Vec<_> = queries.filter(|query| !implicit.contains(query)).collect();
            implicit.extend(queries);
            program.implicit.insert(id, implicit);
        }
        for &id in &summary.functions[1..] {
            let function = program.declare(id, suffix);
            machine.prepare(b, function);
            program.functions.insert(id, function);
        }
        for &id in &summary.functions[1..] {
            program.define(id, machine, lines.as_deref_mut());
        }
        program
    }

    /// The hidden parameters of a function.
    pub fn implicit_params(&self, function: FuncId) -> &[ImplicitParam] {
        &self.implicit[&function]
    }

    /// The symbol of each called function.
    pub fn symbols(&self) -> FxHashMap<FuncId, String> {
        let symbol = |function: &FunctionValue| function.get_name().to_string_lossy().into_owned();
        self.functions
            .iter()
            .map(|(&id, function)| (id, symbol(function)))
            .collect()
    }

    /// Whether a function has a last result that says if it panicked.
    fn unwinds(&self, function: FuncId) -> bool {
        self.lowering.panics == PanicStrategy::ReturnFlag && self.summary.needs(function).may_panic
    }

    fn declare(&self, id: FuncId, suffix: &str) -> FunctionValue<'c> {
        let (b, source) = (self.b, &self.summary.kernel.module.functions[id]);
        let params = source.params.iter().map(|&param| source.values[param]);
        let hidden = self
            .implicit_params(id)
            .iter()
            .map(|implicit_param| implicit_param.ty());
        let params: Vec<_> = params.chain(hidden).map(|ty| b.ty(ty)).collect();
        let flag = self.unwinds(id).then_some(&Type::Bool);
        let results = source.results.iter().chain(flag);
        let results: Vec<_> = results.map(|&ty| b.ty(ty)).collect();
        let mut name = identifier(&source.name);
        name.truncate(80);
        let name = format!("{name}_f{}{suffix}", id.into_raw());
        let function = b.function(&name, &params, &results);
        b.attribute(function, AttributeLoc::Function, "noinline", 0);
        function
    }

    fn define(
        &self,
        id: FuncId,
        machine: &mut dyn Machine<'c>,
        mut lines: Option<&mut LineTable<'a, 'c>>,
    ) {
        let (b, module) = (self.b, &self.summary.kernel.module);
        let source = &module.functions[id];
        let mut args = b.define(self.functions[&id]);
        if let Some(lines) = &mut lines {
            lines.enter(self.functions[&id], &module.locations[source.location]);
        }
        let hidden = args.split_off(source.params.len());
        let mut implicit = ImplicitArgs(
            self.implicit_params(id)
                .iter()
                .copied()
                .zip(hidden)
                .collect(),
        );
        machine.enter(b, id, self.summary.needs(id), &mut implicit);
        let exits = self.lower(id, machine, lines, &args, &implicit);
        if let Some(mut results) = exits.returned.land(b) {
            results.extend(self.unwinds(id).then(|| b.bool(false)));
            b.ret(&results);
        }
        if exits.panicked.land(b).is_some() {
            let results = source.results.iter().map(|&ty| b.undef(b.ty(ty)));
            b.ret(&results.chain([b.bool(true)]).collect::<Vec<_>>());
        }
    }

    /// Calls a function, and gives its results and maybe whether it panicked.
    pub fn call(
        &self,
        callee: FuncId,
        mut args: Vec<Val<'c>>,
        implicit_param: impl Fn(ImplicitParam) -> Val<'c>,
    ) -> (Vec<Val<'c>>, Option<Val<'c>>) {
        args.extend(
            self.implicit_params(callee)
                .iter()
                .map(|&name| implicit_param(name)),
        );
        let mut results = self.b.call(self.functions[&callee], &args);
        let panicked = results.pop_if(|_| self.unwinds(callee));
        (results, panicked)
    }

    /// Emits a load, store, copy or atomic operation.
    pub fn access(&self, op: &Op, args: &[Val<'c>], result: Option<Type>) -> Option<Val<'c>> {
        super::memory::access(self.b, self.lowering.atomic_scope, op, args, result)
    }
}

/// Tells LLVM what a kernel's pointer parameter promises.
pub fn restrict<'c>(b: &Builder<'c>, function: FunctionValue<'c>, at: usize, param: KernelParam) {
    let promise = |name, value| b.attribute(function, AttributeLoc::Param(at as u32), name, value);
    let (sharing, align) = match param {
        KernelParam::Scalar(_) => return,
        KernelParam::Bytes { align, .. } => (Sharing::ReadOnly, align),
        KernelParam::Buffer { sharing, align } => (sharing, align),
    };
    promise("align", align);
    if sharing != Sharing::Shared {
        promise("noalias", 0);
    }
    if sharing == Sharing::ReadOnly {
        promise("readonly", 0);
    }
}

/// A name that every assembler takes.
pub fn identifier(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        match c {
            _ if c.is_ascii_alphanumeric() => text.push(c),
            _ if c.is_ascii() => text.push('_'),
            _ => text.push_str(&format!("_u{:x}_", u32::from(c))),
        }
    }
    if text.len() < 2 && !text.starts_with(char::is_alphabetic)
        || text.starts_with(char::is_numeric)
    {
        text.insert(0, 'k');
    }
    text
}
