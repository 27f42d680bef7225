//! Fixed programs whose meaning depends on the edition, in every edition that accepts them.

use crate::Edition::{self, *};

use crate::tests::fuzz::front_end::{self, Crate, Program};

/// A value that adds its digit to a number when it is dropped.
const SUPPORT: &str = "use std::cell::Cell;
pub struct Digit<'a>(pub &'a Cell<u64>, pub u64);
impl Digit<'_> { pub fn odd(&self) -> Option<u64> { Some(self.1).filter(|n| n % 2 == 1) } }
impl Drop for Digit<'_> { fn drop(&mut self) { self.0.set(self.0.get() * 10 + self.1) } }
";

/// The last edition of each, its items, and statements that change `log`.
const CODE: &[(Edition, &str, &str)] = &[
    (E2024, "", "let pair = (Digit(log, 1), Digit(log, 2)); let f = || drop(pair.1); f(); Digit(log, 3);"),
    (
        E2024,
        "",
        "let (a, mut b, c) = (Digit(log, 1), Digit(log, 2), Digit(log, 3));
         drop(move || { let _ = a; b.1 += c.1; drop(c); drop(b) }); Digit(log, 4);",
    ),
    (E2024, "", "let wide = (1u8, [2u64; 4]); let f = move || wide.0; Digit(log, size_of_val(&f) as u64);"),
    (E2024, "", "{ let _local = Digit(log, 1); Digit(log, 2).odd() };"),
    (E2024, "", "if let Some(_) = Digit(log, 2).odd() {} else { Digit(log, 3); }"),
    (E2024, "", "{ let _local = Digit(log, 1); match Digit(log, 2).1 { _ => {} } fn item() {} }"),
    (
        E2024,
        "fn bytes<T>(_: Option<T>) -> u64 { size_of::<Option<T>>() as u64 }",
        "Digit(log, bytes(if log.get() > 9 { Some(return) } else { None }));",
    ),
    (E2021, "", "let (mut gen, ref b) = &(1u64, 2u64); gen += *b; Digit(log, gen);"),
    (E2018, "", "Digit(log, match log.get() { 0...0 => 1, 1...5 => 2, _ => 3 });"),
    (
        E2018,
        "macro_rules! parts { (c \"a\") => { 1 }; (cr # \"a\" #) => { 2 }; ('r # a) => { 3 }; (k # z \"a\") => { 4 }; ($one:tt) => { 0 } }",
        "Digit(log, parts!(c\"a\") + 5 * parts!(cr#\"a\"#) + 25 * parts!('r#a) + 125 * parts!(k#z\"a\"));",
    ),
    (
        E2018,
        "trait Two { fn two(&self) -> u64 { 2 } } impl Two for u8 {} impl Two { fn four(&self) -> u64 { 2 * self.two() } }
         type Step = Fn(u64) -> u64;",
        "let (two, step): (&(Two + Send), &Step) = (&1u8, &|n| n + 1); Digit(log, step(Two::four(two)));",
    ),
    (E2018, "", "if false { let _: Option<Box<Fn(u8) -> u8 + Send>> = None; } Digit(log, 1);"),
    (
        E2015,
        "struct dyn { await: u64 } fn async(try: u64) -> dyn { dyn { await: try + 1 } }
         fn host_only(_: &dyn Send) {}",
        "let dyn { await: async } = async(2); Digit(log, async as u64);",
    ),
    (
        E2015,
        "trait Scale { fn by<F: Fn(u8) -> u8>(&self, F, Result<u8, u8>, n: u64, &[u8]) -> u64 { n } }
         impl Scale for u8 {}",
        "trait Inner { fn of(u8, ::std::cell::Cell<u8>) -> u64 { 5 } } impl Inner for () {}
         Digit(log, 1u8.by(|n| n, Ok(1), 4, &[]) + <()>::of(1, Cell::new(1)));",
    ),
    (
        E2015,
        "fn half(n: u64) -> Result<u64, u64> { Ok(try!(if n % 2 == 0 { Ok(n) } else { Err(7u8) }) / 2) }",
        "Digit(log, half(log.get()).unwrap_or_else(|error| error));",
    ),
    (
        E2024,
        "macro_rules! whole { (expr $e:expr) => { 1 }; (pat $p:pat) => { 2 }; (path $p:path) => { 3 }; ($($t:tt)*) => { 4 } }
         macro_rules! relay { ($p:path, $l:literal) => { [whole!(expr -$p {}), whole!(expr if $p {}), whole!(pat -$l)] } }",
        "let direct = [whole!(expr f(a) -> b), whole!(pat self {}), whole!(path a::{b}), whole!(path a::*)];
         for &n in relay!(a, 'b').iter().chain(&direct) { Digit(log, n); }",
    ),
];

