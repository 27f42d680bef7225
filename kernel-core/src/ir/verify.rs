//! Checks the invariants of the IR:
//!
//! - A value is defined once, and used only later in its region or in regions nested there.
//! - A label is defined once. A `Break` names an enclosing `Block` and passes its result types; a
//!   `Continue` names an enclosing `Loop` and passes its parameter types.
//! - Nothing follows a terminator. Control never runs off the end of a function, of a `Loop`, or of
//!   a `Block` that has results.
//! - Operands and results have the types that their operation states. Calls, returns and panics
//!   match their function or message. Constants have no bits above their width.
//! - Alignments are powers of two, and a global's pointers lie inside it, in order.
//! - The entry has the kernel's parameters, returns nothing and is never called.

use std::fmt;

use super::*;

/// A broken invariant, which is a bug in the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

/// Checks all that a kernel's entry reaches.
pub fn verify(kernel: &Kernel) -> Result<(), VerifyError> {
    let module = &kernel.module;
    let fail = |message: &str| Err(VerifyError(message.to_owned()));
    let entry = &module.functions[kernel.entry];
    let expected = kernel.params.iter().map(|param| match *param {
        KernelParam::Scalar(ty) => ty,
        KernelParam::Bytes { .. } | KernelParam::Buffer { .. } => Type::Ptr,
    });
    if !expected.eq(entry.params.iter().map(|&param| entry.values[param]))
        || !entry.results.is_empty()
    {
        return fail("the entry's signature is not the kernel's");
    }
    let functions = module.reachable_functions(kernel.entry);
    for &function in &functions {
        verify_function(module, function)?;
        if module.functions[function].callees().contains(&kernel.entry) {
            return fail("the entry is called");
        }
    }
    for global in module.reachable_globals(&functions) {
        if let Global::Constant(data) = &module.globals[global] {
            let mut end = 0;
            let ordered = data
                .pointers
                .iter()
                .all(|&(at, _)| std::mem::replace(&mut end, at + 8) <= at);
            if !ordered || end > data.bytes.len() as u64 || !data.align.is_power_of_two() {
                return fail("a constant has a bad alignment or misplaced pointers");
            }
        }
    }
    Ok(())
}

/// Checks one function.
fn verify_function(module: &Module, id: FuncId) -> Result<(), VerifyError> {
    let function = &module.functions[id];
    let mut verifier = Verifier {
        module,
        function,
        values: vec![Life::Unborn; function.values.len()],
        labels: vec![Target::Unborn; function.label_count as usize],
        current: None,
    };
    let checked = verifier.scope(&function.params, &function.body);
    let checked = checked.and_then(|ends| require(!ends, "control reaches the end"));
    checked.map_err(|cause| {
        let place = verifier.current.map_or(String::new(), |inst| {
            let Location { file, line, .. } = &module.locations[module.sites[inst.site].location];
            let op: String = format!("{:?}", inst.op).chars().take(200).collect();
            format!(" at {file}:{line}, {op}")
        });
        VerifyError(format!("{cause}, in `{}`{place}", function.name))
    })
}

impl Function {
    /// The type of an operation's one result, where the operation and its operands decide it.
    pub fn implied_result(&self, op: &Op) -> Option<Type> {
        Some(match *op {
            Op::Unary(_, a)
            | Op::Binary(_, a, _)
            | Op::Float(_, _, a, _)
            | Op::MulAdd(a, ..)
            | Op::Select(_, a, _)
            | Op::Atomic { value: a, .. }
            | Op::CompareExchange { new: a, .. } => self.type_of(a),
            Op::Overflows(..) | Op::Compare(..) | Op::KnownWhole(_) => Type::Bool,
            Op::Shuffle { .. } | Op::Ballot(_) | Op::AssumeUniform(..) => Type::I32,
            Op::Gpu { ref op, .. } => op.result_type()?,
            Op::Query(query) => query.ty(),
            Op::Offset { .. } => Type::Ptr,
            Op::Simd(op, ref args) => op.result_type(args, |arg| self.type_of(arg))?,
            _ => return None,
        })
    }
}

