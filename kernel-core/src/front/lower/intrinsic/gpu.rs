//! The intrinsics that only a GPU has, chiefly the one that `ptx!` expands to.
//!
//! `ptx!` plays the part of `asm!`. Its template is rewritten here to name IR operands by number.

use std::sync::Arc;

use crate::front::error::DeferredError;
use crate::front::lower::{Builder, Lowered, Value, scalar_types, sign_of};
use crate::front::syntax::ptx::{self, Placeholder, Read};
use crate::front::types::{Args, Ty};
use crate::ir::{Global, GpuOp, InlinePtx, Op, Operand, OperandRole, Sign, Space, Type};

/// The parts of a use of `ptx!`.
struct Invocation {
    template: String,
    /// A comma-terminated list, in which each entry is `in reg`, `out`, `const` or the like,
    /// optionally after `name=`.
    operands: String,
    options: String,
    /// The scalars of each operand that is read, and their types.
    inputs: Vec<Vec<(Operand, Type)>>,
    outputs: Vec<Vec<Type>>,
    /// The decimal text of each constant operand, or `None` if it is not an integer.
    constants: Vec<Option<String>>,
}

impl Builder<'_, '_> {
    pub fn gpu_intrinsic(
        &mut self,
        name: &str,
        args: Args,
        values: &[Value],
    ) -> Lowered<Option<Value>> {
        let op = match name {
            "is_whole_warp" => GpuOp::WholeWarp,
            "in_global_memory" => GpuOp::InSpace(Space::Global),
            "in_shared_memory" => GpuOp::InSpace(Space::Shared),
            "inline_ptx" => return self.inline_ptx(args, values).map(Some),
            _ => return Ok(None),
        };
        let args = values.iter().map(Value::scalar).collect();
        Ok(Some(self.compute(Op::Gpu { op, args }, Type::Bool).into()))
    }

    /// Lowers a use of `ptx!`. `types` are the tuples of its constants, inputs and outputs.
    fn inline_ptx(&mut self, types: Args, values: &[Value]) -> Lowered<Value> {
        let mut invocation = Invocation {
            template: self.literal_text(&values[0]),
            operands: self.literal_text(&values[1]),
            options: self.literal_text(&values[2]),
            constants: (types[0].args().iter().enumerate())
                .map(|(at, &ty)| digits(ty, *values[3].operands().get(at)?))
                .collect(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        let inputs = self.materialize(values[4].clone(), types[1])?;
        for (at, &ty) in types[1].args().iter().enumerate() {
            let (types, place) = (self.register_types(ty)?, self.field(&inputs, 0, at)?);
            let scalars = self.load(&place).operands().to_vec();
            invocation
                .inputs
                .push(scalars.into_iter().zip(types).collect());
        }
        for &ty in types[2].args() {
            invocation.outputs.push(self.register_types(ty)?);
        }
        let assembled = invocation.assemble();
        let (ptx, args) = assembled.map_err(|why| self.fail_each_time(misuse(why)))?;
        let op = GpuOp::Inline(Arc::new(ptx));
        let mut results = self
            .emit(Op::Gpu { op, args }, &invocation.outputs.concat())
            .into_iter();
        let output =
            |types: &Vec<Type>| Value::Scalars(results.by_ref().take(types.len()).collect());
        let fields = invocation.outputs.iter().map(output).enumerate().collect();
        self.construct(types[2], 0, fields)
    }

    fn literal_text(&self, value: &Value) -> String {
        match value.scalar() {
            Operand::Global(id) if let Global::Constant(data) = &self.module.module.globals[id] => {
                String::from_utf8_lossy(&data.bytes).into_owned()
            }
            _ => String::new(),
        }
    }

    fn register_types(&mut self, ty: Ty) -> Lowered<Vec<Type>> {
        let types = scalar_types(&*self.layout(ty)?);
        if types.is_empty() || types.iter().any(|ty| matches!(ty, Type::I8 | Type::I128)) {
            return Err(self.fail(misuse(format!(
                "cannot keep `{}` in 1 to 32 registers",
                self.program.show(ty)
            ))));
        }
        Ok(types)
    }
}

fn misuse(complaint: String) -> DeferredError {
    DeferredError::device(
        format!("this `ptx!` {complaint}"),
        "the documentation of `kernel_rt::ptx!` gives its form",
    )
}

fn digits(ty: Ty, operand: Operand) -> Option<String> {
    match operand {
        Operand::Const(repr, bits) if ty.is_integer() => Some(match sign_of(ty) {
            Sign::Signed => repr.sign_extend(bits).to_string(),
            Sign::Unsigned => bits.to_string(),
        }),
        _ => None,
    }
}

/// How a template names these registers: one alone, and several as a vector.
fn registers(first: usize, count: usize) -> String {
    let names: Vec<_> = (first..first + count)
        .map(|n| format!("${{{n}}}"))
        .collect();
    match count {
        1 => names.concat(),
        _ => format!("{{{}}}", names.join(", ")),
    }
}

impl Invocation {
    fn assemble(&self) -> Read<(InlinePtx, Vec<Operand>)> {
        let mut ptx = ptx::options(&self.options)?;
        let results: usize = self.outputs.iter().map(Vec::len).sum();
        let (mut inputs, mut outputs) = (self.inputs.iter(), self.outputs.iter());
        let (mut constants, mut next_result) = (self.constants.iter(), 0);
        let (mut placeholders, mut args) = (Vec::<Placeholder>::new(), Vec::new());
        for operand in self.operands.split_terminator(',') {
            let (name, kind) = match operand.split_once('=') {
                Some((name, kind)) => (Some(name.trim_start_matches("r#")), kind),
                None => (None, operand),
            };
            if let Some(name) = name.filter(|_| placeholders.iter().any(|one| one.name == name)) {
                return Err(format!("has two operands named `{name}`"));
            }
            let mut read = |role: &dyn Fn(usize) -> OperandRole| {
                let scalars = inputs.next().ok_or("lacks an input")?;
                let text = registers(results + args.len(), scalars.len());
                for (at, &(scalar, ty)) in scalars.iter().enumerate() {
                    if matches!(role(at), OperandRole::Address(_)) && ty != Type::Ptr {
                        return Err("takes only a pointer as `in(shared)` or `in(global)`");
                    }
                    ptx.roles.push(role(at));
                    args.push(scalar);
                }
                Ok(text)
            };
            let text = match kind {
                "in reg" => read(&|_| OperandRole::Register)?,
                "in shared" => read(&|_| OperandRole::Address(Space::Shared))?,
                "in global" => read(&|_| OperandRole::Address(Space::Global))?,
                "const" => (constants.next().cloned().flatten())
                    .ok_or("takes only integers as constants, and at most 32")?,
                "out" | "inout" => {
                    let (first, count) = (next_result, outputs.next().map_or(0, Vec::len));
                    if kind == "inout" {
                        read(&|at| OperandRole::Tied(first + at))?;
                    }
                    next_result += count;
                    registers(first, count)
                }
                _ => return Err("takes `in(reg)`, `in(shared)` and `in(global)`".to_owned()),
            };
            placeholders.push(Placeholder { name, text });
        }
        ptx.text = ptx::fill(&self.template, &placeholders)?;
        Ok((ptx, args))
    }
}
