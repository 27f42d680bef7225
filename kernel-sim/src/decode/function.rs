//! One function: its frame, its labels and its statements in order.

use super::instruction::Decoder;
use super::link::Linker;
use super::scope::{Scopes, Symbol};
use crate::error::{Error, Result};
use crate::program::{
    Entry, Function, Instruction, MAX_CODE, MAX_STACK_BYTES, Op, Origin, Pc, Place, Register,
    address,
};
use crate::syntax::{self, Space, Statement, Variable};
use std::collections::HashMap;

const MAX_NESTING: usize = 256;

pub struct FunctionDecoder<'a, 'l, 'm> {
    pub linker: &'l mut Linker<'a, 'm>,
    pub function: Function,
    pub scopes: Scopes<'a>,
    pub branch_targets: Vec<&'a [&'a str]>,
    /// Rows for values that live within one instruction.
    pub temporaries: Vec<Register>,
    pub carry: Register,
    /// Where the result goes when there is no destination.
    pub sink: Register,
    labels: Vec<Pc>,
    /// The end of the variables of each open block; closed blocks give their room back.
    frame_ends: Vec<u64>,
}

pub fn decode_function<'a>(
    linker: &mut Linker<'a, '_>,
    syntax: &'a syntax::Function<'a>,
) -> Result<Function> {
    let start = linker.program.code.len() as Pc;
    let mut scopes = Scopes::default();
    let decoder = FunctionDecoder {
        linker,
        function: Function {
            name: syntax.name.into(),
            start,
            frame_align: 16,
            ..Function::default()
        },
        carry: scopes.new_register(1),
        sink: scopes.new_register(64),
        scopes,
        branch_targets: Vec::new(),
        temporaries: Vec::new(),
        labels: Vec::new(),
        frame_ends: vec![0],
    };
    decoder.decode(syntax)
}

impl<'a> FunctionDecoder<'a, '_, '_> {
    fn decode(mut self, syntax: &'a syntax::Function<'a>) -> Result<Function> {
        self.scopes.open(HashMap::new());
        if syntax.is_entry {
            self.function.entry = Some(self.entry(syntax)?);
        } else {
            self.function.params = self.places(&syntax.params)?;
            self.function.results = self.places(&syntax.results)?;
        }
        let body = syntax.body.as_deref().unwrap_or_default();
        let mut blocks = self.labels_by_block(body)?.into_iter();
        self.scopes.open(blocks.next().unwrap_or_default());
        let mut origin = Origin {
            ptx_line: syntax.line,
            location: None,
        };
        for statement in body {
            match statement {
                Statement::Open if self.scopes.depth() > MAX_NESTING => {
                    let message = format!("blocks are nested more than {MAX_NESTING} deep");
                    return Err(Error::ptx(origin.ptx_line, message));
                }
                Statement::Open => {
                    self.scopes.open(blocks.next().unwrap_or_default());
                    self.frame_ends.extend(self.frame_ends.last().copied());
                }
                Statement::Close => {
                    self.scopes.close();
                    self.frame_ends.pop();
                }
                Statement::Declare(variable) => _ = self.declare(variable)?,
                Statement::Label { name, .. } => {
                    if let Some(Symbol::Label(label)) = self.scopes.find(name) {
                        self.labels[label as usize] = self.linker.program.code.len() as Pc;
                    }
                }
                Statement::BranchTargets { .. } => {}
                &Statement::Location { at, inlined_at } => {
                    origin.location = Some(self.linker.program.lines.add(at, inlined_at));
                }
                Statement::Instruction(instruction) => {
                    origin.ptx_line = instruction.line;
                    let decoded = Decoder::decode(&mut self, instruction)?;
                    self.append(decoded, origin)?;
                }
            }
        }
        self.append(
            vec![Instruction {
                op: Op::Return,
                predicate: None,
                counted: false,
            }],
            origin,
        )?;
        self.patch_branches();
        Ok(Function {
            register_bits: self.scopes.register_bits.clone(),
            ..self.function
        })
    }

    fn append(&mut self, instructions: Vec<Instruction>, origin: Origin) -> Result<()> {
        let program = &mut self.linker.program;
        program.code.extend(instructions);
        program.origins.resize(program.code.len(), origin);
        if program.code.len() > MAX_CODE {
            let message = format!("the module has more than {MAX_CODE} operations");
            return Err(Error::ptx(origin.ptx_line, message));
        }
        Ok(())
    }

