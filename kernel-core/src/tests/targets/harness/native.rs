//! Assembles native code and runs it in this process.

use std::collections::HashMap;
use std::process::Command;

use crate::Native;
use crate::abi::{NativeEntry, NativeWork, Schedule};

use super::launch::Device;
use super::{Shape, succeed};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Aligned bytes, followed by some that must not change.
struct Padded {
    lines: Vec<Line>,
    size: usize,
}

impl Padded {
    const CANARY: u8 = 0xa5;

    fn new(bytes: &[u8]) -> Padded {
        let mut lines = vec![Line([Self::CANARY; 64]); bytes.len() / 64 + 5];
        for (line, chunk) in lines.iter_mut().zip(bytes.chunks(64)) {
            line.0[..chunk.len()].copy_from_slice(chunk);
        }
        let size = bytes.len();
        Padded { lines, size }
    }

    fn address(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    fn into_bytes(self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.lines.iter().flat_map(|line| line.0).collect();
        let canary = bytes.split_off(self.size);
        assert!(
            canary.iter().all(|&byte| byte == Self::CANARY),
            "a write past the end"
        );
        bytes
    }
}

fn has_feature(name: &str) -> bool {
    #[cfg(target_arch = "x86_64")]
    match name {
        "avx2" => return is_x86_feature_detected!("avx2"),
        "avx512f" => return is_x86_feature_detected!("avx512f"),
        "avx512vl" => return is_x86_feature_detected!("avx512vl"),
        "avx512bw" => return is_x86_feature_detected!("avx512bw"),
        "avx512dq" => return is_x86_feature_detected!("avx512dq"),
        "avx512cd" => return is_x86_feature_detected!("avx512cd"),
        "fma" => return is_x86_feature_detected!("fma"),
        "bmi1" => return is_x86_feature_detected!("bmi1"),
        "bmi2" => return is_x86_feature_detected!("bmi2"),
        "lzcnt" => return is_x86_feature_detected!("lzcnt"),
        "popcnt" => return is_x86_feature_detected!("popcnt"),
        _ => {}
    }
    panic!("`{name}` is not a known feature")
}

pub struct NativeCode {
    pub native: Native,
    library: libloading::Library,
}

impl NativeCode {
    pub fn new(native: Native) -> NativeCode {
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
        NativeCode {
            native,
            library: library.unwrap(),
        }
    }

    /// Each variant that this processor can run.
    pub fn devices(&self) -> Vec<Variant<'_>> {
        // SAFETY: `new` defines this symbol as an array of the entries.
        let entries = *unsafe { self.library.get::<*const NativeEntry>(b"entries") }.unwrap();
        let variants = self.native.variants.iter().enumerate();
        let runnable = variants.filter(|(_, v)| v.features.iter().all(|name| has_feature(name)));
        // SAFETY: the array has an element for each variant.
        let entries = runnable.map(|(at, variant)| (variant, unsafe { *entries.add(at) }));
        let native = &self.native;
        entries
            .map(|(variant, entry)| Variant {
                symbol: &variant.symbol,
                native,
                entry,
                buffers: HashMap::new(),
            })
            .collect()
    }
}

pub struct Variant<'a> {
    pub symbol: &'a str,
    native: &'a Native,
    entry: NativeEntry,
    buffers: HashMap<u64, Padded>,
}

impl Device for Variant<'_> {
    fn upload(&mut self, bytes: &[u8]) -> u64 {
        let mut buffer = Padded::new(bytes);
        let address = buffer.address() as u64;
        self.buffers.insert(address, buffer);
        address
    }

    fn download(&mut self, address: u64, _: usize) -> Vec<u8> {
        self.buffers.remove(&address).unwrap().into_bytes()
    }

    /// Splits the work unevenly, so that calls start and end in the middle of rows.
    fn run(&mut self, shape: Shape, params: &[u8]) -> Option<()> {
        let (native, entry, mut params) = (self.native, self.entry, Padded::new(params));
        let bytes =
            (native.workspace).bytes(shape.block.iter().product(), shape.dynamic_shared_bytes);
        let mut workspace = Padded::new(&vec![0; bytes as usize]);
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
                workspace: workspace.address(),
                pause: keep_spinning,
            };
            // SAFETY: the block and the work follow the ABI, and tests size their buffers.
            unsafe { entry(params.address(), &work) };
        }
        workspace.into_bytes();
        Some(())
    }
}

extern "C" fn keep_spinning(_: *const NativeWork) -> bool {
    false
}
