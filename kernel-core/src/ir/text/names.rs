//! The words that the printer writes and the parser reads.

use crate::ir::*;

/// An enum whose every value has a word.
pub(super) trait Named: Copy + PartialEq + 'static {
    const NAMES: &[(&str, Self)];

    fn name(self) -> &'static str {
        let entry = Self::NAMES.iter().find(|(_, value)| *value == self);
        entry.expect("every value has a name").0
    }

    #[cfg(test)]
    fn named(word: &str) -> Option<Self> {
        let entry = Self::NAMES.iter().find(|(name, _)| *name == word);
        entry.map(|&(_, value)| value)
    }
}

impl Named for Type {
    const NAMES: &[(&str, Self)] = &[
        ("bool", Type::Bool),
        ("i8", Type::I8),
        ("i16", Type::I16),
        ("i32", Type::I32),
        ("i64", Type::I64),
        ("i128", Type::I128),
        ("f32", Type::F32),
        ("f64", Type::F64),
        ("ptr", Type::Ptr),
    ];
}

impl Named for Sign {
    const NAMES: &[(&str, Self)] = &[("s", Sign::Signed), ("u", Sign::Unsigned)];
}

impl Named for Precision {
    const NAMES: &[(&str, Self)] = &[
        ("exact", Precision::Exact),
        ("fusable", Precision::Fusable),
        ("approx", Precision::Approximate),
    ];
}

impl Named for UnaryOp {
    const NAMES: &[(&str, Self)] = &[
        ("count_ones", UnaryOp::CountOnes),
        ("leading_zeros", UnaryOp::LeadingZeros),
        ("trailing_zeros", UnaryOp::TrailingZeros),
        ("swap_bytes", UnaryOp::SwapBytes),
        ("reverse_bits", UnaryOp::ReverseBits),
        ("floor", UnaryOp::Floor),
        ("ceil", UnaryOp::Ceil),
        ("trunc", UnaryOp::Trunc),
        ("round_ties_even", UnaryOp::RoundTiesEven),
        ("exp2.approx", UnaryOp::Estimate(Estimate::Exp2)),
        ("log2.approx", UnaryOp::Estimate(Estimate::Log2)),
        ("sin.approx", UnaryOp::Estimate(Estimate::Sin)),
        ("cos.approx", UnaryOp::Estimate(Estimate::Cos)),
        ("recip.approx", UnaryOp::Estimate(Estimate::Recip)),
        ("rsqrt.approx", UnaryOp::Estimate(Estimate::Rsqrt)),
        ("fneg", UnaryOp::FloatNeg),
        ("fabs", UnaryOp::FloatAbs),
        ("sqrt", UnaryOp::Sqrt(Precision::Exact)),
        ("sqrt.fusable", UnaryOp::Sqrt(Precision::Fusable)),
        ("sqrt.approx", UnaryOp::Sqrt(Precision::Approximate)),
    ];
}

impl Named for BinaryOp {
    const NAMES: &[(&str, Self)] = &[
        ("add", BinaryOp::Add),
        ("sub", BinaryOp::Sub),
        ("mul", BinaryOp::Mul),
        ("and", BinaryOp::And),
        ("or", BinaryOp::Or),
        ("xor", BinaryOp::Xor),
        ("shl", BinaryOp::Shl),
        ("div.s", BinaryOp::Div(Sign::Signed)),
        ("div.u", BinaryOp::Div(Sign::Unsigned)),
        ("rem.s", BinaryOp::Rem(Sign::Signed)),
        ("rem.u", BinaryOp::Rem(Sign::Unsigned)),
        ("shr.s", BinaryOp::Shr(Sign::Signed)),
        ("shr.u", BinaryOp::Shr(Sign::Unsigned)),
        ("min.s", BinaryOp::Min(Sign::Signed)),
        ("min.u", BinaryOp::Min(Sign::Unsigned)),
        ("max.s", BinaryOp::Max(Sign::Signed)),
        ("max.u", BinaryOp::Max(Sign::Unsigned)),
    ];
}

impl Named for OverflowOp {
    const NAMES: &[(&str, Self)] = &[
        ("add", OverflowOp::Add),
        ("sub", OverflowOp::Sub),
        ("mul", OverflowOp::Mul),
    ];
}

impl Named for FloatOp {
    const NAMES: &[(&str, Self)] = &[
        ("fadd", FloatOp::Add),
        ("fsub", FloatOp::Sub),
        ("fmul", FloatOp::Mul),
        ("fdiv", FloatOp::Div),
        ("fmin", FloatOp::Min),
        ("fmax", FloatOp::Max),
        ("copysign", FloatOp::CopySign),
    ];
}

impl Named for Comparison {
    const NAMES: &[(&str, Self)] = &[
        ("eq", Comparison::Equal),
        ("ne", Comparison::NotEqual),
        ("lt.s", Comparison::Less(Sign::Signed)),
        ("lt.u", Comparison::Less(Sign::Unsigned)),
        ("le.s", Comparison::LessEqual(Sign::Signed)),
        ("le.u", Comparison::LessEqual(Sign::Unsigned)),
        ("feq", Comparison::FloatEqual),
        ("fne", Comparison::FloatNotEqual),
        ("flt", Comparison::FloatLess),
        ("fle", Comparison::FloatLessEqual),
    ];
}

