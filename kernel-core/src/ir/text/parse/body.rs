//! Reads the body of a function.

use rustc_hash::FxHashMap;

use super::tokens::Parsed;
use super::{Header, Parser};
use crate::ir::text::{names::Named, simd};
use crate::ir::*;

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, header: &Header<'a>) -> Parsed<()> {
        let function = self.module.functions[header.id].clone();
        let params = function.params.iter().map(|&value| value.into());
        let mut body = Body {
            names: header.params.iter().copied().zip(params).collect(),
            labels: FxHashMap::default(),
            id: header.id,
            function,
            parser: self,
        };
        body.function.body = body.region()?;
        let function = body.function;
        self.module.functions[header.id] = function;
        Ok(())
    }
}

struct Body<'a, 'p> {
    parser: &'p mut Parser<'a>,
    id: FuncId,
    function: Function,
    /// Values and slots.
    names: FxHashMap<&'a str, Operand>,
    labels: FxHashMap<&'a str, Label>,
}

impl<'a> Body<'a, '_> {
    fn region(&mut self) -> Parsed<Region> {
        self.parser.tokens.expect("{")?;
        let mut region = Region::new();
        while !self.parser.tokens.eat("}") {
            let tokens = &mut self.parser.tokens;
            if tokens.eat("slot") {
                let name = tokens.next();
                let slot = StackSlot {
                    size: tokens.field("size")?,
                    align: tokens.field("align")?,
                    variable: None,
                };
                self.names
                    .insert(name, Operand::StackSlot(self.function.slots.alloc(slot)));
            } else {
                region.push(self.inst()?);
            }
        }
        Ok(region)
    }

    fn inst(&mut self) -> Parsed<Inst> {
        let location = self.parser.location(self.parser.tokens.line(), 1);
        let tokens = &mut self.parser.tokens;
        let mut declared = Vec::new();
        if tokens.peek().starts_with('%') {
            while tokens.more("=") {
                let name = tokens.take("a value", |word| word.starts_with('%').then_some(word))?;
                let ty = tokens
                    .eat(":")
                    .then(|| tokens.named::<Type>())
                    .transpose()?;
                declared.push((name, ty));
            }
        }
        let mut op = self.op(declared.first().and_then(|&(_, ty)| ty))?;
        if let Op::Load { align: 0, .. } = op {
            return self
                .parser
                .tokens
                .error("a load needs a result type".to_owned());
        }
        if let Op::Store {
            value,
            align: align @ 0,
            ..
        } = &mut op
        {
            *align = self.function.type_of(*value).size();
        }
        let mut results = Vec::new();
        for (position, (name, ty)) in declared.into_iter().enumerate() {
            let Some(ty) = ty.or_else(|| self.result_type(&op, position)) else {
                return self.parser.tokens.error(format!("`{name}` needs a type"));
            };
            results.push(self.define(name, ty));
        }
        let site = self.parser.module.sites.alloc(Site {
            location,
            function: self.id,
            inlined_at: None,
        });
        Ok(Inst { op, results, site })
    }

    fn define(&mut self, name: &'a str, ty: Type) -> Value {
        let value = self.function.values.alloc(ty);
        self.names.insert(name, value.into());
        value
    }

    fn result_type(&self, op: &Op, position: usize) -> Option<Type> {
        match op {
            Op::Call { callee, .. } => self.parser.module.functions[*callee]
                .results
                .get(position)
                .copied(),
            op => self.function.implied_result(op),
        }
    }

    fn op(&mut self, result: Option<Type>) -> Parsed<Op> {
        let word = self.parser.tokens.next();
        let (head, tail) = word.split_once('.').unwrap_or((word, ""));
        let precision = if tail.is_empty() {
            Some(Precision::Exact)
        } else {
            Precision::named(tail)
        };
        let overflow = tail
            .split_once('.')
            .and_then(|(op, sign)| OverflowOp::named(op).zip(Sign::named(sign)));
        Ok(if let Some(op) = UnaryOp::named(word) {
            Op::Unary(op, self.operand(result)?)
        } else if let Some(op) = BinaryOp::named(word) {
            let [a, b] = self.alike(result)?;
            Op::Binary(op, a, b)
        } else if let Some((op, precision)) = FloatOp::named(head).zip(precision) {
            let [a, b] = self.alike(result)?;
            Op::Float(op, precision, a, b)
        } else if let Some(comparison) = Comparison::named(word) {
            let [a, b] = self.alike(None)?;
            Op::Compare(comparison, a, b)
        } else if let Some(cast) = Cast::named(word) {
            Op::Cast(cast, self.operand(None)?)
        } else if let Some(query) = Query::named(word) {
            Op::Query(query)
        } else if let ("overflows", Some((op, sign))) = (head, overflow) {
            let [a, b] = self.alike(None)?;
            Op::Overflows(op, sign, a, b)
        } else if let ("atomic", Some(op)) = (head, AtomicOp::named(tail)) {
            Op::Atomic {
                op,
                address: self.operand(None)?,
                value: self.operand(result)?,
            }
        } else if let ("simd", Some(op)) = (head, simd::named(tail)) {
            let args = op.operand_types().into_iter().map(|ty| self.operand(ty));
            Op::Simd(op, args.collect::<Parsed<_>>()?)
        } else if let ("barrier", Some(scope)) = (head, Scope::named(tail)) {
            Op::Barrier(scope)
        } else if let ("known_whole", Some(scope)) = (head, Scope::named(tail)) {
            Op::KnownWhole(scope)
        } else if let ("assume_uniform", Some(scope)) = (head, Scope::named(tail)) {
            Op::AssumeUniform(scope, self.operand(Some(Type::I32))?)
        } else if let ("shuffle", Some(kind)) = (head, ShuffleKind::named(tail)) {
            let [value, lane] = self.alike(Some(Type::I32))?;
            Op::Shuffle { kind, value, lane }
        } else {
            self.keyword_op(word, result)?
        })
    }

    fn keyword_op(&mut self, word: &str, result: Option<Type>) -> Parsed<Op> {
        Ok(match word {
            "mul_add" => {
                let [a, b, c] = self.alike(result)?;
                Op::MulAdd(a, b, c)
            }
            "select" => {
                let condition = self.operand(None)?;
                let [a, b] = self.alike(result)?;
                Op::Select(condition, a, b)
            }
            "offset" | "offset.wrapping" => Op::Offset {
                base: self.operand(None)?,
                index: self.operand(None)?,
                stride: if self.parser.tokens.eat(",") {
                    self.parser.tokens.number()?
                } else {
                    1
                },
                in_bounds: word == "offset",
            },
            "load" => Op::Load {
                address: self.operand(None)?,
                access: self.access(),
                align: self.align(result.map_or(0, Type::size))?,
            },
            "store" => Op::Store {
                address: self.operand(None)?,
                value: self.operand(None)?,
                access: self.access(),
                align: self.align(0)?,
            },
            "copy" => Op::Copy {
                to: self.operand(None)?,
                from: self.operand(None)?,
                size: self.operand(None)?,
                align: self.align(1)?,
            },
            "compare_exchange" => {
                let address = self.operand(None)?;
                let [expected, new] = self.alike(result)?;
                Op::CompareExchange {
                    address,
                    expected,
                    new,
                }
            }
            "fence" => Op::Fence,
            "gpu" => Op::Gpu {
                op: super::gpu::parse(&mut self.parser.tokens)?,
                args: self.args(&[])?,
            },
            "ballot" => Op::Ballot(self.operand(None)?),
            _ => self.control_op(word)?,
        })
    }

    fn control_op(&mut self, word: &str) -> Parsed<Op> {
        let Parser {
            tokens,
            functions,
            messages,
            problems,
            module,
            ..
        } = &mut *self.parser;
        Ok(match word {
            "call" => {
                let callee = *tokens.take("a function", |name| functions.get(name))?;
                let function = &module.functions[callee];
                let types: Vec<_> = function
                    .params
                    .iter()
                    .map(|&p| function.values[p])
                    .collect();
                Op::Call {
                    callee,
                    args: self.args(&types)?,
                }
            }
            "block" => Op::Block {
                label: self.new_label(),
                body: self.region()?,
            },
            "loop" => self.loop_op()?,
            "if" => Op::If {
                condition: self.operand(None)?,
                then: self.region()?,
                otherwise: if self.parser.tokens.eat("else") {
                    self.region()?
                } else {
                    Region::new()
                },
            },
            "break" | "continue" => {
                let label = *tokens.take("a label", |name| self.labels.get(name))?;
                let args = self.args(&[])?;
                if word == "break" {
                    Op::Break { label, args }
                } else {
                    Op::Continue { label, args }
                }
            }
            "return" => Op::Return(self.args(&self.function.results.clone())?),
            "panic" => {
                let message = *tokens.take("a message", |name| messages.get(name))?;
                let line = tokens.line();
                let args = self.args(&[])?;
                let location = if self.parser.tokens.eat("at") {
                    self.operand(None)?
                } else {
                    Operand::Location(self.parser.location(line, 1))
                };
                Op::Panic {
                    message,
                    location,
                    args,
                }
            }
            "unreachable" => Op::Unreachable,
            "unsupported" => Op::Unsupported(*tokens.take("a problem", |name| problems.get(name))?),
            _ => {
                tokens.position -= 1;
                return tokens.error(format!("expected an operation, found `{word}`"));
            }
        })
    }

    fn loop_op(&mut self) -> Parsed<Op> {
        let label = self.new_label();
        let mut declared = Vec::new();
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.more(")") {
                let tokens = &mut self.parser.tokens;
                let name = tokens.next();
                let ty = tokens
                    .eat(":")
                    .then(|| tokens.named::<Type>())
                    .transpose()?;
                tokens.expect("=")?;
                declared.push((name, self.operand(ty)?));
            }
        }
        let define = |&(name, init)| self.define(name, self.function.type_of(init));
        let params = declared.iter().map(define).collect();
        let init = declared.iter().map(|&(_, init)| init).collect();
        Ok(Op::Loop {
            label,
            params,
            init,
            body: self.region()?,
        })
    }

    fn new_label(&mut self) -> Label {
        let label = self.function.new_label();
        self.labels.insert(self.parser.tokens.next(), label);
        label
    }

    fn access(&mut self) -> Access {
        self.parser.tokens.named().unwrap_or(Access::Plain)
    }

    fn align(&mut self, natural: u64) -> Parsed<u64> {
        let tokens = &mut self.parser.tokens;
        if tokens.eat("align") {
            tokens.number()
        } else {
            Ok(natural)
        }
    }

    fn args(&mut self, types: &[Type]) -> Parsed<Vec<Operand>> {
        let mut args = Vec::new();
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.more(")") {
                args.push(self.operand(types.get(args.len()).copied())?);
            }
        }
        Ok(args)
    }

    /// Operands of one type, which any of them may give.
    fn alike<const N: usize>(&mut self, mut ty: Option<Type>) -> Parsed<[Operand; N]> {
        let start = self.parser.tokens.position;
        for _ in 0..N {
            self.parser.tokens.eat(",");
            if self.parser.tokens.peek().parse::<f64>().is_ok() {
                self.parser.tokens.next();
            } else {
                let operand = self.operand(None)?;
                ty = Some(self.function.type_of(operand));
            }
        }
        self.parser.tokens.position = start;
        let mut operands = [Operand::bool(false); N];
        for operand in &mut operands {
            *operand = self.operand(ty)?;
        }
        Ok(operands)
    }

    fn operand(&mut self, ty: Option<Type>) -> Parsed<Operand> {
        self.parser.tokens.eat(",");
        let word = self.parser.tokens.peek();
        let place = match word
            .strip_prefix('#')
            .and_then(|place| place.split_once('.'))
        {
            Some((line, column)) => line.parse().ok().zip(column.parse().ok()),
            None => (word == "here").then(|| (self.parser.tokens.line(), 1)),
        };
        let operand = match place {
            Some((line, column)) => Some(Operand::Location(self.parser.location(line, column))),
            None => (self.names.get(word).copied())
                .or_else(|| self.parser.globals.get(word).map(|&id| Operand::Global(id)))
                .or_else(|| literal(word, ty)),
        };
        self.parser.tokens.take("an operand", |_| operand)
    }
}

