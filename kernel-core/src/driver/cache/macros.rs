//! Records the expansions of procedural macros, and how a kernel depends on them.
//!
//! A dependency's macros ran when it was built, so their output is stored until it is built again.
//! rustc runs the local crate's macros in every build, and they may read any file or variable. So
//! their output is not stored: they run again, and a cached kernel is valid only if they give the
//! same output. A macro that keeps state must see all its invocations in order, so it is never
//! stored or run alone.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::fingerprint;
use super::recorder::Recorder;
use crate::stored::Stored;
use crate::{
    Invocation, MacroCrate, MacroCrateSettings, MacroEnvironment, MacroKind, Token, TokenKind,
};

/// A crate of procedural macros whose expansions are recorded. The crate `dependent` knows it as
/// `name`.
pub struct RecordedMacros {
    pub library: Arc<dyn MacroCrate>,
    pub dependent: Recorder,
    pub name: String,
    /// Every expansion needs this, so it is read from the store only once.
    pub has_state: OnceLock<bool>,
}

impl RecordedMacros {
    /// Returns the result that an earlier build stored for `query`, or else calls `ask` and stores
    /// its result.
    fn stored<T: Stored>(
        &self,
        query: impl Hash,
        ask: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, String> {
        let store = &self.dependent.store;
        let key = fingerprint((store.compiler, self.settings(), query));
        if let Some(answer) = store.read(key).and_then(|entry| T::read(&mut &entry[..])) {
            return Ok(answer);
        }
        let (answer, mut entry) = (ask()?, Vec::new());
        answer.write(&mut entry);
        // A cache that cannot be written only makes the next build slower.
        let _ = store.write(key, entry);
        Ok(answer)
    }
}

fn add_names(tokens: &[Token], text: &mut String) {
    for token in tokens {
        match &token.kind {
            // Literals count too, because a format string may name a value.
            TokenKind::Ident(word) | TokenKind::Literal(word) => text.extend([word, " "]),
            TokenKind::Group(_, inside) => add_names(inside, text),
            TokenKind::Punct(..) => {}
        }
    }
}

impl MacroCrate for RecordedMacros {
    fn settings(&self) -> &MacroCrateSettings {
        self.library.settings()
    }

    fn macros(&self) -> Result<Vec<(String, MacroKind)>, String> {
        self.stored((), || self.library.macros())
    }

    fn has_helper(&self, derive: &str, attribute: &str) -> Result<bool, String> {
        self.stored((derive, attribute), || {
            self.library.has_helper(derive, attribute)
        })
    }

    fn has_state(&self) -> bool {
        let read = || self.stored("state", || Ok(self.library.has_state())) == Ok(true);
        *self.has_state.get_or_init(read)
    }

    fn expand(
        &self,
        invocation: &Invocation,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String> {
        let expand = || self.library.expand(invocation, caller);
        let output = match caller {
            _ if self.has_state() => {
                self.dependent.record_macro_state();
                expand()
            }
            Some(_) => self.stored((invocation, caller), expand),
            None => expand(),
        };
        let mut names = String::new();
        add_names(output.as_deref().unwrap_or_default(), &mut names);
        if caller.is_none() {
            (self.dependent).record_expansion(&self.name, invocation, fingerprint(&output));
        }
        // A macro that ran in a dependency can name the local crate's values only through a
        // `macro_rules!` that it defined.
        if caller.is_none() || names.contains("macro_rules") {
            self.dependent.record_text(names);
        }
        output
    }
}
