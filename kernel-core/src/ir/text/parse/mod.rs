//! Reads IR text, which only tests do. This file reads the items of a kernel.

mod body;
mod gpu;
mod tokens;

use rustc_hash::FxHashMap;

use super::names::Named;
use crate::ir::*;
use tokens::{ParseError, Parsed, Tokens, unquote};

/// Reads a kernel from the text that its `Display` writes; `docs/internals/ir.md` shows the syntax.
///
/// Without a `kernel` line the first function is the entry, and its pointers are shared buffers.
pub fn parse(text: &str) -> Result<Kernel, ParseError> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        module: Module::default(),
        functions: FxHashMap::default(),
        globals: FxHashMap::default(),
        messages: FxHashMap::default(),
        problems: FxHashMap::default(),
        in_library: false,
    };
    parser.declare_globals();
    parser.kernel()
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    pub module: Module,
    pub functions: FxHashMap<&'a str, FuncId>,
    pub globals: FxHashMap<&'a str, GlobalId>,
    pub messages: FxHashMap<&'a str, MessageId>,
    pub problems: FxHashMap<&'a str, ProblemId>,
    pub in_library: bool,
}

/// A function whose body is read once every item is known.
struct Header<'a> {
    pub id: FuncId,
    pub params: Vec<&'a str>,
    in_library: bool,
    body_position: usize,
}

impl<'a> Parser<'a> {
    fn declare_globals(&mut self) {
        while !self.tokens.peek().is_empty() {
            if self.tokens.next() == "global" {
                let id = self.module.globals.alloc(Global::DynamicShared);
                self.globals.insert(self.tokens.next(), id);
            }
        }
        self.tokens.position = 0;
    }

    fn kernel(mut self) -> Parsed<Kernel> {
        let mut declared = None;
        let mut headers = Vec::new();
        while !self.tokens.peek().is_empty() {
            let is_item =
                |word: &&str| ["kernel", "global", "message", "problem", "fn"].contains(word);
            let keyword = self
                .tokens
                .take("an item", |word| Some(word).filter(is_item))?;
            let name = self.tokens.next();
            match keyword {
                "kernel" => declared = Some((name, self.kernel_params()?)),
                "global" => self.global(name)?,
                "message" => self.message(name)?,
                "problem" => self.problem(name)?,
                _ => headers.push(self.header(name)?),
            }
        }
        for header in &headers {
            self.tokens.position = header.body_position;
            self.in_library = header.in_library;
            self.body(header)?;
        }
        let entry = match &declared {
            Some((name, _)) => self.functions.get(name).copied(),
            None => headers.first().map(|header| header.id),
        };
        let Some(entry) = entry else {
            return self.tokens.error("there is no entry function".to_owned());
        };
        let params = match declared {
            Some((_, params)) => params,
            None => implied_params(&self.module.functions[entry]),
        };
        Ok(Kernel {
            module: self.module,
            entry,
            params,
        })
    }

    fn kernel_params(&mut self) -> Parsed<Vec<KernelParam>> {
        let tokens = &mut self.tokens;
        let mut params = Vec::new();
        tokens.expect("(")?;
        while tokens.more(")") {
            params.push(if tokens.eat("scalar") {
                KernelParam::Scalar(tokens.named()?)
            } else if tokens.eat("buffer") {
                KernelParam::Buffer {
                    sharing: tokens.named()?,
                    align: tokens.field("align")?,
                }
            } else {
                KernelParam::Bytes {
                    size: tokens.field("bytes")?,
                    align: tokens.field("align")?,
                }
            });
        }
        Ok(params)
    }

