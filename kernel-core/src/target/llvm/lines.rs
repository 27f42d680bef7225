//! Line information that is only `.file` and `.loc` directives.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr::null_mut;

use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::debuginfo;
use inkwell::llvm_sys::debuginfo::LLVMDWARFSourceLanguage;
use inkwell::llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};
use inkwell::module::FlagBehavior;
use inkwell::values::AsValueRef;
use rustc_hash::FxHashMap;

use super::{Builder, FunctionValue};
use crate::ir::Location;

/// LLVM's `DebugDirectivesOnly`. The other kinds make a PTX module a debug build.
const DIRECTIVES_ONLY: c_uint = 3;

unsafe extern "C" {
    /// The bindings' own declaration has an enum for `kind`, which lacks [`DIRECTIVES_ONLY`].
    fn LLVMDIBuilderCreateCompileUnit(
        builder: LLVMDIBuilderRef,
        language: LLVMDWARFSourceLanguage,
        file: LLVMMetadataRef,
        producer: *const c_char,
        producer_length: usize,
        is_optimised: c_int,
        flags: *const c_char,
        flags_length: usize,
        runtime_version: c_uint,
        split_name: *const c_char,
        split_name_length: usize,
        kind: c_uint,
        dwo_id: c_uint,
        split_debug_inlining: c_int,
        for_profiling: c_int,
        sysroot: *const c_char,
        sysroot_length: usize,
        sdk: *const c_char,
        sdk_length: usize,
    ) -> LLVMMetadataRef;
}

/// Ties instructions to source lines. Dropping it completes the module's table.
pub struct LineTable<'a, 'c> {
    b: &'a Builder<'c>,
    table: LLVMDIBuilderRef,
    function: LLVMMetadataRef,
    /// The current function's scope in each file.
    scopes: FxHashMap<&'a str, LLVMMetadataRef>,
}

impl<'a, 'c> LineTable<'a, 'c> {
    pub fn new(b: &'a Builder<'c>, kernel: &Location) -> LineTable<'a, 'c> {
        let version = b.i32(inkwell::debug_info::debug_metadata_version());
        (b.module).add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let lines = LineTable {
            b,
            // SAFETY: the module outlives the table, which borrows its builder and frees this on
            // drop.
            table: unsafe { debuginfo::LLVMCreateDIBuilder(b.module.as_mut_ptr()) },
            function: null_mut(),
            scopes: FxHashMap::default(),
        };
        let (file, none) = (lines.file(&kernel.file), c"".as_ptr());
        let rust = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageRust;
        // SAFETY: the declaration matches LLVM's, the handles are live, and the strings are empty.
        #[rustfmt::skip]
        unsafe {
            LLVMDIBuilderCreateCompileUnit(
                lines.table, rust, file, none, 0, 1, none, 0, 0, none, 0, DIRECTIVES_ONLY,
                0, 0, 0, none, 0, none, 0,
            )
        };
        lines
    }

    /// Percent-encodes the path, as some assemblers take only ASCII and no escapes.
    fn file(&self, path: &str) -> LLVMMetadataRef {
        let plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\%".contains(&byte);
        let escape = |byte| match plain(byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let path: String = path.bytes().map(escape).collect();
        let (start, length) = (path.as_ptr().cast(), path.len());
        // SAFETY: the table is live, and LLVM copies both strings, which come with their lengths.
        unsafe { debuginfo::LLVMDIBuilderCreateFile(self.table, start, length, c"".as_ptr(), 0) }
    }

    /// Starts the lines of a function that is defined at `location`.
    pub fn enter(&mut self, function: FunctionValue<'c>, location: &'a Location) {
        let (file, name) = (self.file(&location.file), function.get_name());
        // SAFETY: `file` is a file of this table, and the list of parameter types is empty.
        let ty = unsafe {
            debuginfo::LLVMDIBuilderCreateSubroutineType(self.table, file, null_mut(), 0, 0)
        };
        let (table, line, length) = (self.table, location.line, name.count_bytes());
        // SAFETY: `file` and `ty` are nodes of this table, and both names come with their lengths.
        #[rustfmt::skip]
        let scope = unsafe { debuginfo::LLVMDIBuilderCreateFunction(
            table, file, name.as_ptr(), length, c"".as_ptr(), 0, file, line, ty, 0, 1, line, 0, 1,
        ) };
        // SAFETY: `function` is a function, and `scope` is the subprogram that was just made.
        unsafe { debuginfo::LLVMSetSubprogram(function.as_value_ref(), scope) };
        self.function = scope;
        self.scopes.clear();
        self.mark(location);
    }

    /// Places the instructions that follow.
    pub fn mark(&mut self, location: &'a Location) {
        if !self.scopes.contains_key(&*location.file) {
            let (table, file) = (self.table, self.file(&location.file));
            // SAFETY: `enter` has set the function's scope, as no instruction is placed before it.
            let scope = unsafe {
                debuginfo::LLVMDIBuilderCreateLexicalBlockFile(table, self.function, file, 0)
            };
            self.scopes.insert(&location.file, scope);
        }
        let (context, scope) = (self.b.context.raw(), self.scopes[&*location.file]);
        let (line, column) = (location.line, location.column);
        // SAFETY: `scope` is a scope of this context, and a null `inlined_at` is allowed.
        let place = unsafe {
            debuginfo::LLVMDIBuilderCreateDebugLocation(context, line, column, scope, null_mut())
        };
        // SAFETY: `place` is a location in the cursor's context.
        unsafe { llvm::LLVMSetCurrentDebugLocation2(self.b.raw(), place) };
    }
}

impl Drop for LineTable<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: the table is live until here, and nothing uses it afterwards.
        unsafe {
            debuginfo::LLVMDIBuilderFinalize(self.table);
            debuginfo::LLVMDisposeDIBuilder(self.table);
        }
    }
}
