//! rustc's build of the generated kernels. It is not optimised, as rustc shares LLVM's bugs.

use super::program::Program;

pub struct Oracle(libloading::Library);

impl Oracle {
    pub fn new(programs: &[(u64, Program)]) -> Oracle {
        let mut text = include_str!("oracle.txt").to_owned();
        for (seed, program) in programs {
            let positions: String = (0..program.buffers.len())
                .map(|at| format!(" {at}"))
                .collect();
            text += &format!("{}entry!(run{seed}, k{seed},{positions});\n", program.text);
        }
        let folder = tempfile::tempdir().unwrap();
        let flags = "--edition=2021 --crate-type=cdylib -Copt-level=0 -Cpanic=abort";
        crate::tests::fuzz::oracle::build(folder.path(), &text, flags);
        let path = folder.path().join(libloading::library_filename("main"));
        // SAFETY: the library has no initialisers but std's.
        Oracle(unsafe { libloading::Library::new(path) }.unwrap())
    }

    /// The buffers after a launch. Each is given with its length as the ABI has it.
    pub fn run(&self, seed: u64, threads: u64, buffers: &[(Vec<u8>, u64)]) -> Vec<Vec<u8>> {
        let aligned =
            |bytes: &[u8]| -> Vec<u64> { crate::tests::targets::harness::words::<8>(bytes) };
        let mut copies: Vec<_> = buffers.iter().map(|(bytes, _)| aligned(bytes)).collect();
        let pairs = (copies.iter_mut().zip(buffers))
            .map(|(copy, (_, length))| [copy.as_mut_ptr() as u64, *length]);
        let pairs: Vec<_> = pairs.collect();
        type Entry = unsafe extern "C" fn(u64, *const [u64; 2]);
        // SAFETY: `entry!` defines the symbol with this type, and the buffers suit the program.
        unsafe {
            self.0
                .get::<Entry>(format!("run{seed}").as_bytes())
                .unwrap()(threads, pairs.as_ptr())
        };
        let bytes = |(copy, (old, _)): (&Vec<u64>, &(Vec<u8>, u64))| {
            copy.iter()
                .flat_map(|word| word.to_le_bytes())
                .take(old.len())
                .collect()
        };
        copies.iter().zip(buffers).map(bytes).collect()
    }
}
