//! LLVM's `default<O2>` and `default<O3>`, cut into stages so that we can step in between them.

use super::{Builder, Codegen, miscompiles};
use crate::Diagnostic;

/// How hard LLVM works.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    O2,
    O3,
}

const BEFORE_VECTORISING: &str = "rpo-function-attrs,recompute-globalsaa,\
    function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion))";

impl Codegen {
    /// Runs the passes of LLVM's default pipeline that our code has a use for.
    pub fn optimise_fully(&self, b: &Builder, level: Level) -> Result<(), Diagnostic> {
        // This is the first half of the default pipeline, except that it leaves coroutines whole.
        let simplify = format!("thinlto-pre-link<{level:?}>");
        self.optimise(b, &simplify)?;
        if self.split_coroutines(b)? {
            self.optimise(b, &simplify)?;
        }
        self.optimise(b, BEFORE_VECTORISING)?;
        miscompiles::before_vectorising(b);
        self.optimise(b, "function(loop-vectorize)")?;
        self.optimise(b, &after_vectorising(level))
    }
}

/// The default pipeline has `vector-combine` here too, which miscompiles some chains of shuffles
/// (LLVM issue 180338) and gains us nothing.
fn after_vectorising(level: Level) -> String {
    let combine = "instcombine<no-verify-fixpoint>";
    format!(
        "function(drop-unnecessary-assumes,infer-alignment,loop-load-elim,{combine},\
         simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;\
         no-keep-loops;hoist-common-insts;sink-common-insts>,\
         slp-vectorizer,{combine},loop-unroll<{level:?}>,sroa<preserve-cfg>,infer-alignment,{combine},\
         loop-mssa(licm),alignment-from-assumptions,loop-sink,instsimplify,div-rem-pairs,tailcallelim,\
         simplifycfg<switch-range-to-icmp;switch-to-arithmetic;speculate-unpredictables>),\
         globaldce,constmerge,rel-lookup-table-converter"
    )
}
