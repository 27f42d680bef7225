//! A module under construction: its types, constants, functions and calls.

use std::ffi::c_char;
use std::num::NonZeroU32;

use inkwell::AddressSpace;
use inkwell::attributes::Attribute;
pub use inkwell::attributes::AttributeLoc;
use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};
use inkwell::module::{Linkage, Module};
use inkwell::types::{AnyType, AsTypeRef, BasicType, BasicTypeEnum, FunctionType, VectorType};
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, FunctionValue, GlobalValue};

use crate::ir::Type;

/// A scalar or a vector.
pub type Val<'c> = BasicValueEnum<'c>;
/// The type of a [`Val`].
pub type Ty<'c> = BasicTypeEnum<'c>;

/// Builds one module.
pub struct Builder<'c> {
    pub context: &'c Context,
    pub module: Module<'c>,
    pub cursor: inkwell::builder::Builder<'c>,
}

/// The name of an instruction that has none.
pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// inkwell fails only when it is misused.
pub(super) fn built<T>(result: Result<T, BuilderError>) -> T {
    result.expect("the cursor is in a block and the operands suit the instruction")
}

impl<'c> Builder<'c> {
    pub(super) fn new(context: &'c Context) -> Builder<'c> {
        Builder {
            context,
            module: context.create_module("kernel"),
            cursor: context.create_builder(),
        }
    }

    /// The cursor, for LLVM's C interface.
    pub(super) fn raw(&self) -> LLVMBuilderRef {
        self.cursor.as_mut_ptr()
    }

    pub(super) fn wrap(&self, value: LLVMValueRef) -> Val<'c> {
        // SAFETY: callers pass the typed result of an LLVM call in this context.
        unsafe { Val::new(value) }
    }

