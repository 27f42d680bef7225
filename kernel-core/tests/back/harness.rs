//! Compiles IR text, and runs it as the runtime would.

use std::path::PathBuf;
use std::process::Command;

use kernel_core::abi::{self, NativeWork, Schedule};
use kernel_core::back::{Cpu, Gpu, Settings, Target, Vectorise};
use kernel_core::eval::Argument;
use kernel_core::ir::{self, Kernel, KernelParam, Op, Scope};
use kernel_core::{Config, Native, Properties, Ptx, Report};

pub const TAG: u64 = 0x7a67;

pub struct Case {
    pub kernel: Kernel,
    pub settings: Settings,
}

impl Case {
    pub fn new(text: &str) -> Case {
        let kernel = ir::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        ir::verify(&kernel).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut properties = Properties {
            min_arch: 75,
            ..Properties::default()
        };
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
            name: "main".to_owned(),
            properties,
            block: None,
            config,
        };
        Case { kernel, settings }
    }

    pub fn with_block(mut self, block: [u32; 3]) -> Case {
        self.settings.block = Some(block);
        self
    }

    /// The PTX, once ptxas has taken it.
    pub fn ptx(&self) -> Ptx {
        let ptx = Gpu.compile(&self.kernel, &self.settings, &mut Report::default());
        let ptx = ptx.unwrap_or_else(|error| panic!("{error}\n{}", self.kernel));
        assemble_ptx(&ptx.text, self.settings.properties.min_arch);
        ptx
    }

    pub fn native(&self) -> Native {
        let native = Cpu.compile_with(
            Vectorise::WherePossible,
            &self.kernel,
            &self.settings,
            &mut Report::default(),
        );
        let native = native.unwrap_or_else(|error| panic!("{error}\n{}", self.kernel));
        native.expect("a supported host")
    }

    pub fn load(&self) -> Loaded {
        Loaded::new(self.native(), &self.kernel.params)
    }
}

fn succeed(command: &mut Command, input: &str) {
    let output = command.output().expect("the tool starts");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}\n{input}");
}

