//! Compiles IR text, and runs it on every variant of the native code and on the simulator.

mod guard;
mod launch;
mod native;
mod shape;
mod simulator;
mod versions;

use std::process::Command;

use crate::eval::Argument;
use crate::ir::{self, Kernel, KernelParam, Op, Scope};
use crate::target::{Cpu, Nvptx, Settings, Target, Vectorise};
use crate::{Config, Native, Properties, Ptx, Report};
pub use guard::passes;
pub use launch::Outcome;
use native::NativeCode;
pub use shape::Shape;
pub use versions::EveryVersion;

pub struct Case {
    pub kernel: Kernel,
    pub settings: Settings,
    pub gpu: Nvptx,
}

impl Case {
    pub fn new(text: &str) -> Case {
        let kernel = ir::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        ir::verify(&kernel).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut properties = Properties::default();
        ir::walk(&kernel.module.functions[kernel.entry].body, &mut |inst| {
            let is_barrier = inst.op == Op::Barrier(Scope::Block);
            properties.uses_barrier |= is_barrier;
            properties.uses_warp |= inst.op.is_convergent() && !is_barrier;
        });
        let config = Config {
            host_triple: format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
            symbol_prefix: "test".to_owned(),
            ..Config::default()
        };
        let settings = Settings {
            small: None,
            name: "main".to_owned(),
            properties,
            block: None,
            config,
        };
        Case {
            kernel,
            settings,
            gpu: Nvptx::OLDEST,
        }
    }

    pub fn with_block(mut self, block: [u32; 3]) -> Case {
        self.settings.block = Some(block);
        self
    }

    /// The PTX, which ptxas must accept if [`USE_PTXAS`] is set.
    pub fn ptx(&self) -> Ptx {
        let ptx = self
            .gpu
            .compile(&self.kernel, &self.settings, &mut Report::default());
        let ptx = ptx.unwrap_or_else(|error| panic!("{error}\n{}", self.kernel));
        if std::env::var_os(USE_PTXAS).is_some() {
            assemble_ptx(&ptx.text, self.gpu.arch);
        }
        ptx
    }

    pub fn native(&self) -> Native {
        let native = Cpu.compile_with(
            Vectorise::IfLegal,
            &self.kernel,
            &self.settings,
            &mut Report::default(),
        );
        let native = native.unwrap_or_else(|error| panic!("{error}\n{}", self.kernel));
        native.expect("a supported host")
    }

    pub fn load(&self) -> Loaded {
        Loaded::new(self.native(), self.ptx(), self.kernel.params.clone())
    }
}

fn succeed(command: &mut Command, input: &str) {
    let output = command.output().expect("the tool starts");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}\n{input}");
}

/// The variable that makes [`Case::ptx`] pass its result to ptxas.
pub const USE_PTXAS: &str = "KERNEL_TEST_USE_PTXAS";

fn assemble_ptx(text: &str, min_arch: u32) {
    for arch in cuda_tools::ARCHS
        .into_iter()
        .filter(|&arch| arch >= min_arch)
    {
        if let Err(log) = cuda_tools::ptxas(text, arch, &["-lineinfo"]) {
            panic!("{log}\n{text}");
        }
    }
}

pub fn simulate(ptx: &Ptx, params: &[KernelParam], shape: Shape, args: &[Argument]) -> Outcome {
    launch::launch(simulator::Simulator::new(ptx), params, shape, args).expect("it has no guard")
}

/// A kernel that is ready to run.
pub struct Loaded {
    pub code: NativeCode,
    pub ptx: Ptx,
    params: Vec<KernelParam>,
}

impl Loaded {
    pub fn new(native: Native, ptx: Ptx, params: Vec<KernelParam>) -> Loaded {
        let code = NativeCode::new(native);
        Loaded { code, ptx, params }
    }

    /// Launches each variant that this processor can run.
    pub fn run_on_cpu(&self, shape: Shape, args: &[Argument]) -> Vec<Outcome> {
        let devices = self.code.devices().into_iter();
        devices
            .map(|device| {
                launch::launch(device, &self.params, shape, args).expect("it has no guard")
            })
            .collect()
    }

    /// Launches those, and the PTX.
    pub fn run(&self, shape: Shape, args: &[Argument]) -> Vec<Outcome> {
        let mut outcomes = self.run_on_cpu(shape, args);
        outcomes.push(simulate(&self.ptx, &self.params, shape, args));
        outcomes
    }

    /// The memory arguments after a launch that does not panic, on which all variants agree.
    pub fn results(&self, shape: Shape, args: &[Argument]) -> Vec<Vec<u8>> {
        let outcomes = self.run(shape, args);
        assert!(
            outcomes.iter().all(|outcome| *outcome == outcomes[0]),
            "variants differ"
        );
        assert_eq!(outcomes[0].panic, None);
        let memory = outcomes[0].args.iter().filter_map(|arg| match arg {
            Argument::Memory(bytes) => Some(bytes.clone()),
            Argument::Scalar(_) => None,
        });
        memory.collect()
    }
}

/// Little-endian numbers of `N` bytes each.
pub fn words<const N: usize>(bytes: &[u8]) -> Vec<u64> {
    let word = |chunk: &[u8]| {
        chunk
            .iter()
            .rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    bytes.chunks(N).map(word).collect()
}

/// A buffer of numbers of `N` bytes each.
pub fn buffer<const N: usize>(numbers: impl IntoIterator<Item = u64>) -> Argument {
    let bytes = |number: u64| number.to_le_bytes().into_iter().take(N);
    Argument::Memory(numbers.into_iter().flat_map(bytes).collect())
}

pub fn zeros(bytes: u64) -> Argument {
    Argument::Memory(vec![0; bytes as usize])
}
