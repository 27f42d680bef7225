//! The builders of `Debug` output.
//!
//! std's take each value as a `&dyn Debug`. These are generic, for the reason that [`super`] gives.

use super::{Debug, Formatter, Result};

/// Entries with commas between them, or with `{:#?}` each on its own line.
struct Entries<'a, 'b> {
    f: &'a mut Formatter<'b>,
    result: Result,
    count: usize,
}

#[no_overflow_checks]
impl<'a, 'b> Entries<'a, 'b> {
    fn new(f: &'a mut Formatter<'b>, start: &str) -> Self {
        Entries {
            result: f.write_str(start),
            f,
            count: 0,
        }
    }

    /// Writes `text`, unless something has failed.
    #[inline(never)]
    fn write(&mut self, text: &str) -> Result {
        if self.result.is_ok() && !text.is_empty() {
            self.result = self.f.write_str(text);
        }
        self.result
    }

    /// Writes what comes before an entry. Before the first, that is `compact` or `pretty`.
    #[inline(never)]
    fn separate(&mut self, compact: &str, pretty: &str) {
        self.write(match (self.f.alternate(), self.count) {
            (false, 0) => compact,
            (false, _) => ", ",
            (true, 0) => pretty,
            (true, _) => "",
        });
        self.f.is_at_line_start |= self.f.alternate();
    }

    fn enter(&mut self) {
        self.f.indent += self.f.alternate() as usize;
    }

    fn leave(&mut self, end: &str) {
        self.write(end);
        self.f.indent -= self.f.alternate() as usize;
    }

    fn value<T: Debug + ?Sized>(&mut self, value: &T) {
        if self.result.is_ok() {
            self.result = T::fmt(value, self.f);
        }
    }

    #[inline(never)]
    fn end_entry(&mut self) {
        self.leave(if self.f.alternate() { ",\n" } else { "" });
        self.count += 1;
    }

    fn entry<T: Debug + ?Sized>(&mut self, compact: &str, pretty: &str, value: &T) {
        self.separate(compact, pretty);
        self.enter();
        self.value(value);
        self.end_entry();
    }

    /// Ends the list with `..`. The compact text is `alone` if there was no entry, and otherwise `after`.
    /// With `{:#?}` the dots get their own line before `close`.
    fn finish_with_dots(&mut self, alone: &str, after: &str, close: &str) -> Result {
        if self.count == 0 || !self.f.alternate() {
            return self.write(if self.count == 0 { alone } else { after });
        }
        self.enter();
        self.leave("..\n");
        self.write(close)
    }
}

pub struct DebugStruct<'a, 'b>(Entries<'a, 'b>);

impl<'a, 'b> DebugStruct<'a, 'b> {
    pub(super) fn new(f: &'a mut Formatter<'b>, name: &str) -> Self {
        DebugStruct(Entries::new(f, name))
    }

    #[inline(never)]
    fn label(&mut self, name: &str) {
        self.0.separate(" { ", " {\n");
        self.0.enter();
        self.0.write(name);
        self.0.write(": ");
    }

    pub fn field<T: Debug + ?Sized>(&mut self, name: &str, value: &T) -> &mut Self {
        self.label(name);
        self.0.value(value);
        self.0.end_entry();
        self
    }

    pub fn finish(&mut self) -> Result {
        self.0.write(match (self.0.count, self.0.f.alternate()) {
            (0, _) => "",
            (_, true) => "}",
            (_, false) => " }",
        })
    }

    pub fn finish_non_exhaustive(&mut self) -> Result {
        self.0.finish_with_dots(" { .. }", ", .. }", "}")
    }
}

pub struct DebugTuple<'a, 'b> {
    entries: Entries<'a, 'b>,
    is_named: bool,
}

impl<'a, 'b> DebugTuple<'a, 'b> {
    pub(super) fn new(f: &'a mut Formatter<'b>, name: &str) -> Self {
        DebugTuple {
            entries: Entries::new(f, name),
            is_named: !name.is_empty(),
        }
    }

    pub fn field<T: Debug + ?Sized>(&mut self, value: &T) -> &mut Self {
        self.entries.entry("(", "(\n", value);
        self
    }

    pub fn finish(&mut self) -> Result {
        let entries = &mut self.entries;
        if entries.count == 1 && !self.is_named && !entries.f.alternate() {
            entries.write(",");
        }
        entries.write(if entries.count == 0 { "" } else { ")" })
    }

    pub fn finish_non_exhaustive(&mut self) -> Result {
        self.entries.finish_with_dots("(..)", ", ..)", ")")
    }
}

macro_rules! sequence {
    ($Name:ident, $open:literal, $close:literal) => {
        pub struct $Name<'a, 'b>(Entries<'a, 'b>);

        impl<'a, 'b> $Name<'a, 'b> {
            pub(super) fn new(f: &'a mut Formatter<'b>) -> Self {
                $Name(Entries::new(f, $open))
            }

            pub fn entry<T: Debug + ?Sized>(&mut self, entry: &T) -> &mut Self {
                self.0.entry("", "\n", entry);
                self
            }

            pub fn entries<D: Debug, I: IntoIterator<Item = D>>(
                &mut self,
                entries: I,
            ) -> &mut Self {
                for entry in entries {
                    self.entry(&entry);
                }
                self
            }

            pub fn finish(&mut self) -> Result {
                self.0.write($close)
            }

            pub fn finish_non_exhaustive(&mut self) -> Result {
                self.0
                    .finish_with_dots(concat!("..", $close), concat!(", ..", $close), $close)
            }
        }
    };
}

#[wanted_by(DebugList)]
sequence!(DebugList, "[", "]");
#[wanted_by(DebugSet)]
sequence!(DebugSet, "{", "}");

pub struct DebugMap<'a, 'b> {
    entries: Entries<'a, 'b>,
    has_key: bool,
}

impl<'a, 'b> DebugMap<'a, 'b> {
    pub(super) fn new(f: &'a mut Formatter<'b>) -> Self {
        DebugMap {
            entries: Entries::new(f, "{"),
            has_key: false,
        }
    }

    fn expect_key(&self, expected: bool, mistake: &str) {
        assert!(
            self.has_key == expected || self.entries.result.is_err(),
            "attempted to {mistake}"
        );
    }

    pub fn key<K: Debug + ?Sized>(&mut self, key: &K) -> &mut Self {
        self.expect_key(
            false,
            "begin a new map entry without completing the previous one",
        );
        self.entries.separate("", "\n");
        self.entries.enter();
        self.entries.value(key);
        self.entries.leave(": ");
        self.has_key = true;
        self
    }

    pub fn value<V: Debug + ?Sized>(&mut self, value: &V) -> &mut Self {
        self.expect_key(true, "format a map value before its key");
        self.entries.enter();
        self.entries.value(value);
        self.entries.end_entry();
        self.has_key = false;
        self
    }

    pub fn entry<K: Debug + ?Sized, V: Debug + ?Sized>(&mut self, key: &K, value: &V) -> &mut Self {
        self.key(key).value(value)
    }

    pub fn entries<K: Debug, V: Debug, I: IntoIterator<Item = (K, V)>>(
        &mut self,
        entries: I,
    ) -> &mut Self {
        for (key, value) in entries {
            self.entry(&key, &value);
        }
        self
    }

    pub fn finish(&mut self) -> Result {
        self.expect_key(false, "finish a map with a partial entry");
        self.entries.write("}")
    }

    pub fn finish_non_exhaustive(&mut self) -> Result {
        self.expect_key(false, "finish a map with a partial entry");
        self.entries.finish_with_dots("..}", ", ..}", "}")
    }
}
