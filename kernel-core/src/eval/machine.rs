//! Runs bytecode.
//!
//! Calls use an explicit stack of frames, so deep recursion hits a limit and cannot overflow the
//! compiler's own stack.

use std::rc::Rc;

use la_arena::RawIdx;

use super::bytecode::{Bytecode, BytecodeCache, Register, Step};
use super::memory::Memory;
use super::{EvalError, MAX_DEPTH, MAX_MEMORY, Trap, scalar};
use crate::ir::*;

/// The contents of a register.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub bits: u128,
    /// One bit for each byte, which is set if that byte is part of an address.
    pub provenance: u16,
}

impl Word {
    pub fn number(bits: u128) -> Word {
        Word {
            bits,
            provenance: 0,
        }
    }

    pub fn address(address: u64) -> Word {
        Word {
            bits: address.into(),
            provenance: 0xff,
        }
    }

    /// The bits of a constant or location; zero for anything else.
    pub fn of(operand: Operand) -> Word {
        Word::number(match operand {
            Operand::Const(_, bits) => bits,
            Operand::Location(location) => location.into_raw().into_u32().into(),
            _ => 0,
        })
    }
}

struct Frame {
    bytecode: Rc<Bytecode>,
    /// One past the step that runs or last ran.
    next: usize,
    /// Where its registers start.
    base: usize,
}

pub(super) struct Machine<'a> {
    module: &'a Module,
    cache: &'a mut BytecodeCache,
    query: &'a dyn Fn(Query) -> Option<u64>,
    registers: Vec<Word>,
    frames: Vec<Frame>,
    pub memory: Memory,
    pub steps_left: u64,
    /// Whether an address was read as a number. Addresses are made up, so that number is too.
    pub saw_address: bool,
}

