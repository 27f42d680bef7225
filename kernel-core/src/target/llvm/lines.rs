//! Line information that is only `.file` and `.loc` directives.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr::null_mut;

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
            table: raw!(debuginfo::LLVMCreateDIBuilder(b.module.as_mut_ptr())),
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

    /// ptxas takes only ASCII, and no escapes.
    fn file(&self, path: &str) -> LLVMMetadataRef {
        let plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\%".contains(&byte);
        let escape = |byte| match plain(byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let path: String = path.bytes().map(escape).collect();
        raw!(debuginfo::LLVMDIBuilderCreateFile(
            self.table,
            path.as_ptr().cast(),
            path.len(),
            c"".as_ptr(),
            0,
        ))
    }

    /// Starts the lines of a function that is defined at `location`.
    pub fn enter(&mut self, function: FunctionValue<'c>, location: &'a Location) {
        let (file, name) = (self.file(&location.file), function.get_name());
        let ty = raw!(debuginfo::LLVMDIBuilderCreateSubroutineType(
            self.table,
            file,
            null_mut(),
            0,
            0
        ));
        let (table, line, length) = (self.table, location.line, name.count_bytes());
        #[rustfmt::skip]
        let scope = raw!(debuginfo::LLVMDIBuilderCreateFunction(
            table, file, name.as_ptr(), length, c"".as_ptr(), 0, file, line, ty, 0, 1, line, 0, 1,
        ));
        raw!(debuginfo::LLVMSetSubprogram(function.as_value_ref(), scope));
        self.function = scope;
        self.scopes.clear();
        self.mark(location);
    }

    /// Places the instructions that follow.
    pub fn mark(&mut self, location: &'a Location) {
        if !self.scopes.contains_key(&*location.file) {
            let (table, file) = (self.table, self.file(&location.file));
            let scope = raw!(debuginfo::LLVMDIBuilderCreateLexicalBlockFile(
                table,
                self.function,
                file,
                0
            ));
            self.scopes.insert(&location.file, scope);
        }
        let place = raw!(debuginfo::LLVMDIBuilderCreateDebugLocation(
            self.b.context.raw(),
            location.line,
            location.column,
            self.scopes[&*location.file],
            null_mut(),
        ));
        raw!(core::LLVMSetCurrentDebugLocation2(
            self.b.cursor.as_mut_ptr(),
            place
        ));
    }
}

impl Drop for LineTable<'_, '_> {
    fn drop(&mut self) {
        raw!(debuginfo::LLVMDIBuilderFinalize(self.table));
        raw!(debuginfo::LLVMDisposeDIBuilder(self.table));
    }
}
