//! Expressions of the primitive types.

use super::types::{Ty, U8, U32, U64};
use super::{Access, Generator};

fn bits(name: &str) -> u32 {
    name[1..].parse().unwrap_or(64)
}

impl Generator {
    /// A literal with no suffix, often at an edge of its type.
    pub fn integer(&mut self, name: &str) -> String {
        let unused = 128 - bits(name);
        let power = 1u128 << self.below(bits(name) as usize);
        let choices = [
            0,
            1,
            2,
            3,
            self.random.u128(..20),
            u128::MAX,
            power,
            power - 1,
            !power,
            self.random.u128(..),
        ];
        let raw = self.choose(&choices) << unused;
        match name.starts_with('i') {
            true => (raw as i128 >> unused).to_string(),
            false => (raw >> unused).to_string(),
        }
    }

    /// A constant of a number type that takes its type from the context.
    pub fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Int(name) => format!("({})", self.integer(name)),
            _ if self.one_in(6) => format!(
                "{ty}::{}",
                self.choose(&["NAN", "INFINITY", "MIN", "MIN_POSITIVE", "EPSILON"])
            ),
            _ => self
                .choose(&[
                    "0.0",
                    "(-0.0)",
                    "1.0",
                    "0.1",
                    "(-2.5)",
                    "3.",
                    "1e-40",
                    "16777217.0",
                    "4294967296.5",
                    "1e30",
                ])
                .to_owned(),
        }
    }

    /// A primitive value made from the input.
    pub fn input(&mut self, ty: &Ty) -> String {
        let word = format!(
            "x.rotate_right({})",
            self.choose(&[0, 0, 1, 2, 5, 13, 32, 57])
        );
        match ty {
            Ty::Bool => format!("({word} & 1 == 0)"),
            Ty::Char => format!("({word} as u8 as char)"),
            Ty::Float(_) => format!("({word} as {} as {ty} / 8.0)", self.integer_type()),
            Ty::Int("u128" | "i128") if self.one_in(2) => {
                format!("(({word} as {ty}) << 64 | !x as {ty})")
            }
            _ => format!("({word} as {ty})"),
        }
    }

    pub fn integer_expr(&mut self, name: &'static str, depth: usize) -> String {
        let (ty, is_signed) = (&Ty::Int(name), name.starts_with('i'));
        match self.below(14) {
            0..3 => {
                let operators: &[_] = if self.overflow_checks {
                    &["&", "|", "^"]
                } else {
                    &["+", "-", "*", "^", "+", "*", "&", "|"]
                };
                format!(
                    "({} {} {})",
                    self.expr(ty, depth),
                    self.choose(operators),
                    self.expr(ty, depth)
                )
            }
            3 => {
                let (value, amount) = (self.expr(ty, depth), self.integer_type());
                let mask = if self.overflow_checks {
                    bits(name) - 1
                } else {
                    127
                };
                format!(
                    "({value} {} ({} & {mask}))",
                    self.choose(&["<<", ">>"]),
                    self.typed(&amount, depth)
                )
            }
            4 => format!(
                "({} {} ({} & 126 | 1))",
                self.expr(ty, depth),
                self.choose(&["/", "%"]),
                self.typed(ty, depth)
            ),
            5 | 6 => {
                let from = if self.one_in(5) {
                    self.choose(&[Ty::Bool, Ty::Char])
                } else {
                    self.number_type()
                };
                format!("({} as {ty})", self.typed(&from, depth))
            }
            7..10 => {
                let method = self.choose(&[
                    "wrapping_add",
                    "wrapping_sub",
                    "wrapping_mul",
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "min",
                    "max",
                    "midpoint",
                ]);
                format!(
                    "{}.{method}({})",
                    self.typed(ty, depth),
                    self.expr(ty, depth)
                )
            }
            10 => {
                let method = self.choose(&[
                    "rotate_left",
                    "rotate_right",
                    "wrapping_shl",
                    "wrapping_shr",
                    "unbounded_shl",
                    "unbounded_shr",
                ]);
                format!(
                    "{}.{method}({})",
                    self.typed(ty, depth),
                    self.expr(&U32, depth)
                )
            }
            11 => {
                let methods = [
                    "swap_bytes",
                    "reverse_bits",
                    "wrapping_neg",
                    "count_ones",
                    "leading_zeros",
                    "trailing_zeros",
                    "trailing_ones",
                    "signum",
                    "wrapping_abs",
                    "saturating_neg",
                ];
                let method = self.choose(&methods[..if is_signed { 10 } else { 7 }]);
                format!("({}.{method}() as {ty})", self.typed(ty, depth))
            }
            12 => format!(
                "{}.unwrap_or({})",
                self.checked(ty, depth),
                self.expr(ty, depth)
            ),
            _ if is_signed && !self.overflow_checks => format!("(-{})", self.typed(ty, depth)),
            _ => format!("(!{})", self.typed(ty, depth)),
        }
    }

    /// An `Option` of the integer type `ty`.
    pub fn checked(&mut self, ty: &Ty, depth: usize) -> String {
        if self.one_in(4) {
            let from = self.integer_type();
            return format!("{ty}::try_from({}).ok()", self.typed(&from, depth));
        }
        let method = self.choose(&[
            "add",
            "sub",
            "mul",
            "div",
            "rem",
            "div_euclid",
            "rem_euclid",
        ]);
        format!(
            "{}.checked_{method}({})",
            self.typed(ty, depth),
            self.expr(ty, depth)
        )
    }

    pub fn float_expr(&mut self, ty: &Ty, depth: usize) -> String {
        match self.below(9) {
            0..4 => {
                let operator = self.choose(&["+", "-", "*", "/", "+", "-", "*", "%"]);
                format!(
                    "({} {operator} {})",
                    self.expr(ty, depth),
                    self.expr(ty, depth)
                )
            }
            4 => {
                let from = self.number_type();
                format!("({} as {ty})", self.typed(&from, depth))
            }
            5 => {
                let method = self.choose(&[
                    "abs",
                    "sqrt",
                    "floor",
                    "ceil",
                    "round",
                    "trunc",
                    "fract",
                    "recip",
                    "signum",
                    "round_ties_even",
                ]);
                format!("{}.{method}()", self.typed(ty, depth))
            }
            // The sum hides the sign of a zero.
            6 => format!(
                "({}.{}({}) + 1.0)",
                self.typed(ty, depth),
                self.choose(&["min", "max"]),
                self.expr(ty, depth)
            ),
            7 => format!(
                "{}.mul_add({}, {})",
                self.typed(ty, depth),
                self.expr(ty, 0),
                self.expr(ty, 0)
            ),
            _ => format!("(-{})", self.typed(ty, depth)),
        }
    }

    pub fn bool_expr(&mut self, depth: usize) -> String {
        match self.below(8) {
            0..4 => {
                let ty = if self.one_in(2) {
                    self.some_type()
                } else {
                    self.number_type()
                };
                let (left, operator) = (
                    self.typed(&ty, depth),
                    self.choose(&["==", "!=", "<", "<=", ">", ">="]),
                );
                // Only a primitive is copied before the other side runs.
                let access = if matches!(ty, Ty::Int(_) | Ty::Float(_)) {
                    Access::Move
                } else {
                    Access::Read
                };
                format!(
                    "({left} {operator} {})",
                    self.limited(access, |this| this.typed(&ty, depth))
                )
            }
            4 | 5 => {
                let operator = self.choose(&["&&", "||", "&&", "||", "&", "|", "^"]);
                format!(
                    "({} {operator} {})",
                    self.expr(&Ty::Bool, depth),
                    self.expr(&Ty::Bool, depth)
                )
            }
            6 => {
                let (ty, method) = (self.integer_type(), self.choose(&["add", "sub", "mul"]));
                format!(
                    "log.pass({}.overflowing_{method}({})).1",
                    self.typed(&ty, depth),
                    self.expr(&ty, depth)
                )
            }
            _ => format!("(!{})", self.typed(&Ty::Bool, depth)),
        }
    }

    pub fn char_expr(&mut self, depth: usize) -> String {
        match self.one_in(2) {
            true => format!("char::from({})", self.typed(&U8, depth)),
            false => format!(
                "char::from_u32({} >> 11).unwrap_or('é')",
                self.typed(&U32, depth)
            ),
        }
    }

    /// A number from 0 to 3.
    pub fn small(&mut self, depth: usize) -> String {
        format!("({} as usize % 4)", self.typed(&U64, depth))
    }

    /// A literal whose type is decided only after it has been used, or by the fallback.
    pub fn late_literal(&mut self) -> String {
        let (name, value) = (self.name("n"), self.below(128));
        let start = match self.below(5) {
            0 => format!("!{value}"),
            1 => format!("{value} << (x % 8)"),
            2 => format!("[{value}, !0][x as usize & 1]"),
            3 => format!("pick(x > 9, {value}, !1) >> 1u8"),
            _ => format!("(|| !{value})()"),
        };
        let ty = self.integer_type();
        let decision = match self.below(6) {
            0 => format!("let _: {ty} = {name};"),
            1 => format!("log.see(&({name} < {}));", self.input(&ty)),
            2 => format!("log.see(&({} ^ {name}));", self.input(&ty)),
            3 => format!("log.see(&[Some({name}), None::<{ty}>]);"),
            4 => format!("log.see(&({} >> ({name} & 7)));", self.input(&ty)),
            _ => String::new(),
        };
        format!(
            "let {name} = {start}; log.note({name} as u64 ^ size_of_val(&{name}) as u64); {decision}\n"
        )
    }
}
