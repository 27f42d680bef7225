//! Shows the compiler's diagnostics at the user's tokens.

use kernel_core::{Diagnostic, Position};
use proc_macro2::{Span, TokenStream, TokenTree};

use super::{Instance, Kernel};
use crate::build;
use crate::error::compile_error;

/// The diagnostics of all of a kernel's instances.
pub struct Report<'a> {
    kernel: &'a Kernel,
    /// Each distinct diagnostic, with the names of the generic instances that have it.
    errors: Vec<(Diagnostic, Vec<String>)>,
}

impl<'a> Report<'a> {
    pub fn new(kernel: &'a Kernel) -> Report<'a> {
        Report {
            kernel,
            errors: Vec::new(),
        }
    }

    /// Records why an instance failed, and gives that as text.
    pub fn add(&mut self, instance: &Instance, diagnostics: Vec<Diagnostic>) -> String {
        let mut reason = format!("kernel `{}` cannot be compiled", self.kernel.name());
        for diagnostic in diagnostics {
            reason += &format!("\n{diagnostic}");
            let name = (!instance.arguments.is_empty()).then(|| match diagnostic.frames.first() {
                Some(frame) => format!("`{}`", frame.function),
                None => format!("`{}<{}>`", self.kernel.name(), instance.texts().join(", ")),
            });
            match self
                .errors
                .iter_mut()
                .find(|(known, _)| is_same_error(known, &diagnostic))
            {
                Some((_, instances)) => {
                    instances.extend(name.filter(|name| !instances.contains(name)))
                }
                None => self.errors.push((diagnostic, name.into_iter().collect())),
            }
        }
        reason
    }

    /// The errors, except those for which rustc has a better one. The stub of a refused instance fails any
    /// build that generates code, whatever is left out here.
    pub fn emit(&self) -> TokenStream {
        self.errors
            .iter()
            .filter(|(diagnostic, _)| !(diagnostic.defers_to_rustc && build::rustc_has_errors()))
            .map(|(diagnostic, instances)| self.show(diagnostic, instances))
            .collect()
    }

    fn show(&self, diagnostic: &Diagnostic, instances: &[String]) -> TokenStream {
        let token = diagnostic
            .frames
            .first()
            .and_then(|frame| find_token(self.kernel.tokens.clone(), &frame.position));
        let mut text = diagnostic.message.clone();
        if token.is_none() || diagnostic.frames.len() > 1 {
            for frame in &diagnostic.frames {
                text += &format!("\n  in {frame}");
            }
        }
        if !instances.is_empty() {
            text += &format!("\nnote: when compiling {}", instances.join(" and "));
        }
        if let Some(help) = &diagnostic.help {
            text += &format!("\nhelp: {help}");
        }
        let span = token.unwrap_or(self.kernel.signature.ident.span());
        compile_error(syn::Error::new(span, text))
    }
}

/// Frames are compared by position, as their names differ between instances. Those in dependencies are
/// left out, since the user can only change the call that leads there.
fn is_same_error(a: &Diagnostic, b: &Diagnostic) -> bool {
    fn places(diagnostic: &Diagnostic) -> impl Iterator<Item = &Position> {
        let own = diagnostic
            .frames
            .iter()
            .filter(|frame| frame.dependency.is_none());
        own.map(|frame| &frame.position)
    }
    a.message == b.message && places(a).eq(places(b))
}

fn find_token(tokens: TokenStream, position: &Position) -> Option<Span> {
    let starts_there = |span: &Span| build::position(*span).as_ref() == Some(position);
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find_token(group.stream(), position).or_else(|| {
            [group.span(), group.span_close()]
                .into_iter()
                .find(starts_there)
        }),
        _ => Some(token.span()).filter(starts_there),
    })
}
