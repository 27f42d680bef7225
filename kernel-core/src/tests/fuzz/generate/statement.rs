//! Generates statements.

use super::types::{Ty, USIZE};
use super::{Access, Generator};

impl Generator {
    pub fn statement(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 10 } else { 20 }) {
            0..3 => self.binding(depth),
            3..7 => self.assignment(depth),
            7 => {
                let ty = self.some_type();
                let form =
                    self.choose(&["drop", "_ = ", "let _ = ", "mem::forget", "", "log.pass"]);
                format!("{form}({});\n", self.typed(&ty, depth))
            }
            8 => self.jump(inner),
            9 => self.late_literal(),
            10 | 11 => {
                let (condition, then) =
                    self.scoped(|this| (this.condition(inner), this.statements(inner)));
                format!("if {condition} {then} else {}\n", self.statements(inner))
            }
            12 | 13 => self.match_expr(inner, |this| this.statements(inner)),
            14..17 => self.repetition(inner),
            17 => self.borrow(inner),
            18 => self.stored_closure(inner),
            _ => {
                let ty = self.some_type();
                let (value, exit) = (self.typed(&ty, inner), self.exit(0));
                format!("let {} = {value} else {{ {exit} }};\n", self.refutable(&ty))
            }
        }
    }

    pub fn binding(&mut self, depth: usize) -> String {
        let ty = self.some_type();
        let value = self.expr(&ty, depth);
        format!("let {}: {ty} = {value};\n", self.irrefutable(&ty))
    }

    /// Logs each variable from `first` on.
    pub fn see_all(&self, first: usize) -> String {
        let live = self.scope.variables[first..]
            .iter()
            .filter(|variable| variable.access != Access::None);
        live.map(|variable| format!("log.see(&{}); ", variable.place))
            .collect()
    }

    fn statements(&mut self, depth: usize) -> String {
        self.statements_seeing(self.scope.variables.len().saturating_sub(1), depth)
    }

    fn statements_seeing(&mut self, first: usize, depth: usize) -> String {
        self.scoped(|this| {
            let statements: String = (0..=this.below(2)).map(|_| this.statement(depth)).collect();
            format!("{{\n{statements} {} }}", this.see_all(first))
        })
    }

    fn assignment(&mut self, depth: usize) -> String {
        let Some((place, ty, _)) = self.place(Access::Write, |_| true) else {
            return self.binding(depth);
        };
        let operators: &[_] = match ty {
            Ty::Int(_) if !self.overflow_checks => &["=", "+=", "-=", "*=", "^=", "<<=", ">>="],
            Ty::Int(_) | Ty::Bool => &["=", "^=", "|=", "&="],
            Ty::Float(_) => &["=", "+=", "*=", "/="],
            _ => &["="],
        };
        let operator = self.choose(operators);
        let value = self.limited(Access::Write, |this| match operator {
            "=" => this.expr(&ty, depth),
            _ => this.typed(&ty, depth),
        });
        format!("{place} {operator} {value};\n")
    }

    /// A `return`, `break` or `continue`.
    fn exit(&mut self, depth: usize) -> String {
        let exits = &self.scope.exits;
        let returns = exits
            .returns
            .iter()
            .map(|ty| ("return".to_owned(), Some(ty.clone())));
        let blocks = exits
            .blocks
            .iter()
            .map(|(label, ty)| (format!("break {label}"), Some(ty.clone())));
        let loops = exits
            .loops
            .iter()
            .flat_map(|label| ["break", "continue"].map(|word| (format!("{word} {label}"), None)));
        let mut choices: Vec<_> = returns.chain(blocks).chain(loops).collect();
        // Returning from the outermost function would leave the rest of the program untested.
        if choices.len() > 1 && !self.one_in(3) {
            choices.remove(0);
        }
        match self.choose(&choices) {
            (jump, Some(ty)) => format!("{jump} {}", self.expr(&ty, depth)),
            (jump, None) => jump,
        }
    }

    pub fn jump(&mut self, depth: usize) -> String {
        let rarely = self.input(&Ty::Bool);
        format!(
            "if {rarely} && {} {{ {}; }}\n",
            self.expr(&Ty::Bool, depth),
            self.exit(depth)
        )
    }

    fn repetition(&mut self, depth: usize) -> String {
        let (label, counter) = (self.name("'l"), self.name("i"));
        let body = |this: &mut Self, first: usize| {
            this.scope.exits.loops.push(label.clone());
            let jump = if this.one_in(2) {
                this.jump(depth)
            } else {
                String::new()
            };
            let statements = this.statements_seeing(first, depth);
            this.scope.exits.loops.pop();
            format!("{jump} {statements}")
        };
        let first = self.scope.variables.len();
        if self.one_in(3) {
            return self.limited(Access::Read, |this| {
                let chain = this.chain(depth);
                this.limited(Access::Read, |this| {
                    format!(
                        "{label}: for {} in {} {{ {} }}\n",
                        this.irrefutable(&chain.item),
                        chain.text,
                        body(this, first)
                    )
                })
            });
        }
        let count = if self.one_in(3) {
            self.below(5).to_string()
        } else {
            self.small(depth)
        };
        let body = self.limited(Access::Write, |this| {
            this.declare(counter.clone(), USIZE, Access::Read);
            body(this, first)
        });
        match self.below(4) {
            0 => format!("{label}: for {counter} in 0..id::<usize>({count}) {{ {body} }}\n"),
            1 => {
                format!("{label}: for {counter} in (1..=id::<usize>({count})).rev() {{ {body} }}\n")
            }
            2 => format!(
                "let mut {counter}: usize = {count}; {label}: while {counter} > 0 {{ {counter} -= 1; {body} }}\n"
            ),
            _ => format!(
                "let mut {counter}: usize = {count}; {label}: loop {{ {counter} += 1; if {counter} > 3 {{ break {label}; }} {body} }}\n"
            ),
        }
    }

    /// Works on one of two places through a reference.
    fn borrow(&mut self, depth: usize) -> String {
        let Some((place, ty, at)) = self.place(Access::Write, |_| true) else {
            return self.binding(depth);
        };
        let name = self.name("r");
        self.hiding(Some(at), |this| {
            let other = this.place(Access::Write, |found| *found == ty);
            let target = match &other {
                Some((other, ..)) => format!(
                    "if {} {{ &mut {place} }} else {{ &mut {other} }}",
                    this.input(&Ty::Bool)
                ),
                None => format!("&mut {place}"),
            };
            this.hiding(other.map(|other| other.2), |this| {
                this.scoped(|this| {
                    this.declare(format!("(*{name})"), ty, Access::Write);
                    format!(
                        "{{ let {name} = {target}; {} {} }}\n",
                        this.assignment(depth),
                        this.statements(depth)
                    )
                })
            })
        })
    }

    /// A closure that is kept, and called up to twice.
    fn stored_closure(&mut self, depth: usize) -> String {
        let (name, returns, condition) = (self.name("c"), self.some_type(), self.input(&Ty::Bool));
        let access = self.choose(&[Access::Write, Access::Move]);
        let closure = self.closure(&[], &returns, access, depth);
        let again = if access == Access::Move {
            String::new()
        } else {
            format!("log.see(&{name}());")
        };
        format!(
            "{{ let mut {name} = {closure}; log.note(1); if {condition} {{ log.see(&{name}()); }} {again} }}\n"
        )
    }
}
