//! The module as a whole: gives variables and functions their addresses, then decodes the bodies.

use super::function::decode_function;
use super::operands::literal_bits;
use super::scope::Symbol;
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::program::{
    Instruction, Lines, Op, Origin, Program, SharedVariable, Source, WARP_SIZE, address,
};
use crate::syntax::{self, Initial, Space, Variable};
use std::collections::HashMap;

pub struct Linked {
    pub program: Program,
    /// The name, address and size of each variable in global or constant memory.
    pub variables: Vec<(String, u64, u64)>,
}

pub struct Linker<'a, 'm> {
    /// The `sm_` number of `.target`.
    pub target: u32,
    pub program: Program,
    pub symbols: HashMap<&'a str, Symbol>,
    memory: &'m mut Memory,
    variables: Vec<(String, u64, u64)>,
    constants: HashMap<u64, u32>,
}

/// Allocates the module's variables in `memory`, unless it fails.
pub fn link(module: &syntax::Module, memory: &mut Memory) -> Result<Linked> {
    let mut linker = Linker {
        target: module.target,
        program: Program {
            lines: Lines::new(module.files.clone()),
            ..Program::default()
        },
        symbols: HashMap::new(),
        memory,
        variables: Vec::new(),
        constants: HashMap::new(),
    };
    let outcome = linker.module(module);
    let Linker {
        program, variables, ..
    } = linker;
    if outcome.is_err() {
        variables
            .iter()
            .for_each(|&(_, address, _)| memory.release(address));
    }
    outcome.map(|()| Linked { program, variables })
}

impl<'a> Linker<'a, '_> {
    fn module(&mut self, module: &'a syntax::Module<'a>) -> Result<()> {
        self.constant(0);
        self.program.code.push(Instruction {
            op: Op::Trap,
            predicate: None,
            counted: false,
        });
        self.program.origins.push(Origin::default());
        let name = "dynamic shared memory".into();
        self.program.shared.push(SharedVariable {
            name,
            size: 0,
            align: 16,
        });

        let defined = || {
            module
                .functions
                .iter()
                .filter(|function| function.body.is_some())
        };
        for (number, function) in defined().enumerate() {
            self.define(function.line, function.name, Symbol::Function(number))?;
        }
        // A variable may be declared `.extern` ahead of its definition.
        let placed = || {
            module
                .variables
                .iter()
                .filter(|v| !v.is_extern || v.space == Space::Shared)
        };
        for variable in placed() {
            let symbol = self.place(variable)?;
            self.define(variable.line, variable.name, symbol)?;
        }
        for variable in placed() {
            self.initialise(variable, self.symbols[variable.name])?;
        }
        for function in defined() {
            let decoded = decode_function(self, function)?;
            self.program.functions.push(decoded);
        }
        Ok(())
    }

    fn define(&mut self, line: u32, name: &'a str, symbol: Symbol) -> Result<()> {
        match self.symbols.insert(name, symbol) {
            Some(_) => Err(Error::ptx(line, format!("`{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    pub fn constant(&mut self, value: u64) -> Source {
        let rows = &mut self.program.constants;
        Source::Constant(*self.constants.entry(value).or_insert_with(|| {
            rows.push([value; WARP_SIZE]);
            rows.len() as u32 - 1
        }))
    }

    /// Finds room for a global, constant or shared variable.
    pub fn place(&mut self, variable: &Variable) -> Result<Symbol> {
        let &Variable {
            line,
            name,
            space,
            size,
            align,
            ..
        } = variable;
        let address = if space != Space::Shared {
            let address = self.memory.allocate_variable(name, space, size)?;
            self.variables.push((name.into(), address, size));
            address
        } else if variable.is_extern {
            address::shared_variable(address::DYNAMIC_SHARED)
        } else {
            let shared = &mut self.program.shared;
            if shared.len() == address::MAX_SHARED_VARIABLES {
                return Err(Error::ptx(line, "the module has too many shared variables"));
            }
            if size > crate::limits::SHARED_BYTES.into() {
                return Err(Error::ptx(line, format!("`{name}` is larger than 48 KiB")));
            }
            shared.push(SharedVariable {
                name: format!("shared variable `{name}`"),
                size,
                align,
            });
            address::shared_variable(shared.len() - 1)
        };
        Ok(Symbol::Variable { space, address })
    }

    pub fn initialise(&mut self, variable: &Variable, symbol: Symbol) -> Result<()> {
        let Symbol::Variable { address, .. } = symbol else {
            return Ok(());
        };
        let size = variable.ty.bytes() as usize;
        let mut bytes = Vec::with_capacity(variable.initial.len() * size);
        for initial in &variable.initial {
            let value = match *initial {
                Initial::Literal(literal) => literal_bits(literal, variable.ty),
                Initial::Address {
                    name,
                    generic,
                    offset,
                    mask,
                } => self
                    .address_of(name, generic)
                    .map(|address| (address.wrapping_add(offset) & mask) >> mask.trailing_zeros()),
            };
            let value = value.map_err(|message| Error::ptx(variable.line, message))?;
            bytes.extend(&value.to_le_bytes()[..size]);
        }
        if !bytes.is_empty() {
            self.memory
                .bytes_mut(address, bytes.len() as u64)?
                .copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn address_of(&self, name: &str, generic: bool) -> std::result::Result<u64, String> {
        match self.symbols.get(name) {
            Some(&Symbol::Variable { space, address }) if generic => {
                Ok(address::window(space) + address)
            }
            Some(&Symbol::Variable { address, .. }) => Ok(address),
            Some(&Symbol::Function(number)) => Ok(address::FUNCTIONS + number as u64),
            _ => Err(format!("`{name}` is not defined")),
        }
    }
}