fn assemble_ptx(text: &str, min_arch: u32) {
    let Some(tools) = std::env::var_os("CUDA_TOOLS") else {
        let required = std::env::var("KERNEL_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
        assert!(!required, "CUDA_TOOLS is not set");
        return eprintln!("skipped ptxas: CUDA_TOOLS is not set");
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kernel.ptx"), text).unwrap();
    for arch in [75, 90, 120].into_iter().filter(|&arch| arch >= min_arch) {
        let mut ptxas = Command::new(PathBuf::from(&tools).join("bin/ptxas"));
        ptxas.args([&format!("-arch=sm_{arch}"), "-lineinfo", "kernel.ptx"]);
        succeed(ptxas.current_dir(&folder), text);
    }
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: [u64; 3],
    pub block: [u64; 3],
    pub dynamic_shared_bytes: u64,
}

impl Shape {
    pub fn new(threads: [u64; 3], block: [u64; 3]) -> Shape {
        Shape {
            threads,
            block,
            dynamic_shared_bytes: 0,
        }
    }

    pub fn line(threads: u64) -> Shape {
        Shape::new([threads, 1, 1], [64, 1, 1])
    }

    pub fn count(&self) -> u64 {
        self.threads.iter().product()
    }

    fn grid(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.threads[axis].div_ceil(self.block[axis]))
    }

    pub fn global_idx(&self, index: u64) -> [u64; 3] {
        let [x, y, _] = self.threads;
        [index % x, index / x % y, index / x / y]
    }

    /// What the thread with this `index()` should be told.
    pub fn answer(&self, index: u64, query: ir::Query) -> u64 {
        use ir::Query::*;
        let global = self.global_idx(index);
        let thread = [0, 1, 2].map(|axis| global[axis] % self.block[axis]);
        match query {
            IsDevice => 1,
            Arch => 0,
            ThreadIdx(axis) => thread[axis as usize],
            BlockIdx(axis) => global[axis as usize] / self.block[axis as usize],
            BlockDim(axis) => self.block[axis as usize],
            GridDim(axis) => self.grid()[axis as usize],
            GlobalIdx(axis) => global[axis as usize],
            GlobalDim(axis) => self.threads[axis as usize],
            Index => index,
            ThreadCount => self.count(),
            Lane => (thread[0] + self.block[0] * (thread[1] + self.block[1] * thread[2])) % 32,
            DynamicSharedBytes => self.dynamic_shared_bytes,
        }
    }
}

/// What a launch left behind.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub args: Vec<Argument>,
    /// The words of the panic record, if a thread panicked.
    pub panic: Option<Vec<u64>>,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Aligned bytes, followed by some that must not change.
struct Guarded {
    lines: Vec<Line>,
    size: usize,
}

impl Guarded {
    const GUARD: u8 = 0xa5;

    fn new(bytes: &[u8]) -> Guarded {
        let mut lines = vec![Line([Self::GUARD; 64]); bytes.len() / 64 + 5];
        for (line, chunk) in lines.iter_mut().zip(bytes.chunks(64)) {
            line.0[..chunk.len()].copy_from_slice(chunk);
        }
        let size = bytes.len();
        Guarded { lines, size }
    }

    fn address(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    fn into_bytes(self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.lines.iter().flat_map(|line| line.0).collect();
        let guard = bytes.split_off(self.size);
        assert!(
            guard.iter().all(|&byte| byte == Self::GUARD),
            "a write past the end"
        );
        bytes
    }
}

type Entry = unsafe extern "C" fn(*const u8, *const NativeWork);

/// Native code in this process.
pub struct Loaded {
    pub native: Native,
    params: Vec<KernelParam>,
    library: libloading::Library,
}

fn has_feature(name: &str) -> bool {
    #[cfg(target_arch = "x86_64")]
    match name {
        "avx2" => return is_x86_feature_detected!("avx2"),
        "fma" => return is_x86_feature_detected!("fma"),
        "bmi1" => return is_x86_feature_detected!("bmi1"),
        "bmi2" => return is_x86_feature_detected!("bmi2"),
        "lzcnt" => return is_x86_feature_detected!("lzcnt"),
        "popcnt" => return is_x86_feature_detected!("popcnt"),
        _ => {}
    }
    panic!("`{name}` is not a known feature")
}

impl Loaded {
    fn new(native: Native, params: &[KernelParam]) -> Loaded {
        let mut text = native.assembly.clone() + ".data\n.balign 8\n.globl entries\nentries:\n";
        text.extend(
            native
                .variants
                .iter()
                .map(|variant| format!(".quad {}\n", variant.symbol)),
        );
        text += ".section .note.GNU-stack,\"\",%progbits\n";
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("native.s"), &text).unwrap();
        let mut cc = Command::new("cc");
        cc.args([
            "-shared",
            "-Wl,--no-undefined",
            "native.s",
            "-o",
            "native.so",
            "-lm",
        ]);
        succeed(cc.current_dir(&folder), &text);
        // SAFETY: the library has no initialisers of its own.
        let library = unsafe { libloading::Library::new(folder.path().join("native.so")) };
        Loaded {
            native,
            params: params.to_vec(),
            library: library.unwrap(),
        }
    }

    /// Launches each variant that this processor can run.
    pub fn run(&self, shape: Shape, args: &[Argument]) -> Vec<Outcome> {
        // SAFETY: `new` defines this symbol as an array of the entries.
        let entries = *unsafe { self.library.get::<*const Entry>(b"entries") }.unwrap();
        let variants = self.native.variants.iter().enumerate();
        let runnable = variants.filter(|(_, v)| v.features.iter().all(|name| has_feature(name)));
        // SAFETY: the array has an element for each variant.
        let entries = runnable.map(|(at, _)| unsafe { *entries.add(at) });
        entries
            .map(|entry| self.launch(entry, shape, args))
            .collect()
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

    fn launch(&self, entry: Entry, shape: Shape, args: &[Argument]) -> Outcome {
        let mut record = Guarded::new(&[0; abi::PANIC_RECORD_BYTES as usize]);
        let (offsets, size) = abi::param_offsets(&self.params);
        let [x, y, z] = shape.threads;
        let header = [record.address() as u64, TAG, x, y, z];
        let mut block = header.map(u64::to_le_bytes).concat();
        let mut buffers = Vec::new();
        for ((param, arg), offset) in self.params.iter().zip(args).zip(offsets) {
            block.resize(offset as usize, 0);
            let mut buffer = None;
            match (param, arg) {
                (KernelParam::Scalar(ty), Argument::Scalar(bits)) => {
                    block.extend(&bits.to_le_bytes()[..ty.size() as usize]);
                }
                (KernelParam::Bytes { .. }, Argument::Memory(bytes)) => block.extend(bytes),
                (_, Argument::Memory(bytes)) => {
                    let address = buffer.insert(Guarded::new(bytes)).address();
                    block.extend((address as u64).to_le_bytes());
                }
                _ => panic!("{arg:?} does not suit {param:?}"),
            }
            buffers.push(buffer);
        }
        assert_eq!(block.len() as u64, size);
        self.call(entry, shape, Guarded::new(&block));

        let record = words::<8>(&record.into_bytes());
        let after = |(buffer, arg): (Option<Guarded>, &Argument)| {
            buffer.map_or_else(
                || arg.clone(),
                |buffer| Argument::Memory(buffer.into_bytes()),
            )
        };
        Outcome {
            args: buffers.into_iter().zip(args).map(after).collect(),
            panic: (record[0] != 0).then_some(record),
        }
    }

    /// Splits the work unevenly, so that calls start and end in the middle of rows.
    fn call(&self, entry: Entry, shape: Shape, mut params: Guarded) {
        let native = &self.native;
        let threads = shape.block.iter().product::<u64>().next_multiple_of(32);
        let fixed = native.scratch_per_block + shape.dynamic_shared_bytes;
        let mut scratch = Guarded::new(&vec![
            0;
            (fixed + native.scratch_per_thread * threads) as usize
        ]);
        let units = match native.schedule {
            Schedule::Threads => shape.count(),
            Schedule::Blocks => shape.grid().iter().product(),
        };
        for [first, end] in [[0, units * 2 / 7], [units * 2 / 7, units]] {
            let work = NativeWork {
                first,
                end,
                grid_dim: shape.grid(),
                block_dim: shape.block,
                dynamic_shared_bytes: shape.dynamic_shared_bytes,
                scratch: scratch.address(),
            };
            // SAFETY: the block and the work follow the ABI, and tests size their buffers.
            unsafe { entry(params.address(), &work) };
        }
        scratch.into_bytes();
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
