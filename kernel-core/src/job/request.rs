//! A request for one artefact of one function.

use super::{Config, ParamKind};

/// What [`Compiler::emit`](crate::Compiler::emit) is asked to make.
#[derive(Clone, Debug)]
pub struct Request {
    /// The name of a free function, which no other in the crate may have.
    pub function: String,
    /// Its generic arguments as source text, such as `f64` and `4`.
    pub generic_args: Vec<String>,
    /// How it is called.
    pub role: Role,
    /// What it runs on.
    pub processor: Processor,
    /// How far it is taken.
    pub format: Format,
    /// How it is compiled. The native processor needs `host_triple`.
    pub config: Config,
}

/// How a function is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// By a launch, with parameters of these kinds.
    Kernel(Vec<ParamKind>),
    /// By other code, under its own name. Numbers and addresses are passed as in C, and an
    /// aggregate as its scalars. It may not panic, print or ask about its thread.
    Function,
}

/// What code runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// An NVIDIA GPU, through PTX.
    Ptx,
    /// The processor of the config's `host_triple`.
    Native,
}

/// A stage of compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Our IR after its passes, as text.
    Ir,
    /// LLVM IR after its passes, as text.
    Llvm,
    /// PTX or native assembly, as text.
    Assembly,
    /// An ELF object file, for the native processor alone.
    Object,
}