type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unborn,
    InScope,
    Ended,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Unborn,
    Block { results: &'a [Value], left: bool },
    Loop { params: &'a [Value] },
    Ended,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    values: Vec<Life>,
    labels: Vec<Target<'a>>,
    current: Option<&'a Inst>,
}

impl<'a> Verifier<'a> {
    /// Checks a region that starts with `params` defined, and says whether control reaches its end.
    fn scope(&mut self, params: &[Value], region: &'a Region) -> Checked<bool> {
        self.define(params)?;
        let mut ends = true;
        for (position, inst) in region.iter().enumerate() {
            self.current = Some(inst);
            let last = position + 1 == region.len();
            require(
                last || !inst.op.is_terminator(),
                "code follows a terminator",
            )?;
            self.operands(&inst.op)?;
            ends &= self.control(inst)?;
            self.current = Some(inst);
            self.define(&inst.results)?;
            require(
                self.is_well_typed(inst),
                "the types do not fit the operation",
            )?;
        }
        for &value in params
            .iter()
            .chain(region.iter().flat_map(|inst| &inst.results))
        {
            self.values[index(value)] = Life::Ended;
        }
        Ok(ends)
    }

    fn define(&mut self, values: &[Value]) -> Checked {
        for &value in values {
            let life = self
                .values
                .get_mut(index(value))
                .ok_or("a value has no type")?;
            require(*life == Life::Unborn, "a value is defined twice")?;
            *life = Life::InScope;
        }
        Ok(())
    }

    fn operands(&self, op: &Op) -> Checked {
        let mut checked = Ok(());
        op.for_each_operand(|operand| {
            checked = checked.and(match *operand {
                Operand::Value(value) => require(
                    self.values.get(index(value)) == Some(&Life::InScope),
                    "a value is out of scope",
                ),
                Operand::Const(ty, bits) => {
                    require(ty.truncate(bits) == bits, "a constant is too wide")
                }
                Operand::StackSlot(slot) => require(
                    index(slot) < self.function.slots.len()
                        && self.function.slots[slot].align.is_power_of_two(),
                    "a slot is missing or badly aligned",
                ),
                Operand::Global(id) => {
                    require(index(id) < self.module.globals.len(), "a global is missing")
                }
                Operand::Undef(_) | Operand::Location(_) => Ok(()),
            });
        });
        checked
    }

    fn target(&mut self, label: Label) -> Checked<&mut Target<'a>> {
        self.labels
            .get_mut(label.0 as usize)
            .ok_or("a label was never given out")
    }

    fn open(&mut self, label: Label, target: Target<'a>) -> Checked {
        let old = std::mem::replace(self.target(label)?, target);
        require(matches!(old, Target::Unborn), "a label is defined twice")
    }

    /// Checks regions and jumps, and says whether control goes on after the instruction.
    fn control(&mut self, inst: &'a Inst) -> Checked<bool> {
        match &inst.op {
            Op::If {
                then, otherwise, ..
            } => return Ok(self.scope(&[], then)? | self.scope(&[], otherwise)?),
            Op::Block { label, body } => {
                self.open(
                    *label,
                    Target::Block {
                        results: &inst.results,
                        left: false,
                    },
                )?;
                let ends = self.scope(&[], body)?;
                require(
                    !ends || inst.results.is_empty(),
                    "a block ends without its results",
                )?;
                let target = std::mem::replace(self.target(*label)?, Target::Ended);
                return Ok(ends || matches!(target, Target::Block { left: true, .. }));
            }
            Op::Loop {
                label,
                params,
                body,
                ..
            } => {
                self.open(*label, Target::Loop { params })?;
                require(
                    !self.scope(params, body)?,
                    "control reaches the end of a loop",
                )?;
                *self.target(*label)? = Target::Ended;
            }
            Op::Break { label, args } => {
                let Target::Block { results, left } = self.target(*label)? else {
                    return Err("a break names no enclosing block");
                };
                *left = true;
                let results = *results;
                require(self.fits(args, results), "a break passes the wrong types")?;
            }
            Op::Continue { label, args } => {
                let Target::Loop { params } = *self.target(*label)? else {
                    return Err("a continue names no enclosing loop");
                };
                require(self.fits(args, params), "a continue passes the wrong types")?;
            }
            _ => {}
        }
        Ok(!inst.op.is_terminator())
    }

    fn fits(&self, args: &[Operand], values: &[Value]) -> bool {
        self.have_types(
            args,
            values.iter().map(|&value| self.function.values[value]),
        )
    }

    fn have_types(&self, args: &[Operand], types: impl Iterator<Item = Type>) -> bool {
        args.iter().map(|&arg| self.function.type_of(arg)).eq(types)
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        let results: Vec<Type> = inst
            .results
            .iter()
            .map(|&value| self.function.values[value])
            .collect();
        let results_fit = match &inst.op {
            Op::Load { .. } | Op::Cast(..) | Op::Simd(SimdOp::Load { .. }, _) => results.len() == 1,
            Op::Call { callee, .. } => results == self.module.functions[*callee].results,
            Op::Block { .. } | Op::Unsupported(_) => true,
            op if op.inline_ptx().is_some() => true,
            op => results == self.function.implied_result(op).as_slice(),
        };
        results_fit && self.operands_fit(&inst.op, &results)
    }

    fn operands_fit(&self, op: &Op, results: &[Type]) -> bool {
        use Type::{Bool, I32, I64, I128, Ptr};
        let mut types = Vec::new();
        op.for_each_operand(|&operand| types.push(self.function.type_of(operand)));
        let alike =
            |test: fn(Type) -> bool| test(types[0]) && types.iter().all(|&ty| ty == types[0]);
        match op {
            Op::Unary(
                UnaryOp::CountOnes
                | UnaryOp::LeadingZeros
                | UnaryOp::TrailingZeros
                | UnaryOp::SwapBytes
                | UnaryOp::ReverseBits,
                _,
            ) => alike(Type::is_integer),
            Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => {
                alike(|ty| ty.is_integer() || ty == Bool)
            }
            Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), ..) => {
                alike(|ty| ty.is_integer() && ty != I128)
            }
            Op::Binary(..) | Op::Overflows(..) => alike(Type::is_integer),
            Op::Compare(
                Comparison::Equal
                | Comparison::NotEqual
                | Comparison::Less(_)
                | Comparison::LessEqual(_),
                ..,
            ) => alike(|ty| !ty.is_float()),
            Op::Unary(UnaryOp::Estimate(of), _) if *of != Estimate::Rsqrt => types[0] == Type::F32,
            Op::Unary(..) | Op::Float(..) | Op::MulAdd(..) | Op::Compare(..) => {
                alike(Type::is_float)
            }
            Op::Cast(cast, _) => cast_fits(*cast, types[0], results[0]),
            Op::Select(..) => types[0] == Bool && types[1] == types[2],
            Op::Offset { .. } => types == [Ptr, I64],
            Op::Load { align, .. } | Op::Store { align, .. } => {
                types[0] == Ptr && align.is_power_of_two()
            }
            Op::Copy { align, .. } => types == [Ptr, Ptr, I64] && align.is_power_of_two(),
            Op::Atomic { op, .. } => {
                let takes_floats = matches!(op, AtomicOp::Add | AtomicOp::Swap);
                types[0] == Ptr && (is_atomic(types[1]) || takes_floats && types[1].is_float())
            }
            Op::CompareExchange { .. } => is_atomic(types[1]) && types == [Ptr, types[1], types[1]],
            Op::AssumeUniform(..) => types == [I32],
            Op::Shuffle { .. } => types == [I32, I32],
            Op::Gpu { op, .. } => op.takes(&types, results),
            Op::Simd(op, _) => op.takes(&types),
            Op::Ballot(_) | Op::If { .. } => types == [Bool],
            Op::Call { callee, args } => {
                let callee = &self.module.functions[*callee];
                self.have_types(
                    args,
                    callee.params.iter().map(|&param| callee.values[param]),
                )
            }
            Op::Loop { params, init, .. } => self.fits(init, params),
            Op::Return(_) => types == self.function.results,
            Op::Panic { message, args, .. } => {
                let expected =
                    self.module.messages[*message]
                        .args
                        .iter()
                        .flat_map(|&arg| match arg {
                            MessageArg::Bool => vec![Bool],
                            MessageArg::Char => vec![I32],
                            MessageArg::Signed(ty)
                            | MessageArg::Unsigned(ty)
                            | MessageArg::Float(ty) => vec![ty],
                            MessageArg::Str => vec![Ptr, I64],
                        });
                types[0] == I32 && self.have_types(args, expected)
            }
            Op::Fence
            | Op::Query(_)
            | Op::Barrier(_)
            | Op::KnownWhole(_)
            | Op::Block { .. }
            | Op::Break { .. }
            | Op::Continue { .. }
            | Op::Unreachable
            | Op::Unsupported(_) => true,
        }
    }
}

fn is_atomic(ty: Type) -> bool {
    ty.is_integer() && ty != Type::I128
}

fn cast_fits(cast: Cast, from: Type, to: Type) -> bool {
    let widens = |narrow: Type, wide: Type| {
        (narrow.is_integer() || narrow == Type::Bool)
            && wide.is_integer()
            && narrow.bits() < wide.bits()
    };
    let converts =
        |int: Type, float: Type| int.is_integer() && int != Type::I128 && float.is_float();
    match cast {
        Cast::Truncate => widens(to, from),
        Cast::Extend(_) => widens(from, to),
        Cast::IntToFloat(_) => converts(from, to),
        Cast::FloatToInt(_) => converts(to, from),
        Cast::FloatResize => from.is_float() && to.is_float() && from != to,
        Cast::Bits => from.bits() == to.bits() && from.is_integer() != to.is_integer(),
    }
}