    /// The labels of each block, in the order that the blocks open. A label can be used before its definition.
    fn labels_by_block(
        &mut self,
        body: &'a [Statement<'a>],
    ) -> Result<Vec<HashMap<&'a str, Symbol>>> {
        let (mut blocks, mut open) = (vec![HashMap::new()], vec![0]);
        for statement in body {
            let innermost = open[open.len() - 1];
            match statement {
                Statement::Open => {
                    open.push(blocks.len());
                    blocks.push(HashMap::new());
                }
                Statement::Close => _ = open.pop(),
                &Statement::Label { line, name } => {
                    let label = Symbol::Label(self.labels.len() as u32);
                    self.labels.push(0);
                    if blocks[innermost].insert(name, label).is_some() {
                        return Err(Error::ptx(line, format!("`{name}` is defined twice")));
                    }
                }
                Statement::BranchTargets { name, labels } => {
                    blocks[innermost]
                        .insert(*name, Symbol::BranchTargets(self.branch_targets.len()));
                    self.branch_targets.push(labels);
                }
                _ => {}
            }
        }
        Ok(blocks)
    }

    fn patch_branches(&mut self) {
        for instruction in &mut self.linker.program.code[self.function.start as usize..] {
            let targets = match &mut instruction.op {
                Op::Branch(target) => std::slice::from_mut(target),
                Op::BranchIndexed { targets, .. } => targets,
                _ => continue,
            };
            targets
                .iter_mut()
                .for_each(|target| *target = self.labels[*target as usize]);
        }
    }

    fn entry(&mut self, syntax: &'a syntax::Function<'a>) -> Result<Entry> {
        let (mut params, mut end) = (Vec::new(), 0u64);
        for param in &syntax.params {
            let offset = end.next_multiple_of(param.align);
            end = offset + param.size;
            if param.space != Space::Param || param.size == 0 {
                return Err(Error::ptx(
                    param.line,
                    "a kernel's parameter is a `.param` with a size",
                ));
            }
            if end > crate::limits::PARAM_BYTES.into() {
                return Err(Error::ptx(
                    param.line,
                    "the parameters take more than 4096 bytes",
                ));
            }
            params.push(offset as usize..end as usize);
            let address = address::KERNEL_PARAMS + offset;
            self.define(
                param,
                Symbol::Variable {
                    space: Space::Param,
                    address,
                },
            )?;
        }
        Ok(Entry {
            params,
            max_threads: syntax.max_threads,
            required_threads: syntax.required_threads,
        })
    }

    fn places(&mut self, variables: &'a [Variable<'a>]) -> Result<Vec<Place>> {
        let places = variables
            .iter()
            .map(|variable| match self.declare(variable)? {
                Some(Symbol::Register(register)) => Ok(Place::Register(register)),
                Some(Symbol::Frame { offset, size, .. }) => Ok(Place::Frame { offset, size }),
                _ => Err(Error::ptx(variable.line, "this cannot be a parameter")),
            });
        places.collect()
    }

    /// Returns `None` for a family of registers.
    fn declare(&mut self, variable: &'a Variable<'a>) -> Result<Option<Symbol>> {
        let &Variable {
            line,
            name,
            space,
            size,
            align,
            ty,
            ..
        } = variable;
        let symbol = match (space, variable.family) {
            (_, Some(count)) if self.scopes.define_family(name, count, ty.bits) => return Ok(None),
            (_, Some(_)) => return Err(Error::ptx(line, format!("`{name}` is defined twice"))),
            (Space::Register, _) => Symbol::Register(self.scopes.new_register(ty.bits)),
            (Space::Local | Space::Param, _) => {
                let offset = self.frame_ends.pop().unwrap_or(0).next_multiple_of(align);
                self.frame_ends.push(offset + size);
                self.function.frame_bytes = self.function.frame_bytes.max(offset + size);
                self.function.frame_align = self.function.frame_align.max(align);
                if offset + size > MAX_STACK_BYTES {
                    return Err(Error::ptx(
                        line,
                        "the function's frame is larger than 512 KiB",
                    ));
                }
                Symbol::Frame {
                    space,
                    offset,
                    size,
                }
            }
            (Space::Global | Space::Const | Space::Shared, _) => {
                let symbol = self.linker.place(variable)?;
                self.linker.initialise(variable, symbol)?;
                symbol
            }
        };
        self.define(variable, symbol)?;
        Ok(Some(symbol))
    }

    fn define(&mut self, variable: &'a Variable<'a>, symbol: Symbol) -> Result<()> {
        if self.scopes.define(variable.name, symbol) {
            return Ok(());
        }
        Err(Error::ptx(
            variable.line,
            format!("`{}` is defined twice", variable.name),
        ))
    }

    /// Looks a name up, and notes what the function depends on.
    pub fn find(&mut self, name: &'a str) -> Option<Symbol> {
        let symbol = self
            .scopes
            .find(name)
            .or_else(|| self.linker.symbols.get(name).copied())?;
        match symbol {
            Symbol::Function(number) => self.function.callees.push(number),
            Symbol::Variable {
                space: Space::Shared,
                address,
            } => {
                self.function.shared.push(address::split_shared(address).0);
            }
            _ => {}
        }
        Some(symbol)
    }
}
