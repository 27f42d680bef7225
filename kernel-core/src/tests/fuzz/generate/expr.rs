//! Expressions of any type. Each can be an operand or a receiver with no more brackets.

use super::types::{Ty, U8};
use super::{Access, Exits, Generator, Scope, list};

impl Generator {
    /// An expression for a context that decides its type.
    pub fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        match (self.below(20), ty) {
            (0..3, _) => self.leaf(ty),
            (3..7, _) => self.control(ty, depth),
            (7..10, _) => self.call(ty, depth),
            (10, _) => self.consume(ty, depth),
            (_, Ty::Int(name)) => self.integer_expr(name, depth),
            (_, Ty::Float(_)) => self.float_expr(ty, depth),
            (_, Ty::Bool) => self.bool_expr(depth),
            (_, Ty::Char) => self.char_expr(depth),
            (11..16, Ty::Option(some)) => self.option_expr(some, depth),
            (11..14, Ty::Array(element, length)) => {
                let from = self.some_type();
                let array = self.typed(&Ty::Array(from.clone().into(), *length), depth);
                format!(
                    "{array}.map({})",
                    self.closure(&[from], element, Access::Write, depth)
                )
            }
            _ => self.construct(ty, depth),
        }
    }

    /// An expression whose type is known without a context.
    pub fn typed(&mut self, ty: &Ty, depth: usize) -> String {
        let plain = if depth == 0 || self.one_in(3) {
            self.variable(ty)
        } else {
            None
        };
        plain.unwrap_or_else(|| format!("id::<{ty}>({})", self.expr(ty, depth)))
    }

    fn variable(&mut self, ty: &Ty) -> Option<String> {
        if !ty.is_copy()
            && self.one_in(2)
            && let Some((place, _, at)) = self.place(Access::Move, |found| found == ty)
        {
            self.scope.variables[at].access = Access::None;
            return Some(place);
        }
        let (place, ..) = self.place(Access::Read, |found| found == ty)?;
        Some(if ty.is_copy() {
            place
        } else {
            format!("{place}.clone()")
        })
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        let variable = if self.one_in(5) {
            None
        } else {
            self.variable(ty)
        };
        variable.unwrap_or_else(|| match ty {
            Ty::Int(_) | Ty::Float(_) if self.one_in(3) => self.literal(ty),
            _ => self.construct(ty, 0),
        })
    }

    fn construct(&mut self, ty: &Ty, depth: usize) -> String {
        let mut all = |types: &[Ty]| {
            types
                .iter()
                .map(|ty| self.expr(ty, depth))
                .collect::<Vec<_>>()
        };
        match ty {
            Ty::Int(_) | Ty::Float(_) | Ty::Bool | Ty::Char => self.input(ty),
            Ty::Logged if depth == 0 => format!("Logged({}, log)", self.below(256)),
            Ty::Logged => format!("Logged({}, log)", self.expr(&U8, depth)),
            Ty::Param => "T::clone(sample)".to_owned(),
            Ty::Ref(target) => format!("(&{})", self.literal(target)),
            Ty::Tuple(parts) => format!("({})", list(all(parts))),
            Ty::Array(element, length) if element.is_copy() && depth == 1 => {
                format!("[{}; {length}]", self.expr(element, depth))
            }
            Ty::Array(element, length) => {
                format!("[{}]", list(all(&vec![Ty::clone(element); *length])))
            }
            _ => {
                let count = if ty.variants().len() > 1 && self.one_in(2) {
                    2
                } else {
                    1
                };
                let values = (0..count).map(|_| {
                    let variant = self.choose(&ty.variants());
                    variant.spell(variant.fields.iter().map(|ty| self.expr(ty, depth / count)))
                });
                match &values.collect::<Vec<_>>()[..] {
                    [a, b] => format!("(if {} {{ {a} }} else {{ {b} }})", self.input(&Ty::Bool)),
                    only => format!("({})", only[0]),
                }
            }
        }
    }

    fn option_expr(&mut self, some: &Ty, depth: usize) -> String {
        let (ty, from) = (some.option(), self.some_type());
        match self.below(6) {
            0 | 1 if matches!(some, Ty::Int(_)) => self.checked(some, depth),
            0 => format!(
                "{}.then_some({})",
                self.typed(&Ty::Bool, depth),
                self.expr(some, depth)
            ),
            1 | 2 => format!(
                "{}.{}({})",
                self.typed(&ty, depth),
                self.choose(&["or", "xor"]),
                self.expr(&ty, depth)
            ),
            3 => format!(
                "{}.map({})",
                self.typed(&from.option(), depth),
                self.closure(&[from], some, Access::Move, depth)
            ),
            4 => format!(
                "{}.and_then({})",
                self.typed(&from.option(), depth),
                self.closure(&[from], &ty, Access::Move, depth)
            ),
            _ => self.search(some, depth),
        }
    }

    fn control(&mut self, ty: &Ty, depth: usize) -> String {
        match self.below(8) {
            0 | 1 => {
                let (condition, then) =
                    self.scoped(|this| (this.condition(depth), this.block(ty, depth)));
                format!("(if {condition} {then} else {})", self.block(ty, depth))
            }
            2 | 3 => format!("({})", self.match_expr(depth, |this| this.expr(ty, depth))),
            4 => {
                let label = self.name("'b");
                self.scope.exits.blocks.push((label.clone(), ty.clone()));
                let block = self
                    .scoped(|this| format!("{{ {} {} }}", this.jump(depth), this.block(ty, depth)));
                self.scope.exits.blocks.pop();
                format!("id::<{ty}>({label}: {block})")
            }
            5 if matches!(self.scope.exits.returns, Some(Ty::Option(_))) => {
                format!("({}?)", self.typed(&ty.option(), depth))
            }
            5 => {
                let pair = Ty::Tuple(vec![self.some_type(), ty.clone()]);
                format!("{}.1", self.typed(&pair, depth))
            }
            _ => format!("({})", self.block(ty, depth + 1)),
        }
    }

    pub fn block(&mut self, ty: &Ty, depth: usize) -> String {
        self.scoped(|this| {
            let count = if depth == 0 { 0 } else { this.below(3) };
            let statements: String = (0..count).map(|_| this.statement(depth - 1)).collect();
            format!(
                "{{ {statements} {} }}",
                this.expr(ty, depth.saturating_sub(1))
            )
        })
    }

    /// A closure that has at most `access` to what it captures.
    pub fn closure(&mut self, params: &[Ty], returns: &Ty, access: Access, depth: usize) -> String {
        self.closure_after(returns, access, depth, |this| {
            list(
                params
                    .iter()
                    .map(|ty| format!("{}: {ty}", this.irrefutable(ty))),
            )
        })
    }

    /// As `closure`, with parameters that `params` writes and declares.
    pub fn closure_after(
        &mut self,
        returns: &Ty,
        access: Access,
        depth: usize,
        params: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let exits = Exits {
            returns: Some(returns.clone()),
            ..Exits::default()
        };
        let outer = std::mem::replace(&mut self.scope.exits, exits);
        let text = self.limited(access, |this| {
            format!(
                "|{}| -> {returns} {}",
                params(this),
                this.block(returns, depth + 1)
            )
        });
        self.scope.exits = outer;
        text
    }

    fn call(&mut self, ty: &Ty, depth: usize) -> String {
        match self.below(10) {
            0 => format!("log.pass({})", self.expr(ty, depth)),
            1 => format!("far({})", self.expr(ty, depth)),
            2 => format!(
                "pick({}, {}, {})",
                self.expr(&Ty::Bool, depth),
                self.expr(ty, depth),
                self.expr(ty, 0)
            ),
            3 => {
                let from = self.some_type();
                format!(
                    "apply({}, {})",
                    self.expr(&from, depth),
                    self.closure(&[from], ty, Access::Move, depth)
                )
            }
            4 => format!(
                "twice({}, {})",
                self.expr(ty, depth),
                self.closure(std::slice::from_ref(ty), ty, Access::Write, depth)
            ),
            5 => {
                let option = self.typed(&ty.option(), depth);
                format!(
                    "{option}.unwrap_or_else({})",
                    self.closure(&[], ty, Access::Move, depth)
                )
            }
            6 if let Some((place, ..)) = self.place(Access::Write, |found| found == ty) => {
                format!(
                    "({{ let new: {ty} = {}; mem::replace(&mut {place}, new) }})",
                    self.limited(Access::Write, |this| this.expr(ty, depth))
                )
            }
            _ => self.helper_call(ty, depth),
        }
    }

    /// A call of a new function or trait method, which may be generic in its result.
    fn helper_call(&mut self, ty: &Ty, depth: usize) -> String {
        let is_generic = ty.contains(&Ty::Param) || self.one_in(3);
        let returns = if is_generic { Ty::Param } else { ty.clone() };
        let (name, first, second) = (self.name("f"), self.some_type(), self.some_type());
        let is_method = self.one_in(2);
        let receiver = self.typed(&first, depth);
        // The receiver of a method stays borrowed.
        let args = self.limited(Access::Read, |this| {
            let sample = if is_generic {
                format!("&{}", this.typed(ty, 0))
            } else {
                String::new()
            };
            format!("log, x, {}, {sample}", this.expr(&second, depth))
        });

        let outer = std::mem::replace(&mut self.scope, Scope::returning(returns.clone()));
        let own = if is_method {
            self.declare("(*self)".to_owned(), first.clone(), Access::Read);
            "&self".to_owned()
        } else {
            format!("{}: {first}", self.irrefutable(&first))
        };
        let pattern = self.irrefutable(&second);
        let body = self.block(&returns, depth + 1);
        self.scope = outer;

        let (generics, sample) = if is_generic {
            ("<T: Clone + PartialOrd + Digest>", "sample: &T")
        } else {
            ("", "")
        };
        let head = |pattern: &str| {
            format!(
                "fn {name}{generics}({own}, log: Log, x: u64, {pattern}: {second}, {sample}) -> {returns}"
            )
        };
        let inline = self.choose(&["", "", "#[inline(never)]", "#[inline(always)]"]);
        let function = format!("{inline} {} {body}\n", head(&pattern));
        if is_method {
            self.items += &format!(
                "trait T{name} {{ {}; }}\nimpl T{name} for {first} {{ {function} }}\n",
                head("_")
            );
            format!("{receiver}.{name}({args})")
        } else {
            self.items += &function;
            format!("{name}({receiver}, {args})")
        }
    }
}
