//! Functions, and the regions of instructions that make their bodies.

use la_arena::{Arena, Idx};

use super::{LocationId, Op, Operand, SiteId, Type};

/// A value, defined once. It is in scope for the rest of its region, nested regions included.
pub type Value = Idx<Type>;
/// Names a stack slot of a function.
pub type StackSlotId = Idx<StackSlot>;

/// Names a `Block` or a `Loop`; unique in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// Memory private to one call of a function. It starts unwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct StackSlot {
    pub size: u64,
    pub align: u64,
    /// The user's variable that it holds, for remarks.
    pub variable: Option<SourceVariable>,
}

/// A variable in a user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct SourceVariable {
    pub name: &'static str,
    pub location: LocationId,
}

/// Instructions in order. Nothing follows a jump, a panic, a `Loop` or `Unreachable`.
pub type Region = Vec<Inst>;

/// An operation, the values that it defines and where it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Inst {
    pub op: Op,
    pub results: Vec<Value>,
    pub site: SiteId,
}

/// What a function's `#[inline]` attribute asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InlineHint {
    /// No attribute.
    #[default]
    None,
    /// `#[inline]`, and closures.
    Hint,
    /// `#[inline(always)]`.
    Always,
    /// `#[inline(never)]`.
    Never,
}

/// What the passes, a back end and the tools after it should do with a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopRequest {
    /// Do not unroll it.
    NoUnroll,
    /// Unroll it fully.
    FullUnroll,
    /// The program asks for it to be unrolled fully, and it is an error if the passes cannot.
    MustUnroll,
    /// The program asks for this many copies of the body in each iteration. Unless a pass makes them, the back end does.
    UnrollBy(u32),
    /// Vectorise it by `width`, and then unroll it fully if `is_whole`.
    #[allow(missing_docs)]
    Vectorise { width: u32, is_whole: bool },
}

/// One instance of a Rust function.
#[derive(Clone, Debug)]
pub struct Function {
    /// For people: any text, and not unique.
    pub name: String,
    /// Where it is defined.
    pub location: LocationId,
    /// What its attributes ask of the inliner.
    pub inline: InlineHint,
    /// Its parameters.
    pub params: Vec<Value>,
    /// The types that it returns.
    pub results: Vec<Type>,
    /// Its code. Control never reaches the end, though the last instruction may be an `If` or a
    /// `Block` that nothing leaves that way.
    pub body: Region,
    /// The type of each value.
    pub values: Arena<Type>,
    /// Its stack slots.
    pub slots: Arena<StackSlot>,
    /// Labels below this number are taken.
    pub label_count: u32,
    /// Whether a warp's lanes are sure to take one path to each convergent operation, as they are
    /// where they stand for one thread. Such an operation may then be copied.
    pub is_lockstep: bool,
    /// Whether it stands for an indirect call. For each target its outermost region then has, in order:
    ///
    /// 1. a `Cast` of the target's [`Symbol`](super::Global::Symbol);
    /// 2. a `Compare` whose first operand is the address that is called, and whose second is that cast;
    /// 3. an `If` on the comparison, which calls the target and returns.
    ///
    /// Devirtualisation finds the cases by this form, so no earlier pass may change the body. It
    /// leaves no such function.
    pub is_dispatcher: bool,
    /// Hints for some of its loops.
    pub loop_requests: Vec<(Label, LoopRequest)>,
}

impl Function {
    /// A function with no parameters, results or code.
    pub fn new(name: String, location: LocationId) -> Function {
        Function {
            name,
            location,
            inline: InlineHint::None,
            params: Vec::new(),
            results: Vec::new(),
            body: Region::new(),
            values: Arena::new(),
            slots: Arena::new(),
            label_count: 0,
            is_lockstep: false,
            is_dispatcher: false,
            loop_requests: Vec::new(),
        }
    }

    /// A label that is not in use.
    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// The latest request for a loop.
    pub fn loop_request(&self, label: Label) -> Option<LoopRequest> {
        let mut requests = self.loop_requests.iter().rev();
        requests.find_map(|&(own, request)| (own == label).then_some(request))
    }

    /// The type of an operand of this function.
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.values[value],
            Operand::Const(ty, _) | Operand::Undef(ty) => ty,
            Operand::StackSlot(_) | Operand::Global(_) => Type::Ptr,
            Operand::Location(_) => Type::I32,
        }
    }
}
