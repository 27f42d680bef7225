//! Writes the IR as text. Everything is numbered in order of appearance, so equal code reads equal.

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::names::Named;
use crate::ir::*;

/// Deeper regions are not indented further, which keeps the text linear in the code's size.
const MAX_INDENT: usize = 40;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Kernel {
    /// Writes all that the entry reaches.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let functions = self.module.reachable_functions(self.entry);
        let mut printer = Printer::new(&self.module, &functions);
        let params = list(&self.params, |param| match *param {
            KernelParam::Scalar(ty) => format!("scalar {ty}"),
            KernelParam::Bytes { size, align } => format!("bytes {size} align {align}"),
            KernelParam::Buffer { sharing, align } => {
                format!("buffer {} align {align}", sharing.name())
            }
        });
        writeln!(f, "kernel {}({params})", printer.functions[&self.entry])?;
        for &function in &functions {
            printer.out.push('\n');
            printer.function(function)?;
        }
        printer.items(f, &functions)?;
        f.write_str(&printer.out)
    }
}

pub(super) fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n"))
}

/// Gives out numbers in order of first use.
struct Numbering<T> {
    numbers: FxHashMap<T, usize>,
    order: Vec<T>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Numbering {
            numbers: FxHashMap::default(),
            order: Vec::new(),
        }
    }

    fn of(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() - 1
        })
    }
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    functions: FxHashMap<FuncId, String>,
    globals: Numbering<GlobalId>,
    messages: Numbering<MessageId>,
    problems: Numbering<ProblemId>,
    values: Numbering<Value>,
    slots: Numbering<StackSlotId>,
    labels: Numbering<Label>,
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, functions: &[FuncId]) -> Printer<'a> {
        let mut repeats = FxHashMap::default();
        let mut name = |id: FuncId| {
            let name = &module.functions[id].name;
            let earlier = repeats
                .entry(name)
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let name = if *earlier == 0 {
                name.clone()
            } else {
                format!("{name}.{earlier}")
            };
            let plain = name
                .chars()
                .all(|c| c.is_alphanumeric() || "_.".contains(c));
            format!("@{}", if plain { name } else { quote(&name) })
        };
        Printer {
            module,
            out: String::new(),
            functions: functions.iter().map(|&id| (id, name(id))).collect(),
            globals: Numbering::new(),
            messages: Numbering::new(),
            problems: Numbering::new(),
            values: Numbering::new(),
            slots: Numbering::new(),
            labels: Numbering::new(),
        }
    }

    fn items(&mut self, f: &mut fmt::Formatter<'_>, functions: &[FuncId]) -> fmt::Result {
        for global in self.module.reachable_globals(functions) {
            write!(f, "global @g{} = ", self.globals.of(global))?;
            match &self.module.globals[global] {
                Global::Shared { size } => write!(f, "shared {size}")?,
                Global::DynamicShared => write!(f, "dynamic_shared")?,
                Global::Symbol => write!(f, "symbol")?,
                Global::Constant(Data {
                    bytes,
                    align,
                    pointers,
                }) => {
                    write!(f, "constant align {align} [")?;
                    for (at, byte) in bytes.iter().enumerate() {
                        write!(f, "{}{byte:02x}", if at == 0 { "" } else { " " })?;
                    }
                    write!(f, "]")?;
                    if !pointers.is_empty() {
                        let pointer = |&(at, to)| format!("{at}: @g{}", self.globals.of(to));
                        write!(f, " [{}]", list(pointers, pointer))?;
                    }
                }
            }
            writeln!(f)?;
        }
        for (number, &id) in self.messages.order.iter().enumerate() {
            let Message { template, args } = &self.module.messages[id];
            let args = list(args, |arg| match arg {
                MessageArg::Bool => "bool".to_owned(),
                MessageArg::Char => "char".to_owned(),
                MessageArg::Str => "str".to_owned(),
                MessageArg::Signed(ty) => format!("s {ty}"),
                MessageArg::Unsigned(ty) => format!("u {ty}"),
                MessageArg::Float(ty) => format!("float {ty}"),
            });
            writeln!(f, "message !m{number} = {} ({args})", quote(template))?;
        }
        for (number, &id) in self.problems.order.iter().enumerate() {
            let Problem {
                message,
                help,
                blame,
            } = &self.module.problems[id];
            write!(
                f,
                "problem ?p{number} = {} {}",
                blame.name(),
                quote(message)
            )?;
            help.iter()
                .try_for_each(|help| write!(f, " {}", quote(help)))?;
            writeln!(f)?;
        }
        Ok(())
    }

    fn function(&mut self, id: FuncId) -> fmt::Result {
        let function = &self.module.functions[id];
        self.values = Numbering::new();
        self.slots = Numbering::new();
        self.labels = Numbering::new();
        let params = self.definitions(function, &function.params);
        write!(self.out, "fn {}({params})", self.functions[&id])?;
        if !function.results.is_empty() {
            write!(
                self.out,
                " -> ({})",
                list(&function.results, Type::to_string)
            )?;
        }
        if function.inline != InlineHint::None {
            write!(self.out, " inline {}", function.inline.name())?;
        }
        if function.is_dispatcher {
            self.out.push_str(" dispatcher");
        }
        if self.module.locations[function.location].in_library {
            self.out.push_str(" library");
        }
        self.out.push_str(" {\n");
        let mut slots = BTreeSet::new();
        walk(&function.body, &mut |inst| {
            inst.op.for_each_operand(|operand| {
                if let Operand::StackSlot(slot) = *operand {
                    slots.insert((self.slots.of(slot), slot));
                }
            });
        });
        for (number, slot) in slots {
            let StackSlot { size, align, .. } = function.slots[slot];
            writeln!(self.out, "  slot ${number} size {size} align {align}")?;
        }
        self.region(function, &function.body, 0)?;
        writeln!(self.out)
    }

    fn definitions(&mut self, function: &Function, values: &[Value]) -> String {
        list(values, |&value| {
            format!("%{}: {}", self.values.of(value), function.values[value])
        })
    }

    /// Writes the instructions and the closing brace.
    fn region(&mut self, function: &Function, region: &Region, depth: usize) -> fmt::Result {
        for inst in region {
            self.indent(depth + 1);
            if !inst.results.is_empty() {
                let results = self.definitions(function, &inst.results);
                write!(self.out, "{results} = ")?;
            }
            let head = self.head(function, inst);
            self.out.push_str(&head);
            match &inst.op {
                Op::Block { body, .. } | Op::Loop { body, .. } | Op::If { then: body, .. } => {
                    self.out.push_str(" {\n");
                    self.region(function, body, depth + 1)?;
                }
                _ => {}
            }
            if let Op::If { otherwise, .. } = &inst.op
                && !otherwise.is_empty()
            {
                self.out.push_str(" else {\n");
                self.region(function, otherwise, depth + 1)?;
            }
            self.out.push('\n');
        }
        self.indent(depth);
        write!(self.out, "}}")
    }

    fn indent(&mut self, depth: usize) {
        self.out.push_str(&"  ".repeat(depth.min(MAX_INDENT)));
    }

    /// An operation without its regions.
    fn head(&mut self, function: &Function, inst: &Inst) -> String {
        let mut texts = Vec::new();
        inst.op
            .for_each_operand(|&operand| texts.push(self.operand(operand)));
        let operands = texts.join(", ");
        let args = |texts: &[String]| match texts {
            [] => String::new(),
            _ => format!("({})", texts.join(", ")),
        };
        match &inst.op {
            Op::Unary(op, _) => format!("{} {operands}", op.name()),
            Op::Binary(op, ..) => format!("{} {operands}", op.name()),
            Op::Overflows(op, sign, ..) => {
                format!("overflows.{}.{} {operands}", op.name(), sign.name())
            }
            Op::Float(op, Precision::Exact, ..) => format!("{} {operands}", op.name()),
            Op::Float(op, precision, ..) => {
                format!("{}.{} {operands}", op.name(), precision.name())
            }
            Op::MulAdd(..) => format!("mul_add {operands}"),
            Op::Compare(op, ..) => format!("{} {operands}", op.name()),
            Op::Cast(op, _) => format!("{} {operands}", op.name()),
            Op::Select(..) => format!("select {operands}"),
            Op::Offset {
                stride,
                in_bounds: true,
                ..
            } => format!("offset {operands}, {stride}"),
            Op::Offset { stride, .. } => format!("offset.wrapping {operands}, {stride}"),
            Op::Load { align, access, .. } => {
                let natural = inst
                    .results
                    .first()
                    .map_or(0, |&value| function.values[value].size());
                format!("load {operands}{}", manner(*access, *align, natural))
            }
            Op::Store {
                value,
                align,
                access,
                ..
            } => {
                let natural = function.type_of(*value).size();
                format!("store {operands}{}", manner(*access, *align, natural))
            }
            Op::Copy { align, .. } => format!("copy {operands} align {align}"),
            Op::Atomic { op, .. } => format!("atomic.{} {operands}", op.name()),
            Op::CompareExchange { .. } => format!("compare_exchange {operands}"),
            Op::Fence => "fence".to_owned(),
            Op::Query(query) => query.name().to_owned(),
            Op::AssumeUniform(scope, _) => format!("assume_uniform.{} {operands}", scope.name()),
            Op::KnownWhole(scope) => format!("known_whole.{}", scope.name()),
            Op::Barrier(scope) => format!("barrier.{}", scope.name()),
            Op::Shuffle { kind, .. } => format!("shuffle.{} {operands}", kind.name()),
            Op::Gpu { op, .. } => format!("gpu {op}({operands})"),
            Op::Simd(op, _) => format!("simd.{} {operands}", super::simd::name(*op)),
            Op::Ballot(_) => format!("ballot {operands}"),
            Op::Call { callee, .. } => format!("call {}({operands})", self.functions[callee]),
            Op::Block { label, .. } => format!("block '{}", self.labels.of(*label)),
            Op::Loop { label, params, .. } => {
                let param =
                    |(&param, init)| format!("{} = {init}", self.definitions(function, &[param]));
                let params: Vec<_> = params.iter().zip(&texts).map(param).collect();
                format!("loop '{}{}", self.labels.of(*label), args(&params))
            }
            Op::If { .. } => format!("if {operands}"),
            Op::Break { label, .. } => format!("break '{}{}", self.labels.of(*label), args(&texts)),
            Op::Continue { label, .. } => {
                format!("continue '{}{}", self.labels.of(*label), args(&texts))
            }
            Op::Return(_) => format!("return{}", args(&texts)),
            Op::Panic { message, .. } => {
                let message = self.messages.of(*message);
                format!("panic !m{message}{} at {}", args(&texts[1..]), texts[0])
            }
            Op::Unreachable => "unreachable".to_owned(),
            Op::Unsupported(problem) => format!("unsupported ?p{}", self.problems.of(*problem)),
        }
    }

    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => format!("%{}", self.values.of(value)),
            Operand::Const(ty, bits) => constant(ty, bits),
            Operand::Undef(ty) => format!("undef.{ty}"),
            Operand::StackSlot(slot) => format!("${}", self.slots.of(slot)),
            Operand::Global(global) => format!("@g{}", self.globals.of(global)),
            Operand::Location(location) => {
                let Location { line, column, .. } = self.module.locations[location];
                format!("#{line}.{column}")
            }
        }
    }
}

fn manner(access: Access, align: u64, natural: u64) -> String {
    let mut text = String::new();
    if access != Access::Plain {
        text += &format!(" {}", access.name());
    }
    if align != natural {
        text += &format!(" align {align}");
    }
    text
}

fn constant(ty: Type, bits: u128) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F32 if single.is_finite() => format!("{single:?}f32"),
        Type::F64 if double.is_finite() => format!("{double:?}f64"),
        Type::F32 | Type::F64 => format!("{bits:#x}_{ty}"),
        _ => format!("{}{ty}", ty.sign_extend(bits)),
    }
}
