//! A thread's stack: what it needs at least, and how recursion stays within the rest.
//!
//! The driver sizes the stack of a kernel that does not recurse. For one that does, it reserves a
//! limit for every thread that the GPU can hold, so the runtime must keep that small. Only ptxas
//! knows how large a frame is, so recursive functions measure it as they run: each takes the address
//! of a local, and subtracts its distance from its caller's from an allowance in the launch's header.
//! Every frame that this leaves out is counted here, with a generous bound.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{inline, text};
use crate::ir::{FuncId, InlinePtx, MemoryUse, Query, Type};
use crate::opt::MAX_RECURSION_DEPTH;
use crate::target::llvm::{Builder, IntPredicate};
use crate::target::lower::{ImplicitArgs, ImplicitParam, KernelSummary};
use crate::{Diagnostic, Stack};

/// The bytes of stack that recursion may still take.
pub const STACK_LEFT: ImplicitParam = ImplicitParam::Target("stack left", Type::I32);
/// An address in the caller's frame if the caller is recursive, and otherwise zero.
pub const CALLER_FRAME: ImplicitParam = ImplicitParam::Target("caller's frame", Type::I64);

/// The most local memory that a GPU gives a thread.
const MAX_STACK_BYTES: u64 = 512 << 10;
/// A thread's real registers.
const REGISTER_FILE_BYTES: u64 = 1024;
/// A return address, and padding.
const LINKAGE_BYTES: u64 = 64;
/// More than most functions save of their caller's registers.
const USUAL_SAVED_BYTES: u64 = 256;
/// The depth that a kernel with large locals should reach even where memory is tight.
const LEAST_DEPTH: u64 = 16;

/// Starts a function that leads to recursion. If it is recursive itself, it pays for its frame.
pub fn enter<'c>(b: &Builder<'c>, is_recursive: bool, implicit: &mut ImplicitArgs<'c>) {
    if !is_recursive {
        return implicit.set(CALLER_FRAME, b.i64(0));
    }
    // An `alloca` whose address escapes would keep LLVM from turning tail calls into loops.
    let probe = InlinePtx {
        text: "{ .local .b8 stack_probe; mov.u64 ${0}, stack_probe; }".to_owned(),
        memory: MemoryUse::None,
        is_pure: true,
        ..InlinePtx::default()
    };
    let here = inline::inline(b, &probe, &[], &[Type::I64])[0];
    let caller = implicit.get(CALLER_FRAME);
    // PTX does not say which way the stack grows.
    let distance = b.uresize(b.sub(here, caller), b.ty(Type::I32));
    let distance = b.apply("llvm.abs", &[distance, b.bool(false)]);
    let used = b.select(b.is_zero(caller), b.i32(0), distance);
    let left = b.sub(implicit.get(STACK_LEFT), used);
    implicit.set(CALLER_FRAME, here);
    implicit.set(STACK_LEFT, left);
    let is_full = b.compare(IntPredicate::SLT, left, b.i32(0));
    implicit.set(ImplicitParam::Query(Query::StackIsFull), is_full);
}

/// Refuses a kernel whose frames cannot fit, and gives what it needs if it recurses.
pub fn measure(
    ptx: &str,
    symbols: &FxHashMap<FuncId, String>,
    summary: &KernelSummary,
) -> Result<Option<Stack>, Diagnostic> {
    let recursive = summary.recursive_functions();
    let frames = frames(ptx, &recursive.iter().map(|id| &*symbols[id]).collect());
    let frame = |id| frames.get(&*symbols[&id]).copied().unwrap_or_default();
    // LLVM may have turned the recursion into a loop.
    let recurses = recursive.iter().any(|&id| frame(id).calls_recursive);
    // Of a cycle, the first call is not measured, and the last has its frame before it is.
    let unmeasured = |size: fn(Frame) -> u64| {
        let copies = |id| 1 + u64::from(recurses && recursive.contains(&id));
        summary.deepest_stack(|id| copies(id) * size(frame(id)))
    };
    let needed = unmeasured(|frame| frame.locals);
    if needed > MAX_STACK_BYTES {
        return Err(Diagnostic {
            help: Some("keep large arrays in a buffer".to_owned()),
            ..Diagnostic::new(format!(
                "a thread needs {needed} bytes of stack, and a GPU allows {MAX_STACK_BYTES}"
            ))
        });
    }
    let fixed = unmeasured(Frame::bound).min(MAX_STACK_BYTES);
    let with_calls = |depth: u64, size: fn(Frame) -> u64| {
        let largest = recursive.iter().map(|&id| size(frame(id))).max();
        (fixed + depth * largest.unwrap_or(0)).min(MAX_STACK_BYTES)
    };
    Ok(recurses.then(|| Stack {
        fixed,
        least: with_calls(LEAST_DEPTH, |frame| frame.locals + USUAL_SAVED_BYTES),
        most: with_calls(MAX_RECURSION_DEPTH.into(), Frame::bound),
    }))
}

/// What a function declares, in bytes.
#[derive(Clone, Copy, Default)]
struct Frame {
    locals: u64,
    registers: u64,
    calls_recursive: bool,
}

impl Frame {
    /// Only ptxas knows what it saves and spills. This allows for every real register, and for a
    /// part of the virtual ones beyond them, few of which are live at once.
    fn bound(self) -> u64 {
        let saved = self.registers.min(REGISTER_FILE_BYTES);
        self.locals + saved + (self.registers - saved) / 8 + LINKAGE_BYTES
    }
}

/// The frame of each function. Copies that LLVM specialised count as their original, at the largest.
fn frames<'a>(ptx: &'a str, recursive: &FxHashSet<&str>) -> FxHashMap<&'a str, Frame> {
    let original = |symbol: &'a str| symbol.split("_$_").next().unwrap_or(symbol);
    let between = |line: &str, open, close| -> Option<u64> {
        let digits = line.split_once(open)?.1.split_once(close)?.0;
        // Inline PTX may hold any number, and the sums must not overflow.
        Some(digits.parse::<u64>().ok()?.min(u32::MAX.into()))
    };
    let mut frames = FxHashMap::<_, Frame>::default();
    for function in text::functions(ptx) {
        let (mut name, mut own) = ("", Frame::default());
        for line in function {
            let text = line.text.trim();
            if text.starts_with(".func") || text.starts_with(".visible .entry") {
                name = line.words().last().map_or("", original);
            } else if text.starts_with(".local") {
                own.locals += between(text, '[', ']').unwrap_or(0);
            } else if text.starts_with(".reg") {
                let size = if text.contains(".b64") { 8 } else { 4 };
                own.registers += size * between(text, '<', '>').unwrap_or(1);
            } else if recursive.contains(name) {
                own.calls_recursive |= line.words().any(|word| recursive.contains(original(word)));
            }
        }
        let frame = frames.entry(name).or_default();
        frame.locals = frame.locals.max(own.locals);
        frame.registers = frame.registers.max(own.registers);
        frame.calls_recursive |= own.calls_recursive;
    }
    frames
}
