//! Generates random Rust kernels that consist of index arithmetic, conditions and loops.

use fastrand::Rng;

/// `n` is always small, so that loops end. Each thread writes only `own` and `out`.
pub const SIGNATURE: &str = "(a: usize, b: usize, n: usize, d: i32, u: u32, xs: &[u32], ys: &[u32], mut own: Strided<u32>, out: &mut u64)";

pub fn kernel(name: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut names = vec!["index()", "a", "b", "n", "index()"];
    match rng.u32(..4) {
        0 => names.extend(["global_idx().x", "global_idx().y", "global_dim().x"]),
        1 => names.extend(["thread_idx().x", "block_idx().x", "block_dim().x"]),
        _ => names.push("thread_count()"),
    }
    let names = names.into_iter().map(str::to_owned).collect();
    let mut writer = Writer {
        rng,
        names,
        count: 0,
    };
    let body = writer.statements(3);
    format!("fn {name}{SIGNATURE} {{\nlet mut acc = 1u64;\n{body}*out = acc;\n}}\n")
}

struct Writer {
    rng: Rng,
    /// The `usize`s in scope.
    names: Vec<String>,
    count: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// A variable in scope. The newest are picked most often.
    fn name(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.rng.usize(..self.names.len()));
        self.names[a.max(b)].clone()
    }

    fn constant(&mut self) -> &'static str {
        self.pick(&[
            "1usize", "1usize", "2usize", "3usize", "4usize", "7usize", "16usize", "63usize",
        ])
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..4) == 0 {
            return match self.rng.u32(..12) {
                0 | 1 => self.constant().to_owned(),
                2 => self
                    .pick(&["xs.len()", "ys.len()", "own.len()", "(u as usize)"])
                    .to_owned(),
                _ => self.name(),
            };
        }
        let (x, y, k) = (
            self.number(depth - 1),
            self.number(depth - 1),
            self.constant(),
        );
        match self.rng.u32(..37) {
            0..=5 => format!("({x} + {y})"),
            6 | 7 => format!("({x} + {k})"),
            8 => format!("({x} - {k})"),
            9 => format!("({x} - {y})"),
            10 | 11 => format!("({x} * {k})"),
            12 | 13 => format!("({x} * {} + {y})", self.pick(&["a", "b", "n"])),
            14 => format!("({x} {} {k})", self.pick(&["/", "%"])),
            15 => format!(
                "({x} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["a", "n", "(b + 1)"])
            ),
            16 => format!("({x} {} {y})", self.pick(&["/", "%", "&", "^", "|"])),
            17 | 18 => format!("{x}.{}({y})", self.pick(&["min", "max"])),
            19 | 20 => format!(
                "{x}.{}({y})",
                self.pick(&[
                    "saturating_sub",
                    "wrapping_sub",
                    "abs_diff",
                    "wrapping_mul",
                    "saturating_add"
                ])
            ),
            21 => format!(
                "({x} {})",
                self.pick(&[">> 1", ">> 5", "<< 2", "<< 31", ">> 33", "& 7", "& !3"])
            ),
            22 | 23 => format!(
                "(if {} {{ {x} }} else {{ {y} }})",
                self.condition(depth - 1)
            ),
            24 => format!("(({x} as i32 {} d) as usize)", self.pick(&["+", "-", "*"])),
            25 => format!(
                "(({x} as i32 + d).{} as usize)",
                self.pick(&["max(0)", "clamp(0, a as i32)", "rem_euclid(5)", "abs()"])
            ),
            26 => format!(
                "(({x} as u32 {} {y} as u32) as usize)",
                self.pick(&["+", "-", "*"])
            ),
            27 => format!(
                "((({x} as isize - {y} as isize) {}) as usize)",
                self.pick(&["/ 3", "% 3", ">> 1", "+ 5", "/ (d as isize)"])
            ),
            28 => format!(
                "({x} as {} as usize)",
                self.pick(&["u8", "i8", "u16", "i32", "f32", "isize as f64"])
            ),
            29 => format!(
                "((xs[{x}] as usize){})",
                self.pick(&["", " & 3", ".min(n)"])
            ),
            30 => format!("{x}.div_ceil({k})"),
            31 => format!("({x} + usize::from({}))", self.condition(depth - 1)),
            32 => format!("{x}.checked_sub({y}).unwrap_or({k})"),
            33 | 34 => self
                .pick(&[
                    "((index() + 1) % a)",
                    "((index() + a - 1) % a)",
                    "((index() + n + 2) % n)",
                    "((index() as isize - 2).rem_euclid(n as isize) as usize)",
                    "((index() as i32 + 1).rem_euclid(d) as usize)",
                ])
                .to_owned(),
            35 => format!(
                "((({x} as f32 - 2.5) * {}) as usize).min({y})",
                self.pick(&["1.0", "3e9"])
            ),
            _ => format!(
                "({x} + {})",
                self.pick(&["0x7fff_fff0", "0xffff_fff0", "0x7f00_0000"])
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (x, y) = (self.number(depth), self.number(depth.saturating_sub(1)));
        let test = self.pick(&["<", "<", "<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u32(..9) {
            0 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "||", "&", "|"]),
                self.condition(depth - 1)
            ),
            1 => format!("(({x} as i32 - d) {test} ({y} as i32))"),
            2 => format!("(({x} as isize) {test} ({y} as isize))"),
            3 => format!("({x} {test} {})", self.constant()),
            _ => format!("({x} {test} {y})"),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        let known = self.names.len();
        let text = (0..self.rng.usize(1..4))
            .map(|_| self.statement(depth) + "\n")
            .collect();
        self.names.truncate(known);
        text
    }

    fn fresh(&mut self) -> String {
        self.count += 1;
        format!("v{}", self.count)
    }

    /// Statements in which `names` are also in scope.
    fn body(&mut self, names: &[&String], depth: u32) -> String {
        self.names.extend(names.iter().map(|&name| name.clone()));
        let text = self.statements(depth - 1);
        self.names.truncate(self.names.len() - names.len());
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let (x, slice) = (self.number(2), self.pick(&["xs", "xs", "ys"]));
        let mix =
            |value: &str| format!("acc = (acc ^ {value} as u64).wrapping_mul(0x1000_0000_01b3);");
        match self.rng.u32(..if depth == 0 { 10 } else { 21 }) {
            0..=2 => mix(&format!("{slice}[{x}]")),
            3 => {
                let (product, y) = (
                    self.pick(&["a * b", "a * n", "b * 3", "a + b + b"]),
                    self.number(1),
                );
                mix(&format!(
                    "({product} + {x}){}",
                    [
                        format!(".min({y})"),
                        format!(".wrapping_div({y} + 1)"),
                        ".wrapping_div(7)".to_owned()
                    ][self.rng.usize(..3)]
                ))
            }
            4 => mix(&x),
            5 => {
                let name = self.fresh();
                self.names.push(name.clone());
                format!("let {name} = {x};")
            }
            6 => format!("own[{}] ^= acc as u32;", self.number(1)),
            7 if self.rng.bool() => mix(&format!(
                "{slice}[{x} * {}..][..4].iter().fold(0, |all, &x| all << 4 ^ x)",
                self.pick(&["4", "2", "a"])
            )),
            7 => mix(&format!(
                "{slice}[{x}..][..{}].last().copied().unwrap_or(9)",
                self.number(0)
            )),
            8 => format!("if {} {{ *out = acc; return; }}", self.condition(1)),
            9 => mix(&format!("{slice}.get({x}).map_or(3, |&x| x)")),
            10 => format!("assert!({});", self.condition(1)),
            11 | 12 => format!("if {} {{ {} }}", self.condition(1), self.body(&[], depth)),
            13 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.condition(1),
                self.body(&[], depth),
                self.body(&[], depth)
            ),
            14..=16 => self.for_loop(depth),
            17 | 18 => self.while_loop(depth),
            _ => self.indirect_loop(),
        }
    }

    /// A short loop whose bounds or indices are loaded, as in a sparse product.
    fn indirect_loop(&mut self) -> String {
        let (start, i) = (self.number(1), self.fresh());
        let range = match self.rng.u32(..4) {
            0 => "0..n".to_owned(),
            1 => "(0..n).rev()".to_owned(),
            2 => format!("(xs[0] as usize + {start}..ys[1] as usize * 2).step_by(2)"),
            _ => format!("(ys[1] as usize + {start}..xs[1] as usize)"),
        };
        let step = self.pick(&[
            "acc += u64::from(ys[xs[I] as usize]);",
            "acc += u64::from(xs[ys[xs[I] as usize] as usize]);",
            "acc += u64::from(ys[xs[I * a + b] as usize]);",
            "own[0] ^= ys[xs[I] as usize];",
            "at = xs[at] as usize; acc += at as u64;",
            "at = (at + xs[I] as usize) & ys.len().wrapping_sub(1); acc += u64::from(ys[at]);",
            "let next = xs[at] as usize; assert!(next < xs.len()); at = next; acc += at as u64;",
        ]);
        let step = step.replace('I', &i);
        format!(
            "{{ let mut at = index() & xs.len().wrapping_sub(1); for {i} in {range} {{ {step} }} }}"
        )
    }

    fn for_loop(&mut self, depth: u32) -> String {
        let (start, i, other) = (self.number(1), self.fresh(), self.fresh());
        let count = self.pick(&["n", "n", "n / 2", "own.len()", "20usize"]);
        let range = match self.rng.u32(..6) {
            0 | 1 => format!("(0..{count})"),
            2 => format!("({start}..{count})"),
            3 => format!("({start}..={count})"),
            4 => format!("{{ let s = {start}; s..=s + {count} }}"),
            _ => format!("{{ let s = {start}; s..s + {count} }}"),
        };
        let order = self.pick(&[
            "",
            "",
            "",
            ".rev()",
            ".step_by(4)",
            ".step_by(a)",
            ".step_by(thread_count())",
        ]);
        let exit = match self.rng.u32(..8) {
            0 => format!(
                "if acc & 7 == 0 {{ {}; }}",
                self.pick(&["break", "continue"])
            ),
            _ => String::new(),
        };
        match self.rng.u32(..5) {
            0 => format!(
                "for ({other}, {i}) in ({range}){order}.enumerate() {{ {exit} {} }}",
                self.body(&[&other, &i], depth)
            ),
            1 => {
                let (first, step) = (self.number(1), self.number(0));
                let (body, op) = (self.body(&[&i, &other], depth), self.pick(&["+", "+", "-"]));
                self.names.push(other.clone());
                format!(
                    "let mut {other} = {first}; for {i} in ({range}){order} {{ {exit} {body} {other} {op}= {step}; }}"
                )
            }
            _ => format!(
                "for {i} in ({range}){order} {{ {exit} {} }}",
                self.body(&[&i], depth)
            ),
        }
    }

    fn while_loop(&mut self, depth: u32) -> String {
        let (start, end, i, fuel) = (self.number(1), self.number(1), self.fresh(), self.fresh());
        let (test, step) = match self.rng.u32(..6) {
            0 => (
                format!("{i} > {end}"),
                format!("{i} -= {}", self.constant()),
            ),
            1 => (format!("{i} > 0"), format!("{i} /= 2")),
            2 => (format!("{i} < {end}"), format!("{i} = 2 * {i} + 1")),
            3 => (format!("{i} != {end}"), format!("{i} += 1")),
            4 => (
                format!("({i} as isize) >= 0"),
                format!("{i} = {i}.wrapping_sub(3)"),
            ),
            _ => (
                format!("{i} <= {end}"),
                format!("{i} += {}", self.number(0)),
            ),
        };
        let body = self.body(&[&i], depth);
        self.names.push(i.clone());
        format!(
            "let (mut {i}, mut {fuel}) = ({start}, 1u32 << 11); while {test} {{ {body} {step}; {fuel} >>= 1; if {fuel} == 0 {{ break; }} }}"
        )
    }
}
