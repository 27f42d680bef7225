//! The grammar of a function's body.

use super::cursor::Cursor;
use super::lexer::Token;
use super::{Instruction, Operand, Position, Space, Statement};
use crate::error::Result;

impl<'a> Cursor<'a> {
    /// The statements between a pair of braces.
    pub fn body(&mut self) -> Result<Vec<Statement<'a>>> {
        self.mark('{')?;
        let (mut body, mut depth) = (Vec::new(), 0usize);
        loop {
            match self.peek() {
                Token::Mark('{') => {
                    self.advance();
                    depth += 1;
                    body.push(Statement::Open);
                }
                Token::Mark('}') => {
                    self.advance();
                    if depth == 0 {
                        return Ok(body);
                    }
                    depth -= 1;
                    body.push(Statement::Close);
                }
                Token::Dotted("loc") => body.push(self.location()?),
                Token::Dotted("pragma") => self.skip_past(';')?,
                Token::Dotted(word) if Space::named(word).is_some() => {
                    body.extend(self.declaration(false)?.into_iter().map(Statement::Declare));
                }
                Token::Name(_) if self.peek_second() == Token::Mark(':') => {
                    body.extend(self.labelled()?);
                }
                Token::Name(_) | Token::Mark('@') => {
                    body.push(Statement::Instruction(self.instruction()?));
                }
                _ => return Err(self.expected("a statement")),
            }
        }
    }

    fn labelled(&mut self) -> Result<Option<Statement<'a>>> {
        let (line, name) = (self.line(), self.name()?);
        self.advance();
        Ok(match self.peek() {
            Token::Dotted("branchtargets") => {
                self.advance();
                Some(Statement::BranchTargets {
                    name,
                    labels: self.list(';', Self::name)?,
                })
            }
            // An indirect call is checked against the function that it reaches instead.
            Token::Dotted("callprototype" | "calltargets") => {
                self.skip_past(';')?;
                None
            }
            _ => Some(Statement::Label { line, name }),
        })
    }

    fn location(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let (at, mut inlined_at) = (self.position()?, None);
        while self.eat_mark(',') {
            if self.eat(Token::Name("inlined_at")) {
                inlined_at = Some(self.position()?);
            } else if self.eat(Token::Name("function_name")) {
                if self.eat_dotted().is_none() {
                    self.name()?;
                }
                self.displacement()?;
            } else {
                return Err(self.expected("`function_name` or `inlined_at`"));
            }
        }
        Ok(Statement::Location { at, inlined_at })
    }

    fn position(&mut self) -> Result<Position> {
        Ok(Position {
            file: self.count()?,
            line: self.count()?,
            column: self.count()?,
        })
    }

    fn instruction(&mut self) -> Result<Instruction<'a>> {
        let line = self.line();
        let predicate = if self.eat_mark('@') {
            let negated = self.eat_mark('!');
            Some(
                self.name()
                    .map(if negated { Operand::Not } else { Operand::Name })?,
            )
        } else {
            None
        };
        let opcode = self.name()?;
        let modifiers = std::iter::from_fn(|| self.eat_dotted()).collect();
        let operands = self.list(';', Self::operand)?;
        Ok(Instruction {
            line,
            predicate,
            opcode,
            modifiers,
            operands,
        })
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat_mark('{') {
            self.list('}', Self::scalar).map(Operand::Vector)
        } else if self.eat_mark('(') {
            self.list(')', Self::scalar).map(Operand::List)
        } else if self.eat_mark('[') {
            let address = match self.peek() {
                Token::Name(_) => Operand::Address(Some(self.name()?), self.displacement()?),
                _ => Operand::Address(None, self.integer()?),
            };
            self.mark(']')?;
            Ok(address)
        } else {
            self.scalar()
        }
    }

    fn scalar(&mut self) -> Result<Operand<'a>> {
        if self.eat_mark('!') {
            return self.name().map(Operand::Not);
        }
        let name = match self.peek() {
            Token::Name(_) => self.name()?,
            Token::Number(_) | Token::Mark('-') => return self.literal().map(Operand::Literal),
            _ => return Err(self.expected("an operand")),
        };
        Ok(if let Some(component) = self.eat_dotted() {
            Operand::Component(name, component)
        } else if self.eat_mark('|') {
            Operand::Pair(name, self.name()?)
        } else if let Token::Mark('+' | '-') = self.peek() {
            Operand::Displaced(name, self.displacement()?)
        } else {
            Operand::Name(name)
        })
    }
}