/// The macros of a library, and statements of another crate. `_N` stands for a suffix that makes a name unique.
const MACROS: &[(&str, &str)] = &[
    (
        "#[macro_export] macro_rules! peek_N { ($e:expr) => {{ $e.odd() }} }",
        "(peek_N!(Digit(log, 1)), drop(Digit(log, 2)));",
    ),
    (
        "#[macro_export] macro_rules! or_else_N { ($($head:tt)*) => { $($head)* else { log_two_N!($($head)*) } } }
         #[macro_export] macro_rules! log_two_N { (if let $p:pat = Digit($log:ident, 2) $($rest:tt)*) => { $log.set(7) } }",
        "or_else_N!(if let Some(_) = Digit(log, 2).odd() {});",
    ),
    (
        "#[macro_export] macro_rules! weight_N { ($e:expr) => { 1 }; (_) => { 2 }; (const $b:block) => { 3 } }
         #[macro_export] macro_rules! cases_N { ($p:pat) => { 4 }; ($($t:tt)*) => { 5 } }",
        "Digit(log, weight_N!(_)); Digit(log, weight_N!(const { 1 })); Digit(log, cases_N!(1 | 2));",
    ),
    (
        "#[macro_export] macro_rules! define_N { ($name:ident, $kind:ident) => {
             macro_rules! $name { (1 $e:expr) => { 1 }; (2 $e:$kind) => { 2 }; ($n:tt _) => { 3 } } } }",
        "define_N!(weight, expr); Digit(log, weight!(1 _)); Digit(log, weight!(2 _));",
    ),
    (
        "#[macro_export(local_inner_macros)] macro_rules! outer_N { () => { inner_N!() } }
         #[macro_export] macro_rules! inner_N { () => { 1 } }",
        "macro_rules! inner_N { () => { 2 } } Digit(log, outer_N!()); Digit(log, inner_N!());",
    ),
];

fn case(items: &str, statements: &str) -> String {
    format!(
        "{SUPPORT}{items}
         fn body(log: &Cell<u64>) {{ {statements} }}
         pub fn case(x: u64) -> u64 {{ let log = Cell::new(x % 4); body(&log); log.get() }}"
    )
}

#[test]
fn each_edition_has_its_own_meaning() {
    let mut programs: Vec<Program> = Vec::new();
    let user = |edition| Crate { level: 1, edition };
    for edition in Edition::ALL {
        let library = Crate { level: 0, edition };
        for &(_, items, statements) in CODE.iter().filter(|code| edition <= code.0) {
            let import = format!("pub use {library}::p{}::case;", programs.len());
            programs.push(vec![
                (library, case(items, statements)),
                (user(E2024), import),
            ]);
            programs.push(vec![(library, case(items, statements))]);
        }
        for (macros, statements) in MACROS {
            for caller in [E2018, E2024] {
                let unique = |text: &str| text.replace("_N", &programs.len().to_string());
                let main = case("", &unique(statements));
                programs.push(vec![(library, unique(macros)), (user(caller), main)]);
            }
        }
    }
    front_end::check_all("editions", programs);
}
