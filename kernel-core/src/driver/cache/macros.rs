//! Expansions of procedural macros, and how a kernel depends on them.
//!
//! A dependency's macros ran when it was built, so their output is stored for as long as that build
//! lasts. rustc runs those of the crate being built every time, and they may read any file or variable.
//! So nothing is stored for them: they run again, and a cached kernel holds only if they give the same.
//! A macro that remembers other uses must see them all and in order, so it is neither stored nor run alone.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::digest;
use super::recorder::Recorder;
use crate::stored::Stored;
use crate::{
    Invocation, MacroCrate, MacroCrateSettings, MacroEnvironment, MacroKind, Token, TokenKind,
};

/// A crate of procedural macros that `dependent` knows as `name`.
pub struct RecordedMacros {
    pub library: Arc<dyn MacroCrate>,
    pub dependent: Recorder,
    pub name: String,
    /// Each expansion asks, so the store is read once.
    pub has_state: OnceLock<bool>,
}

impl RecordedMacros {
    /// What `ask` gives, or gave for `question` in an earlier build.
    fn stored<T: Stored>(
        &self,
        question: impl Hash,
        ask: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, String> {
        let store = &self.dependent.store;
        let key = digest((store.compiler, self.settings(), question));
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
            // A format string may name a value.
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
            (self.dependent).record_expansion(&self.name, invocation, digest(&output));
        }
        // Only a macro of a dependency can name the local crate's values.
        if caller.is_none() || names.contains("macro_rules") {
            self.dependent.record_text(names);
        }
        output
    }
}
