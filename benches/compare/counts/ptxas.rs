//! Assembles PTX with ptxas, and takes static counts of the machine code.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use sass_interpreter::{Instruction, Listing};

use crate::baseline::{cuda_tool, output};

pub struct Assembled {
    /// The machine code and its variables, as nvdisasm prints it.
    pub listing: String,
    pub registers: u64,
    pub stack_bytes: u64,
    /// Spill stores and loads together.
    pub spill_bytes: u64,
    /// With the subroutines that it calls.
    pub instructions: u64,
    /// The instructions of the longest of the most deeply nested loops, or 0.
    pub loop_instructions: u64,
    /// The loads, stores and atomics among those, which show how far the loop is unrolled.
    pub loop_accesses: u64,
}

/// Leaves `stem.ptx`, `stem.cubin` and `stem.sass` in `folder`.
pub fn assemble(ptx: &str, entry: &str, arch: u32, folder: &Path, stem: &str) -> Result<Assembled> {
    let file = |extension| folder.join(format!("{stem}.{extension}"));
    fs::create_dir_all(folder)?;
    fs::write(file("ptx"), ptx)?;
    let flags = [
        "-v",
        "-O3",
        &format!("-arch=sm_{arch}"),
        "--entry",
        entry,
        "-o",
    ];
    let log = output(
        cuda_tool("ptxas")?
            .args(flags)
            .arg(file("cubin"))
            .arg(file("ptx")),
    )?;
    let listing = code_and_variables(&output(cuda_tool("nvdisasm")?.arg(file("cubin")))?);
    fs::write(file("sass"), &listing)?;

    let registers = numbers_before(&log, " registers").next();
    let parsed = Listing::parse(&listing);
    let code = Code::new(&parsed);
    let hottest = code
        .hottest_loop()
        .map_or(&[][..], |range| &code.instructions[range]);
    let is_access = |instruction: &&&Instruction| {
        let prefixes = ["LDG", "LDS", "LDL", "ST", "ATOM", "RED"];
        let opcode = instruction.opcode;
        opcode == "LD" || prefixes.iter().any(|prefix| opcode.starts_with(prefix))
    };
    Ok(Assembled {
        registers: registers.with_context(|| format!("no register count in:\n{log}"))?,
        stack_bytes: numbers_before(&log, " bytes stack frame").sum(),
        spill_bytes: numbers_before(&log, " bytes spill").sum(),
        instructions: code.instructions.len() as u64,
        loop_instructions: hottest.len() as u64,
        loop_accesses: hottest.iter().filter(is_access).count() as u64,
        listing,
    })
}

/// Leaves out the sections of a listing that only describe the module to the driver or a debugger.
fn code_and_variables(listing: &str) -> String {
    const HEADING: &str = "//--------------------- ";
    let kept = [".text", ".nv.global.init", ".nv.constant3", ".nv.constant4"];
    let sections = listing.split(HEADING);
    let sections = sections.filter(|section| kept.iter().any(|name| section.starts_with(name)));
    sections.flat_map(|section| [HEADING, section]).collect()
}

fn numbers_before(text: &str, unit: &str) -> impl Iterator<Item = u64> {
    let ends = text.match_indices(unit);
    ends.filter_map(|(end, _)| text[..end].rsplit(' ').next()?.parse().ok())
}

struct Code<'a> {
    /// Without the padding after the last one.
    instructions: Vec<&'a Instruction<'a>>,
    /// From each label to each later branch to it.
    backward_branches: Vec<RangeInclusive<usize>>,
}

impl<'a> Code<'a> {
    fn new(listing: &'a Listing) -> Code<'a> {
        // The slow paths of division and the like follow the kernel.
        let mut labels = listing.labels.iter();
        let subroutines = labels.find(|(label, _)| label.starts_with("$__internal"));
        let kernel_end = subroutines.map_or(usize::MAX, |&(_, index)| index);

        let (mut instructions, mut backward_branches) = (Vec::new(), Vec::new());
        // For each of the listing's instructions, how many before it were kept.
        let mut positions = Vec::new();
        for (index, instruction) in listing.instructions.iter().enumerate() {
            positions.push(instructions.len());
            let target = (instruction.operands.last())
                .filter(|_| instruction.opcode == "BRA")
                .and_then(|operand| listing.target(operand));
            match target {
                Some(start) if start == index => continue,
                Some(start) if start < index && index < kernel_end => {
                    backward_branches.push(positions[start]..=positions[index]);
                }
                _ if instruction.opcode == "NOP" => continue,
                _ => {}
            }
            instructions.push(instruction);
        }
        Code {
            instructions,
            backward_branches,
        }
    }

    fn hottest_loop(&self) -> Option<RangeInclusive<usize>> {
        // A branch back over the kernel's end only returns from code that was placed out of line.
        let is_loop = |range: &&RangeInclusive<usize>| {
            let mut body = self.instructions[(*range).clone()].iter();
            !body.any(|instruction| instruction.text.starts_with("EXIT"))
        };
        let loops: Vec<_> = self.backward_branches.iter().filter(is_loop).collect();
        let depth = |inner: &RangeInclusive<usize>| {
            let encloses = |outer: &&&RangeInclusive<usize>| {
                outer.start() < inner.start() && outer.end() > inner.end()
            };
            loops.iter().filter(encloses).count()
        };
        let hottest = loops
            .iter()
            .max_by_key(|range| (depth(range), range.end() - range.start()));
        hottest.map(|&range| range.clone())
    }
}