    fn global(&mut self, name: &str) -> Parsed<()> {
        let tokens = &mut self.tokens;
        tokens.expect("=")?;
        self.module.globals[self.globals[name]] = if tokens.eat("dynamic_shared") {
            Global::DynamicShared
        } else if tokens.eat("symbol") {
            Global::Symbol
        } else if tokens.eat("constant") {
            let align = tokens.field("align")?;
            let (mut bytes, mut pointers) = (Vec::new(), Vec::new());
            tokens.expect("[")?;
            while tokens.more("]") {
                bytes.push(tokens.take("a byte", |word| u8::from_str_radix(word, 16).ok())?);
            }
            if tokens.eat("[") {
                while tokens.more("]") {
                    let offset = tokens.number()?;
                    tokens.expect(":")?;
                    let target = tokens.take("a global", |word| self.globals.get(word))?;
                    pointers.push((offset, *target));
                }
            }
            Global::Constant(Data {
                bytes,
                align,
                pointers,
            })
        } else {
            Global::Shared {
                size: tokens.field("shared")?,
            }
        };
        Ok(())
    }

    fn message(&mut self, name: &'a str) -> Parsed<()> {
        let tokens = &mut self.tokens;
        tokens.expect("=")?;
        let template = tokens.string()?;
        let mut args = Vec::new();
        if tokens.eat("(") {
            while tokens.more(")") {
                args.push(match tokens.next() {
                    "bool" => MessageArg::Bool,
                    "char" => MessageArg::Char,
                    "str" => MessageArg::Str,
                    "s" => MessageArg::Signed(tokens.named()?),
                    "u" => MessageArg::Unsigned(tokens.named()?),
                    "float" => MessageArg::Float(tokens.named()?),
                    word => return tokens.error(format!("`{word}` is no argument type")),
                });
            }
        }
        let id = self.module.messages.alloc(Message { template, args });
        self.messages.insert(name, id);
        Ok(())
    }

    fn problem(&mut self, name: &'a str) -> Parsed<()> {
        self.tokens.expect("=")?;
        let problem = Problem {
            blame: self.tokens.named()?,
            message: self.tokens.string()?,
            help: self.tokens.string().ok(),
        };
        self.problems
            .insert(name, self.module.problems.alloc(problem));
        Ok(())
    }

    fn header(&mut self, name: &'a str) -> Parsed<Header<'a>> {
        let location = self.location(self.tokens.line(), 1);
        let bare = name.trim_start_matches('@');
        let mut function = Function::new(unquote(bare).unwrap_or(bare.to_owned()), location);
        let tokens = &mut self.tokens;
        let mut params = Vec::new();
        tokens.expect("(")?;
        while tokens.more(")") {
            params.push(tokens.next());
            tokens.expect(":")?;
            function.params.push(function.values.alloc(tokens.named()?));
        }
        if tokens.eat("->") {
            tokens.expect("(")?;
            while tokens.more(")") {
                function.results.push(tokens.take("a type", Type::named)?);
            }
        }
        if tokens.eat("inline") {
            function.inline = tokens.named()?;
        }
        function.is_dispatcher = tokens.eat("dispatcher");
        let in_library = tokens.eat("library");
        self.module.locations[location].in_library = in_library;
        let body_position = tokens.position;
        tokens.expect("{")?;
        let mut depth = 1;
        while depth > 0 {
            match tokens.next() {
                "{" => depth += 1,
                "}" => depth -= 1,
                "" => return tokens.error(format!("`{name}` has no closing brace")),
                _ => {}
            }
        }
        let id = self.module.functions.alloc(function);
        self.functions.insert(name, id);
        Ok(Header {
            id,
            params,
            in_library,
            body_position,
        })
    }

    pub fn location(&mut self, line: u32, column: u32) -> LocationId {
        self.module.locations.alloc(Location {
            file: "test.ir".into(),
            line,
            column,
            in_library: self.in_library,
        })
    }
}

fn implied_params(entry: &Function) -> Vec<KernelParam> {
    let param = |&value| match entry.values[value] {
        Type::Ptr => KernelParam::Buffer {
            sharing: Sharing::Shared,
            align: 1,
        },
        ty => KernelParam::Scalar(ty),
    };
    entry.params.iter().map(param).collect()
}