impl Named for Cast {
    const NAMES: &[(&str, Self)] = &[
        ("truncate", Cast::Truncate),
        ("float_resize", Cast::FloatResize),
        ("bits", Cast::Bits),
        ("extend.s", Cast::Extend(Sign::Signed)),
        ("extend.u", Cast::Extend(Sign::Unsigned)),
        ("int_to_float.s", Cast::IntToFloat(Sign::Signed)),
        ("int_to_float.u", Cast::IntToFloat(Sign::Unsigned)),
        ("float_to_int.s", Cast::FloatToInt(Sign::Signed)),
        ("float_to_int.u", Cast::FloatToInt(Sign::Unsigned)),
    ];
}

impl Named for Access {
    const NAMES: &[(&str, Self)] = &[
        ("plain", Access::Plain),
        ("racy", Access::Racy),
        ("atomic", Access::Atomic),
    ];
}

impl Named for AtomicOp {
    const NAMES: &[(&str, Self)] = &[
        ("add", AtomicOp::Add),
        ("and", AtomicOp::And),
        ("or", AtomicOp::Or),
        ("xor", AtomicOp::Xor),
        ("swap", AtomicOp::Swap),
        ("min.s", AtomicOp::Min(Sign::Signed)),
        ("min.u", AtomicOp::Min(Sign::Unsigned)),
        ("max.s", AtomicOp::Max(Sign::Signed)),
        ("max.u", AtomicOp::Max(Sign::Unsigned)),
    ];
}

const fn has(capability: Capability) -> Query {
    Query::Target(TargetQuery::Has(capability))
}

impl Named for Query {
    const NAMES: &[(&str, Self)] = &[
        ("is_device", Query::Target(TargetQuery::IsDevice)),
        ("arch", Query::Target(TargetQuery::PtxArch)),
        ("has_hardware_warps", has(Capability::HardwareWarps)),
        ("has_address_spaces", has(Capability::AddressSpaces)),
        ("has_approximate_math", has(Capability::ApproximateMath)),
        ("has_commutative_floats", has(Capability::CommutativeFloats)),
        ("index", Query::Index),
        ("thread_count", Query::ThreadCount),
        ("lane", Query::Lane),
        ("dynamic_shared_bytes", Query::DynamicSharedBytes),
        ("stack_is_full", Query::StackIsFull),
        ("thread_idx.x", Query::ThreadIdx(Axis::X)),
        ("thread_idx.y", Query::ThreadIdx(Axis::Y)),
        ("thread_idx.z", Query::ThreadIdx(Axis::Z)),
        ("block_idx.x", Query::BlockIdx(Axis::X)),
        ("block_idx.y", Query::BlockIdx(Axis::Y)),
        ("block_idx.z", Query::BlockIdx(Axis::Z)),
        ("block_dim.x", Query::BlockDim(Axis::X)),
        ("block_dim.y", Query::BlockDim(Axis::Y)),
        ("block_dim.z", Query::BlockDim(Axis::Z)),
        ("grid_dim.x", Query::GridDim(Axis::X)),
        ("grid_dim.y", Query::GridDim(Axis::Y)),
        ("grid_dim.z", Query::GridDim(Axis::Z)),
        ("global_idx.x", Query::GlobalIdx(Axis::X)),
        ("global_idx.y", Query::GlobalIdx(Axis::Y)),
        ("global_idx.z", Query::GlobalIdx(Axis::Z)),
        ("global_dim.x", Query::GlobalDim(Axis::X)),
        ("global_dim.y", Query::GlobalDim(Axis::Y)),
        ("global_dim.z", Query::GlobalDim(Axis::Z)),
    ];
}

impl Named for Scope {
    const NAMES: &[(&str, Self)] = &[("block", Scope::Block), ("warp", Scope::Warp)];
}

impl Named for ShuffleKind {
    const NAMES: &[(&str, Self)] = &[
        ("index", ShuffleKind::Index),
        ("up", ShuffleKind::Up),
        ("down", ShuffleKind::Down),
        ("xor", ShuffleKind::Xor),
    ];
}

impl Named for Sharing {
    const NAMES: &[(&str, Self)] = &[
        ("read_only", Sharing::ReadOnly),
        ("partitioned", Sharing::Partitioned),
        ("shared", Sharing::Shared),
    ];
}

impl Named for Blame {
    const NAMES: &[(&str, Self)] = &[
        ("device", Blame::Device),
        ("rustc", Blame::Rustc),
        ("consequence", Blame::Consequence),
    ];
}

impl Named for InlineHint {
    const NAMES: &[(&str, Self)] = &[
        ("none", InlineHint::None),
        ("hint", InlineHint::Hint),
        ("always", InlineHint::Always),
        ("never", InlineHint::Never),
    ];
}
