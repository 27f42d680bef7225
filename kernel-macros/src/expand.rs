//! Expands the kernel attribute: parses it, compiles each instance, and emits the stub.

use kernel_core::{Diagnostic, Job, KernelItem};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

use crate::build::{self, Build, Manifest};
use crate::error::compile_error;
use crate::kernel::{self, Description, Instance, Kernel, Options, Report};
use crate::stub::{Outcome, Stub};

/// Returns the items to add beside a kernel's function. Even after an error they include a stub with
/// the right signature, so that the error does not cause others.
pub fn kernel(option_tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Vec::new();
    let kernel = match Kernel::parse(item, &mut errors) {
        Ok(kernel) => kernel,
        Err(error) => return compile_error(error),
    };
    let build = current_build(&mut errors);
    let defaults = build.map_or(&[][..], |build| &build.manifest.defaults);
    let options = Options::parse(defaults, option_tokens.clone(), &mut errors);
    let description = (options
        .is_exported
        .then(|| Description::new(&kernel, option_tokens, defaults)))
    .and_then(|description| description.map_err(|error| errors.push(error)).ok());
    let mut instances = Instance::list(&kernel, &options, &mut errors);
    if !errors.is_empty() {
        instances.clear();
    }
    let description = description.filter(|_| errors.is_empty());

    let root = Root {
        item: KernelItem {
            name: kernel.name(),
            position: build::position(kernel.signature.ident.span()),
            body: Some(kernel.body.to_string()),
        },
        tokens: kernel.tokens.clone(),
        ordinal: None,
    };
    let (outcomes, report) = compile_all(build, &kernel, &options, &instances, &root);
    let is_compiled = |outcome: &Outcome| matches!(outcome, Outcome::Compiled(_));
    if !outcomes.iter().any(is_compiled)
        && let Some(Err(error)) = build.map(|build| kernel.require_free(build))
    {
        return compile_error(error);
    }
    let stub = Stub {
        kernel: &kernel,
        options: &options,
        runtime: build::runtime_path(),
        path: kernel.signature.ident.to_token_stream(),
        site: description.as_ref().map(|_| code!(())),
    };
    let mut tokens = stub.emit(instances.iter().zip(&outcomes));
    tokens.extend(description.map(|description| stub.describing_macro(&description)));
    tokens.extend(errors.into_iter().map(compile_error));
    tokens.extend(report);
    tokens
}

/// The function of this crate that the compiler starts from: a kernel, or what `instances!` made.
pub struct Root {
    pub item: KernelItem,
    /// The whole function, for use when the crate's source cannot be read.
    pub tokens: TokenStream,
    /// If `instances!` made it, how many identical ones came before. Its name is then an internal
    /// one, which diagnostics should not show.
    pub ordinal: Option<usize>,
}

impl Root {
    fn reword(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let lost = format!("cannot find `{}` in the crate's source", self.item.name);
        for diagnostic in diagnostics.iter_mut().filter(|_| self.ordinal.is_some()) {
            diagnostic.message =
                (diagnostic.message).replace(&lost, "cannot find this use in the crate's source");
        }
        diagnostics
    }
}

pub fn current_build(errors: &mut Vec<syn::Error>) -> Option<&'static Build> {
    Build::current().unwrap_or_else(|message| {
        errors.push(syn::Error::new(Span::call_site(), message));
        None
    })
}

/// Compiles each instance. The tokens are the compiler's errors and cargo's rebuild triggers.
pub fn compile_all(
    build: Option<&Build>,
    kernel: &Kernel,
    options: &Options,
    instances: &[Instance],
    root: &Root,
) -> (Vec<Outcome>, TokenStream) {
    let mut report = Report::new(kernel);
    let outcomes = (instances.iter())
        .map(|instance| match build {
            Some(build) => match compile(build, kernel, options, instance, root) {
                Ok(compiled) => Outcome::Compiled(Box::new(compiled)),
                Err(diagnostics) => Outcome::Refused(report.add(instance, diagnostics)),
            },
            None => Outcome::Refused(format!(
                "kernel `{}` was not compiled, as its attribute did not run in rustc",
                kernel.name()
            )),
        })
        .collect();
    let mut tokens = report.emit();
    tokens.extend(build.map(|_| rebuild_triggers()));
    (outcomes, tokens)
}

fn compile(
    build: &Build,
    kernel: &Kernel,
    options: &Options,
    instance: &Instance,
    root: &Root,
) -> Result<kernel_core::Compiled, Vec<Diagnostic>> {
    let dump_folder = kernel::dump_folder(&instance.label(kernel));
    let mut config = options.config();
    config.host_triple = build.triple.clone();
    config.symbol_prefix = build.fresh_symbol_prefix(&instance.label(kernel));
    config.keep_stages = dump_folder.is_some();
    let job = Job {
        kernel: root.item.clone(),
        generic_args: (root.ordinal)
            .map_or_else(|| instance.texts(), |ordinal| vec![ordinal.to_string()]),
        param_kinds: kernel.params.iter().map(|param| param.kind).collect(),
        config,
    };
    let compiled = (build.compile(job, options.newer_archs(), &root.tokens))
        .map_err(|diagnostics| root.reword(diagnostics))?;
    if let Some(folder) = dump_folder {
        kernel::dump(&folder, &compiled).map_err(|error| {
            vec![Diagnostic::new(format!(
                "cannot write KERNEL_DUMP to {}: {error}",
                folder.display()
            ))]
        })?;
    }
    Ok(compiled)
}

/// Tells cargo of the inputs that are not Rust source.
fn rebuild_triggers() -> TokenStream {
    let mut tokens = code!(
        const _: ::core::option::Option<&::core::primitive::str> =
            ::core::option_env!("KERNEL_DUMP");
    );
    if Manifest::path().is_some() {
        tokens.extend(code! {
            const _: &[::core::primitive::u8] = ::core::include_bytes!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
        });
    }
    tokens
}

/// Gives a hidden item whose documentation is the crate's source.
pub fn device_library() -> syn::Result<TokenStream> {
    let build = Build::current().map_err(|message| syn::Error::new(Span::call_site(), message))?;
    let Some(library) = build.and_then(Build::embedded_library) else {
        return Ok(TokenStream::new());
    };
    Ok(code! {
        #[doc(hidden)]
        #[doc = #library]
        pub mod __kernel_device_library {}
    })
}