impl<'a> Machine<'a> {
    pub fn new(
        module: &'a Module,
        cache: &'a mut BytecodeCache,
        steps: u64,
        query: &'a dyn Fn(Query) -> Option<u64>,
    ) -> Machine<'a> {
        Machine {
            module,
            cache,
            query,
            registers: Vec::new(),
            frames: Vec::new(),
            memory: Memory::default(),
            steps_left: steps,
            saw_address: false,
        }
    }

    /// The word for an operand that means the same in every function.
    pub fn constant(&mut self, operand: Operand) -> Result<Word, Trap> {
        match operand {
            Operand::Global(global) => self.memory.global(self.module, global).map(Word::address),
            Operand::Value(_) | Operand::StackSlot(_) => Err(Trap::NeedsLaunch),
            _ => Ok(Word::of(operand)),
        }
    }

    pub fn call(&mut self, function: FuncId, args: &[Word]) -> Result<Vec<Word>, EvalError> {
        self.registers = args.to_vec();
        let args: Vec<Register> = (0..args.len()).collect();
        self.enter(function, 0, &args)?;
        loop {
            let frame = self.frames.last().expect("a call is open");
            let (bytecode, base, mut next) = (frame.bytecode.clone(), frame.base, frame.next);
            let outcome = self.run(&bytecode.steps, base, &mut next);
            self.frames.last_mut().expect("a call is open").next = next;
            let outcome = outcome.and_then(|step| match step {
                Step::Call { callee, args, .. } => self.enter(*callee, base, args).map(|()| None),
                Step::Return(results) => Ok(self.leave(base, results)),
                Step::Panic(message, _, args) => {
                    Err(Trap::Panic(self.format(*message, base, args)))
                }
                Step::Unsupported(id) => {
                    let message = self.module.problems[*id].message.clone();
                    Err(Trap::Unsupported(*id, message))
                }
                Step::Unreachable => Err(Trap::Undefined("reaches unreachable code")),
                _ => Err(Trap::NeedsLaunch),
            });
            match outcome {
                Ok(None) => {}
                Ok(Some(results)) => return Ok(results),
                Err(trap) => {
                    let location = self.location();
                    return Err(EvalError { trap, location });
                }
            }
        }
    }

    fn enter(&mut self, function: FuncId, caller: usize, args: &[Register]) -> Result<(), Trap> {
        if self.frames.len() == MAX_DEPTH {
            return Err(Trap::DepthLimit);
        }
        let bytecode = self.cache.get(self.module, function);
        let base = self.registers.len();
        if (base * size_of::<Word>()) as u64 > MAX_MEMORY {
            return Err(Trap::MemoryLimit);
        }
        if self.memory.wants_collection() {
            self.memory.collect(&self.registers);
        }
        self.registers.extend_from_slice(&bytecode.registers);
        let registers: &mut [Word] = &mut self.registers;
        for (position, &param) in bytecode.params.iter().enumerate() {
            registers[base + param] = registers[caller + args[position]];
        }
        for &(register, StackSlot { size, align, .. }) in &bytecode.slots {
            registers[base + register] = Word::address(self.memory.allocate(size, align)?);
        }
        self.frames.push(Frame {
            bytecode,
            next: 0,
            base,
        });
        Ok(())
    }

    /// Ends the innermost call, and gives its results if it was the outermost.
    fn leave(&mut self, base: usize, values: &[Register]) -> Option<Vec<Word>> {
        self.frames.pop();
        let registers: &mut [Word] = &mut self.registers;
        let Some(caller) = self.frames.last() else {
            return Some(values.iter().map(|value| registers[base + value]).collect());
        };
        if let Step::Call { results, .. } = &caller.bytecode.steps[caller.next - 1] {
            for (position, &result) in results.iter().enumerate() {
                registers[caller.base + result] = registers[base + values[position]];
            }
        }
        self.registers.truncate(base);
        None
    }

    /// Runs steps until one calls, returns or traps, and returns that step.
    fn run<'p>(
        &mut self,
        steps: &'p [Step],
        base: usize,
        next: &mut usize,
    ) -> Result<&'p Step, Trap> {
        let r = &mut self.registers[base..];
        let memory = &mut self.memory;
        loop {
            let step = &steps[*next];
            *next += 1;
            if self.steps_left == 0 {
                return Err(Trap::StepLimit);
            }
            self.steps_left -= 1;
            // Each register has one definition, so that of an arithmetic result never has
            // provenance to clear.
            match *step {
                Step::Move(to, from) => r[to] = r[from],
                Step::Jump(target) => *next = target,
                Step::JumpUnless(condition, target) if r[condition].bits == 0 => *next = target,
                Step::JumpUnless(..) => {}
                Step::Unary(to, op, ty, a) => r[to].bits = scalar::unary(op, ty, r[a].bits),
                Step::Binary(to, op, ty, a, b) => {
                    let Some(bits) = scalar::binary(op, ty, r[a].bits, r[b].bits) else {
                        return Err(Trap::Undefined("divides by zero or overflows a division"));
                    };
                    r[to].bits = bits;
                }
                Step::Overflows(to, op, sign, ty, a, b) => {
                    r[to].bits = scalar::overflows(op, sign, ty, r[a].bits, r[b].bits) as u128
                }
                Step::Float(to, op, ty, a, b) => {
                    r[to].bits = scalar::float(op, ty, r[a].bits, r[b].bits)
                }
                Step::MulAdd(to, ty, a, b, c) => {
                    r[to].bits = scalar::mul_add(ty, r[a].bits, r[b].bits, r[c].bits)
                }
                Step::Compare(to, op, ty, a, b) => {
                    r[to].bits = scalar::compare(op, ty, r[a].bits, r[b].bits) as u128
                }
                Step::Cast(to, Cast::Bits, _, _, a) => {
                    r[to] = r[a];
                    self.saw_address |= r[a].provenance != 0;
                }
                Step::Cast(to, op, from, ty, a) => {
                    r[to].bits = scalar::cast(op, from, ty, r[a].bits)
                }
                Step::Select(to, condition, a, b) => {
                    r[to] = r[if r[condition].bits != 0 { a } else { b }]
                }
                Step::Offset(to, base, index, stride) => {
                    let distance = (r[index].bits as u64).wrapping_mul(stride);
                    r[to].bits = (r[base].bits as u64).wrapping_add(distance) as u128;
                    r[to].provenance = r[base].provenance;
                }
                Step::Global(to, global) => {
                    r[to] = Word::address(memory.global(self.module, global)?)
                }
                Step::Load(to, ty, address) => {
                    r[to] = memory.load(r[address].bits as u64, ty.size())?;
                    match ty {
                        Type::Ptr => {}
                        Type::Bool => r[to].bits &= 1,
                        _ => self.saw_address |= r[to].provenance != 0,
                    }
                }
                Step::Store(ty, address, value) => {
                    memory.store(r[address].bits as u64, ty.size(), r[value])?
                }
                Step::Copy(to, from, size) => {
                    let size = r[size].bits as u64;
                    memory.copy(r[to].bits as u64, r[from].bits as u64, size)?;
                    self.steps_left = self.steps_left.saturating_sub(size / 256);
                }
                Step::Atomic(to, op, ty, address, value) => {
                    r[to] = memory.load(r[address].bits as u64, ty.size())?;
                    let new = scalar::atomic(op, ty, r[to].bits, r[value].bits);
                    memory.store(r[address].bits as u64, ty.size(), Word::number(new))?;
                }
                Step::CompareExchange(to, ty, address, expected, new) => {
                    r[to] = memory.load(r[address].bits as u64, ty.size())?;
                    if r[to].bits == r[expected].bits {
                        memory.store(r[address].bits as u64, ty.size(), r[new])?;
                    }
                }
                Step::Query(to, Query::StackIsFull) => r[to].bits = 0,
                Step::Query(to, query) => {
                    r[to].bits = (self.query)(query).ok_or(Trap::NeedsLaunch)?.into()
                }
                Step::Call { .. }
                | Step::Return(_)
                | Step::Panic(..)
                | Step::Unreachable
                | Step::Unsupported(_)
                | Step::NeedsLaunch => return Ok(step),
            }
        }
    }

    /// Where the last step's panic says it is, or else the innermost call outside the library.
    fn location(&self) -> Option<LocationId> {
        let module = self.module;
        let frame = self.frames.last()?;
        let reported = match frame.bytecode.steps[frame.next - 1] {
            Step::Panic(_, location, _) => Some(self.registers[frame.base + location].bits as u32),
            _ => None,
        };
        let reported = reported.filter(|&index| (index as usize) < module.locations.len());
        let calls = self.frames.iter().rev();
        let calls = calls.map(|frame| module.sites[frame.bytecode.sites[frame.next - 1]].location);
        let reported = reported.map(|index| LocationId::from_raw(RawIdx::from_u32(index)));
        reported
            .into_iter()
            .chain(calls)
            .find(|&location| !module.locations[location].in_library)
    }

    fn format(&self, message: MessageId, base: usize, args: &[Register]) -> String {
        let message = &self.module.messages[message];
        let mut values = args.iter().map(|arg| self.registers[base + arg].bits);
        let mut next = || values.next().unwrap_or_default();
        let text = |arg: &MessageArg| match *arg {
            MessageArg::Bool => (next() != 0).to_string(),
            MessageArg::Char => char::from_u32(next() as u32)
                .unwrap_or_default()
                .to_string(),
            MessageArg::Signed(ty) => ty.sign_extend(next()).to_string(),
            MessageArg::Unsigned(_) => next().to_string(),
            MessageArg::Float(Type::F32) => f32::from_bits(next() as u32).to_string(),
            MessageArg::Float(_) => f64::from_bits(next() as u64).to_string(),
            MessageArg::Str => {
                let bytes = self.memory.bytes(next() as u64, next() as u64);
                String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
            }
        };
        let args = Vec::from_iter(message.args.iter().map(text));
        fill_template(&message.template, &args)
    }
}

/// Fills in the `{}` and `{0}` of a format string. Widths and precisions are ignored.
fn fill_template(template: &str, args: &[String]) -> String {
    let mut text = String::new();
    let mut unnumbered = 0..;
    let mut chars = template.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '{' && chars.next_if_eq(&'{').is_none() {
            let inside: String = chars.by_ref().take_while(|&c| c != '}').collect();
            let number = inside.split(':').next().and_then(|n| n.parse().ok());
            let position: Option<usize> = number.or_else(|| unnumbered.next());
            text.extend(position.and_then(|position| args.get(position)).cloned());
        } else {
            if c == '}' {
                chars.next_if_eq(&'}');
            }
            text.push(c);
        }
    }
    text
}
