//! The grammar of a module: its header, variables and function signatures.

use super::cursor::Cursor;
use super::lexer::{Token, unescape};
use super::{Function, Initial, Literal, Module, Space, Variable};
use crate::error::{Error, Result};
use crate::number::Type;

const MAX_VARIABLE_BYTES: u64 = 1 << 30;
const MAX_ALIGN: u32 = 4096;

pub fn parse(text: &str) -> Result<Module<'_>> {
    let mut cursor = Cursor::new(text)?;
    let mut module = Module {
        target: cursor.header()?,
        ..Module::default()
    };
    while cursor.peek() != Token::End {
        cursor.item(&mut module)?;
    }
    Ok(module)
}

impl<'a> Cursor<'a> {
    fn directive(&mut self, name: &str) -> Result<()> {
        let found = self.eat(Token::Dotted(name));
        if found {
            Ok(())
        } else {
            Err(self.expected(&format!("`.{name}`")))
        }
    }

    /// Returns the target's `sm_` number.
    fn header(&mut self) -> Result<u32> {
        self.directive("version")?;
        self.literal()?;
        self.directive("target")?;
        let line = self.line();
        let digits = self.name()?.strip_prefix("sm_");
        let target = digits.and_then(|digits| digits.trim_end_matches(['a', 'f']).parse().ok());
        let target = target.ok_or_else(|| Error::ptx(line, "expected a target such as `sm_75`"))?;
        while self.eat_mark(',') {
            self.name()?;
        }
        self.directive("address_size")?;
        if !self.eat(Token::Number("64")) {
            return Err(self.expected("64, the only address size that is simulated"));
        }
        Ok(target)
    }

    fn item(&mut self, module: &mut Module<'a>) -> Result<()> {
        let is_extern = self.eat(Token::Dotted("extern"));
        if let Token::Dotted("visible" | "weak" | "common") = self.peek() {
            self.advance();
        }
        match self.peek() {
            Token::Dotted("entry" | "func") => module.functions.push(self.function()?),
            Token::Dotted("global" | "const" | "shared") => {
                module.variables.extend(self.declaration(is_extern)?);
            }
            Token::Dotted("file") => {
                let (index, path) = self.file()?;
                module.files.insert(index, path);
            }
            Token::Dotted("section") => self.skip_past('}')?,
            Token::Dotted("pragma") => self.skip_past(';')?,
            _ => return Err(self.expected("a function or a variable")),
        }
        Ok(())
    }

    fn file(&mut self) -> Result<(u32, String)> {
        self.advance();
        let index = self.count()?;
        let mut path = std::path::PathBuf::new();
        while let Token::Text(part) = self.peek() {
            path.push(unescape(part));
            self.advance();
        }
        while self.eat_mark(',') {
            self.integer()?;
        }
        Ok((index, path.to_string_lossy().into_owned()))
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let line = self.line();
        let is_entry = self.eat_dotted() == Some("entry");
        let results = if is_entry {
            Vec::new()
        } else {
            self.parameters()?
        };
        let (name, params) = (self.name()?, self.parameters()?);
        let mut function = Function {
            line,
            name,
            is_entry,
            results,
            params,
            ..Function::default()
        };
        while let Some(directive) = self.eat_dotted() {
            match directive {
                "maxntid" => function.max_threads = Some(self.extents()?),
                "reqntid" => function.required_threads = Some(self.extents()?),
                "minnctapersm" | "maxnctapersm" | "maxnreg" => _ = self.count()?,
                "noreturn" => {}
                "pragma" => self.skip_past(';')?,
                _ => {
                    return Err(Error::ptx(
                        line,
                        format!("unknown directive `.{directive}`"),
                    ));
                }
            }
        }
        if !self.eat_mark(';') {
            function.body = Some(self.body()?);
        }
        Ok(function)
    }

    fn extents(&mut self) -> Result<[u32; 3]> {
        let mut extents = [self.count()?, 1, 1];
        for extent in &mut extents[1..] {
            if self.eat_mark(',') {
                *extent = self.count()?;
            }
        }
        Ok(extents)
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.eat_mark('(') {
            return Ok(Vec::new());
        }
        self.list(')', |cursor| {
            if !matches!(cursor.peek(), Token::Dotted("param" | "reg")) {
                return Err(cursor.expected("`.param`"));
            }
            let element = cursor.element()?;
            cursor.declarator(element, false)
        })
    }