    pub fn ty(&self, ty: Type) -> Ty<'c> {
        match ty {
            Type::F32 => self.context.f32_type().into(),
            Type::F64 => self.context.f64_type().into(),
            Type::Ptr => self.pointer_ty(0),
            _ => self.int_ty(ty.bits()),
        }
    }

    pub fn int_ty(&self, bits: u32) -> Ty<'c> {
        let ty = NonZeroU32::new(bits).and_then(|n| self.context.custom_width_int_type(n).ok());
        ty.expect("a width from 1 to 256").into()
    }

    pub fn pointer_ty(&self, space: u16) -> Ty<'c> {
        self.context.ptr_type(AddressSpace::from(space)).into()
    }

    pub fn bytes_ty(&self, size: u64) -> Ty<'c> {
        let size = u32::try_from(size).expect("the summary limits sizes");
        self.context.i8_type().array_type(size).into()
    }

    pub fn vector_ty(&self, element: Ty<'c>, lanes: u32) -> Ty<'c> {
        // SAFETY: `element` is a live scalar type, so the result is a vector type of its context.
        unsafe { Ty::new(llvm::LLVMVectorType(element.as_type_ref(), lanes)) }
    }

    /// `ty` with as many lanes as `model` has.
    pub fn ty_like(&self, ty: Type, model: Val<'c>) -> Ty<'c> {
        match model.get_type() {
            Ty::VectorType(vector) => self.vector_ty(self.ty(ty), vector.get_size()),
            _ => self.ty(ty),
        }
    }

    /// The scalar with these bits.
    pub fn constant(&self, ty: Type, bits: u128) -> Val<'c> {
        let number = self.int(self.int_ty(ty.bits()), bits).as_value_ref();
        let target = self.ty(ty).as_type_ref();
        self.wrap(match ty {
            // SAFETY: `number` is an integer constant, and `target` is a pointer type.
            Type::Ptr => unsafe { llvm::LLVMConstIntToPtr(number, target) },
            // SAFETY: `number` is an integer constant with as many bits as `target`.
            _ => unsafe { llvm::LLVMConstBitCast(number, target) },
        })
    }

    /// The low bits of `bits` in every lane of an integer type.
    pub fn int(&self, ty: Ty<'c>, bits: u128) -> Val<'c> {
        match ty {
            Ty::VectorType(vector) => {
                let lane = self.int(vector.get_element_type(), bits);
                self.constant_vector((0..vector.get_size()).map(|_| lane))
            }
            _ => {
                let ty = ty.into_int_type();
                let bits = bits & (u128::MAX >> 128u32.saturating_sub(ty.get_bit_width()));
                ty.const_int_arbitrary_precision(&[bits as u64, (bits >> 64) as u64])
                    .into()
            }
        }
    }

    pub fn int_like(&self, model: Val<'c>, bits: u128) -> Val<'c> {
        self.int(model.get_type(), bits)
    }

    pub fn i64(&self, number: u64) -> Val<'c> {
        self.context.i64_type().const_int(number, false).into()
    }

    pub fn i32(&self, number: u32) -> Val<'c> {
        let ty = self.context.i32_type();
        ty.const_int(number.into(), false).into()
    }

    pub fn bool(&self, truth: bool) -> Val<'c> {
        self.constant(Type::Bool, truth.into())
    }

    pub fn constant_vector(&self, lanes: impl Iterator<Item = Val<'c>>) -> Val<'c> {
        VectorType::const_vector(&lanes.collect::<Vec<_>>()).into()
    }

    /// The constant generic address of a global variable.
    pub fn address_of(&self, global: GlobalValue<'c>) -> Val<'c> {
        let (global, generic) = (global.as_value_ref(), self.pointer_ty(0).as_type_ref());
        // SAFETY: a global's address is a constant pointer, and `generic` is a pointer type.
        self.wrap(unsafe { llvm::LLVMConstPointerCast(global, generic) })
    }

    /// A constant address, `distance` bytes further on.
    pub fn constant_offset(&self, base: Val<'c>, distance: u64) -> Val<'c> {
        let byte = self.int_ty(8).as_type_ref();
        let mut index = self.i64(distance).as_value_ref();
        // SAFETY: `base` is a constant pointer, and the list of indices is the one local.
        self.wrap(unsafe { llvm::LLVMConstGEP2(byte, base.as_value_ref(), &mut index, 1) })
    }

    pub fn undef(&self, ty: Ty<'c>) -> Val<'c> {
        // SAFETY: every basic type has an undefined value.
        self.wrap(unsafe { llvm::LLVMGetUndef(ty.as_type_ref()) })
    }

    /// The value of a constant integer scalar of at most 64 bits.
    pub fn known(&self, value: Val<'c>) -> Option<u64> {
        match value {
            Val::IntValue(number) => number.get_zero_extended_constant(),
            _ => None,
        }
    }

    /// Bits in one lane of an integer.
    pub fn width(&self, value: Val<'c>) -> u32 {
        let lane = match value.get_type() {
            Ty::VectorType(vector) => vector.get_element_type(),
            scalar => scalar,
        };
        lane.into_int_type().get_bit_width()
    }

    fn function_ty(&self, params: &[Ty<'c>], results: &[Ty<'c>]) -> FunctionType<'c> {
        let params: Vec<_> = params.iter().map(|&ty| ty.into()).collect();
        match results {
            [] => self.context.void_type().fn_type(&params, false),
            [result] => result.fn_type(&params, false),
            _ => (self.context.struct_type(results, false)).fn_type(&params, false),
        }
    }

    /// Declares a function that only this module sees.
    pub fn function(&self, name: &str, params: &[Ty<'c>], results: &[Ty<'c>]) -> FunctionValue<'c> {
        let ty = self.function_ty(params, results);
        let function = self.module.add_function(name, ty, Some(Linkage::Internal));
        self.attribute(function, AttributeLoc::Function, "nounwind", 0);
        function
    }

    /// Adds one of LLVM's own attributes; `value` is 0 for those that take none.
    pub fn attribute(
        &self,
        function: FunctionValue<'c>,
        place: AttributeLoc,
        name: &str,
        value: u64,
    ) {
        let kind = Attribute::get_named_enum_kind_id(name);
        function.add_attribute(place, self.context.create_enum_attribute(kind, value));
    }

    /// Adds a `"key"="value"` attribute.
    pub fn option(&self, function: FunctionValue<'c>, key: &str, value: &str) {
        let attribute = self.context.create_string_attribute(key, value);
        function.add_attribute(AttributeLoc::Function, attribute);
    }

    /// Makes a pointer parameter stand for a copy of `size` bytes.
    pub fn pass_by_value(&self, function: FunctionValue<'c>, place: AttributeLoc, size: u64) {
        let kind = Attribute::get_named_enum_kind_id("byval");
        let ty = self.bytes_ty(size).as_any_type_enum();
        function.add_attribute(place, self.context.create_type_attribute(kind, ty));
    }

    /// Calls a function and gives its results.
    pub fn call(&self, function: FunctionValue<'c>, args: &[Val<'c>]) -> Vec<Val<'c>> {
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let call = built(self.cursor.build_call(function, &args, ""));
        self.unpack(call.try_as_basic_value().basic())
    }

    /// Calls the C function at an address.
    pub fn call_pointer(
        &self,
        address: Val<'c>,
        args: &[Val<'c>],
        results: &[Ty<'c>],
    ) -> Vec<Val<'c>> {
        let params: Vec<_> = args.iter().map(|arg| arg.get_type()).collect();
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let (ty, address) = (
            self.function_ty(&params, results),
            address.into_pointer_value(),
        );
        let call = built(self.cursor.build_indirect_call(ty, address, &args, ""));
        self.unpack(call.try_as_basic_value().basic())
    }

    /// Runs assembly, given as its text and its constraints. If it `is_fixed`, it has effects of its own.
    pub fn inline_assembly(
        &self,
        (text, constraints): (&str, String),
        is_fixed: bool,
        attributes: &[(&str, u64)],
        args: &[Val<'c>],
        results: &[Ty<'c>],
    ) -> Vec<Val<'c>> {
        let params: Vec<_> = args.iter().map(|arg| arg.get_type()).collect();
        let (ty, text) = (self.function_ty(&params, results), text.to_owned());
        let code =
            (self.context).create_inline_asm(ty, text, constraints, is_fixed, false, None, false);
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let call = built(self.cursor.build_indirect_call(ty, code, &args, ""));
        for &(name, value) in attributes {
            let kind = Attribute::get_named_enum_kind_id(name);
            call.add_attribute(
                AttributeLoc::Function,
                self.context.create_enum_attribute(kind, value),
            );
        }
        self.unpack(call.try_as_basic_value().basic())
    }

    pub(super) fn unpack(&self, result: Option<Val<'c>>) -> Vec<Val<'c>> {
        match result {
            Some(Val::StructValue(fields)) => (0..fields.get_type().count_fields())
                .map(|field| built(self.cursor.build_extract_value(fields, field, "")))
                .collect(),
            _ => result.into_iter().collect(),
        }
    }

    pub fn ret(&self, results: &[Val<'c>]) {
        built(match results {
            [] => self.cursor.build_return(None),
            [result] => self.cursor.build_return(Some(result)),
            _ => self.cursor.build_aggregate_return(results),
        });
    }

    pub(super) fn declare_intrinsic(&self, name: &str, overloads: &[Ty<'c>]) -> FunctionValue<'c> {
        Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(&self.module, overloads))
            .unwrap_or_else(|| panic!("LLVM has no intrinsic `{name}`"))
    }

    /// Calls an intrinsic and gives its results.
    pub fn intrinsic(&self, name: &str, overloads: &[Ty<'c>], args: &[Val<'c>]) -> Vec<Val<'c>> {
        self.call(self.declare_intrinsic(name, overloads), args)
    }

    /// Calls an intrinsic with one result, overloaded on the type of its first argument.
    pub fn apply(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        self.intrinsic(name, &[args[0].get_type()], args)[0]
    }

    /// Attaches metadata, if `value` is an instruction.
    pub fn annotate(&self, value: Val<'c>, kind: &str, operands: &[Val<'c>]) {
        if let Some(instruction) = value.as_instruction_value() {
            let operands: Vec<_> = operands.iter().map(|&operand| operand.into()).collect();
            let node = self.context.metadata_node(&operands);
            let attached = instruction.set_metadata(node, self.context.get_kind_id(kind));
            attached.expect("it is a node");
        }
    }
}