fn literal(word: &str, expected: Option<Type>) -> Option<Operand> {
    if let Ok(value) = word.parse() {
        return Some(Operand::bool(value));
    }
    if let Some(ty) = word.strip_prefix("undef.") {
        return Type::named(ty).map(Operand::Undef);
    }
    let suffixed = |&(name, ty): &(&str, Type)| {
        let digits = word.strip_suffix(name)?;
        // In `0x1f32` the tail is digits.
        let ambiguous = ty.is_float() && word.starts_with("0x") && !digits.ends_with('_');
        (!ambiguous).then(|| (digits.trim_end_matches('_'), ty))
    };
    let default = if word.contains('.') {
        Type::F32
    } else {
        Type::I64
    };
    let (digits, ty) =
        (Type::NAMES.iter().find_map(suffixed)).unwrap_or((word, expected.unwrap_or(default)));
    let bits = match (digits.strip_prefix("0x"), ty) {
        (Some(hex), _) => u128::from_str_radix(hex, 16).ok()?,
        (None, Type::F32) => digits.parse::<f32>().ok()?.to_bits().into(),
        (None, Type::F64) => digits.parse::<f64>().ok()?.to_bits().into(),
        (None, _) => {
            (digits.parse::<u128>().ok()).or(digits.parse::<i128>().ok().map(|n| n as u128))?
        }
    };
    Some(Operand::constant(ty, bits))
}