    /// One or more variables, up to and including the semicolon.
    pub fn declaration(&mut self, is_extern: bool) -> Result<Vec<Variable<'a>>> {
        let element = self.element()?;
        self.list(';', |cursor| cursor.declarator(element, is_extern))
    }

    fn element(&mut self) -> Result<Element> {
        let line = self.line();
        let space = self.eat_dotted().and_then(Space::named);
        let space = space.ok_or_else(|| Error::ptx(line, "expected a state space"))?;
        let (mut ty, mut align, mut is_pointer) = (None, None, false);
        while let Some(word) = self.eat_dotted() {
            match word {
                "align" => {
                    let bytes = self.count()?;
                    if !bytes.is_power_of_two() || bytes > MAX_ALIGN && !is_pointer {
                        let message = format!("an alignment is a power of two up to {MAX_ALIGN}");
                        return Err(Error::ptx(line, message));
                    }
                    // After `.ptr` it describes what is pointed at.
                    if !is_pointer {
                        align = Some(u64::from(bytes));
                    }
                }
                "ptr" => is_pointer = true,
                _ if is_pointer && Space::named(word).is_some() => {}
                _ if ty.is_none() && Type::named(word).is_some() => ty = Type::named(word),
                _ => {
                    return Err(Error::ptx(
                        line,
                        format!("unknown type or attribute `.{word}`"),
                    ));
                }
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        if ty == Type::PREDICATE && space != Space::Register {
            return Err(Error::ptx(line, "only a register can be a predicate"));
        }
        Ok(Element {
            space,
            ty,
            align: align.unwrap_or(ty.bytes()),
        })
    }

    fn declarator(&mut self, element: Element, is_extern: bool) -> Result<Variable<'a>> {
        let Element { space, ty, align } = element;
        let (line, name) = (self.line(), self.name()?);
        let mut family = None;
        if space == Space::Register && self.eat_mark('<') {
            family = Some(self.integer()?);
            self.mark('>')?;
        }
        let (mut length, mut rank) = (1u64, 0);
        while space != Space::Register && self.eat_mark('[') {
            let is_unstated = self.peek() == Token::Mark(']');
            length = length.saturating_mul(if is_unstated { 0 } else { self.integer()? });
            rank += 1;
            self.mark(']')?;
        }
        let can_initialise = matches!(space, Space::Global | Space::Const);
        let initial = if can_initialise && self.eat_mark('=') {
            self.initialiser()?
        } else {
            Vec::new()
        };
        let given = initial.len() as u64;
        if length == 0 {
            length = given;
        }
        if given > length || rank > 1 && given != 0 && given != length {
            return Err(Error::ptx(
                line,
                format!("the initialiser does not fit `{name}`"),
            ));
        }
        let size = length.saturating_mul(ty.bytes());
        if size > MAX_VARIABLE_BYTES {
            return Err(Error::ptx(line, format!("`{name}` is larger than 1 GiB")));
        }
        Ok(Variable {
            line,
            name,
            space,
            is_extern,
            ty,
            align,
            size,
            family,
            initial,
        })
    }

    /// The elements in order, with the braces dropped.
    fn initialiser(&mut self) -> Result<Vec<Initial<'a>>> {
        let (mut elements, mut depth) = (Vec::new(), 0);
        loop {
            while self.eat_mark('{') {
                depth += 1;
            }
            elements.push(self.initial()?);
            while depth > 0 && self.eat_mark('}') {
                depth -= 1;
            }
            if depth == 0 {
                return Ok(elements);
            }
            self.mark(',')?;
        }
    }

    fn initial(&mut self) -> Result<Initial<'a>> {
        if let Token::Name(_) = self.peek() {
            return self.initial_address(u64::MAX);
        }
        match self.literal()? {
            Literal::Integer(mask) if mask != 0 && self.eat_mark('(') => {
                let address = self.initial_address(mask)?;
                self.mark(')')?;
                Ok(address)
            }
            literal => Ok(Initial::Literal(literal)),
        }
    }

    fn initial_address(&mut self, mask: u64) -> Result<Initial<'a>> {
        let mut name = self.name()?;
        let generic = name == "generic" && self.eat_mark('(');
        if generic {
            name = self.name()?;
            self.mark(')')?;
        }
        Ok(Initial::Address {
            name,
            generic,
            offset: self.displacement()?,
            mask,
        })
    }
}

/// What the variables of one declaration share.
#[derive(Clone, Copy)]
struct Element {
    space: Space,
    ty: Type,
    align: u64,
}
