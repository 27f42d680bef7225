//! What a kernel needs from the CPU's schedule and memory, which is the same for every instruction set.

use rustc_hash::FxHashMap;

use crate::abi::Schedule;
use crate::analysis::spins;
use crate::ir::{Global, GlobalId, Query};
use crate::target::Settings;
use crate::target::lower::KernelSummary;

/// The bytes of a cache line, to which shared arrays and spill slots are aligned.
pub const CACHE_LINE: u64 = 64;
/// The bytes before and after shared memory that the inactive lanes of a gang may access.
pub const SHARED_MARGIN: u64 = 256;
/// The fewest threads that are worth running as a gang.
pub const MIN_GANG: u32 = 8;

/// A block that runs in gangs of `width` lanes has at least this many threads for each gang. A row
/// has at least [`MIN_GANG`] threads, but one of `width + 1` threads takes two gangs.
pub fn min_threads_per_gang(width: u32) -> u32 {
    MIN_GANG.min(width / 2)
}

/// How a kernel's threads and shared memory are laid out, whatever the instruction set.
pub struct Layout {
    /// A kernel that cannot observe its blocks is scheduled as one flat range of threads.
    pub schedule: Schedule,
    /// The block size, if it is fixed at compile time.
    pub block: Option<[u32; 3]>,
    /// Whether the kernel has a barrier or a warp operation. All threads of each block then run,
    /// whereas other kernels skip those that are beyond the launch's thread counts.
    pub cooperates: bool,
    /// Whether the entry has a loop that may wait for another thread's atomic write.
    pub spins: bool,
    pub uses_barrier: bool,
    pub uses_warp: bool,
    pub explicit_simd: bool,
    /// Whether the kernel asks for a global index along an axis.
    pub uses_coordinates: bool,
    /// The offset of each shared global in the workspace. Dynamic shared memory comes last.
    pub shared: FxHashMap<GlobalId, u64>,
    /// With the margin before them.
    pub static_shared_bytes: u64,
    /// The size of the margin, if there is shared memory.
    pub margin: u64,
    pub uses_dynamic_shared: bool,
}

impl Layout {
    pub fn new(summary: &KernelSummary, settings: &Settings) -> Layout {
        let globals = &summary.kernel.module.globals;
        let needs = summary.needs(summary.kernel.entry);
        let margin = if needs.uses_shared { SHARED_MARGIN } else { 0 };
        let (mut shared, mut end) = (FxHashMap::default(), margin);
        for &id in &summary.globals {
            if let Global::Shared { size } = globals[id] {
                shared.insert(id, end);
                end += size.next_multiple_of(CACHE_LINE);
            }
        }
        let dynamic = (summary.globals.iter()).filter(|&&id| globals[id] == Global::DynamicShared);
        let uses_dynamic_shared = dynamic.clone().next().is_some();
        shared.extend(dynamic.map(|&id| (id, end)));
        let asks = |test: fn(&Query) -> bool| needs.queries.iter().any(test);
        let sees_blocks = asks(|query| match query {
            Query::ThreadIdx(_) | Query::BlockIdx(_) | Query::BlockDim(_) | Query::GridDim(_) => {
                true
            }
            _ => *query == Query::Lane,
        });
        let spins = spins(&summary.waiting_loops, summary.kernel.entry);
        let by_blocks = sees_blocks || needs.uses_shared || settings.cooperates() || spins;
        Layout {
            schedule: if by_blocks {
                Schedule::Blocks
            } else {
                Schedule::Threads
            },
            block: settings.block,
            cooperates: settings.cooperates(),
            spins,
            uses_barrier: settings.properties.uses_barrier,
            explicit_simd: settings.properties.explicit_simd,
            uses_warp: settings.properties.uses_warp,
            uses_coordinates: asks(|query| matches!(query, Query::GlobalIdx(_))),
            shared,
            static_shared_bytes: end,
            margin,
            uses_dynamic_shared,
        }
    }
}
