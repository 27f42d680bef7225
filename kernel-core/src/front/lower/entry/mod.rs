//! A kernel's entry point, which turns what the host passes into the function's arguments.
//!
//! It is the counterpart of the C `main` that rustc generates around a program's `main`. A buffer
//! arrives as an address and a length, and a function of the device library makes the parameter's
//! type from those. `packing` tells the host how to write the parameters that are passed by value.

mod packing;

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Builder, CallContext, ImplicitParam, Lowered, ModuleBuilder, MonoItem, Overlays, Value,
    build_shim,
};
use crate::front::error::DeferredError;
use crate::front::layout::Layout;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Ty, intern_args};
use crate::ir::{
    Access, FuncId, InlineHint, Kernel, KernelParam, MessageId, Operand, Precision, Sharing, Type,
};
use crate::{Origin, Param, ParamKind, Shape, abi};

/// The function instance to lower, and how.
pub struct Root<'a> {
    pub def: DefId,
    /// The function that the host stub is generated for: `def`, or a site that `instances!` made.
    pub site: DefId,
    pub args: Args,
    /// How each parameter is passed to a kernel; `None` for a plain function.
    pub kinds: Option<&'a [ParamKind]>,
    pub precision: Precision,
    pub overlays: Overlays,
}

/// A lowered kernel, before optimisation, and what the host must pass to it.
pub struct Entry {
    /// The function's name. For a job from `instances!`, it differs from the job's.
    pub name: &'static str,
    pub kernel: Kernel,
    /// The function that the entry point calls, unless that call cannot be made.
    pub function: Option<FuncId>,
    pub params: Vec<Param>,
    /// The offset of each implicit parameter, and the functions that use it.
    pub implicit: BTreeMap<ImplicitParam, (u64, Vec<FuncId>)>,
    /// The messages that are printed.
    pub printed: BTreeSet<MessageId>,
    /// Where the kernel was found, if several kernels are identical and rustc must confirm which.
    pub origin: Option<Origin>,
    /// What rustc must confirm that no unexpanded macro defines.
    pub assumptions: Vec<crate::NegativeAssumption>,
}

/// Lowers `root` and all that it calls. It fails only if a parameter cannot be passed; all other
/// errors are deferred.
pub fn lower_root(program: &Program, root: &Root) -> Result<Entry, Vec<(DeferredError, Pos)>> {
    let (entry, first) = lower_with(root, ModuleBuilder::new(program, root.precision))?;
    if first.implicit_users.is_empty() {
        return Ok(entry);
    }
    let second = ModuleBuilder {
        implicit: first.implicit_users.into_keys().collect(),
        splits_prints: first.splits_prints,
        ..ModuleBuilder::new(program, root.precision)
    };
    Ok(lower_with(root, second)?.0)
}

/// Lowers `root` once. Also returns `module`, which knows the implicit parameters that were used.
fn lower_with<'p>(
    root: &Root,
    mut module: ModuleBuilder<'p>,
) -> Result<(Entry, ModuleBuilder<'p>), Vec<(DeferredError, Pos)>> {
    let (&Root { def, args, .. }, program) = (root, module.program);
    (module.kernel, module.overlays) = (Some(def), root.overlays.clone());
    let entry = module.declare(program.show_instance(def, args), program.def(def).pos);
    let mut layout = Vec::new();
    let signature = program
        .signature(def)
        .map(|ty| program.monomorphize(ty, args));
    let syntax = program
        .syntax(def)
        .map_err(|error| vec![(error, program.def(def).pos)])?;
    let (mut params, mut errors, mut implicit_indices) = (Vec::new(), Vec::new(), BTreeMap::new());

    let mut implicit = module.implicit.clone();
    implicit.retain(|&param| param != ImplicitParam::Frames);
    // If the call cannot be lowered, its error is left in the code, where validation finds it.
    let _ = build_shim(&mut module, entry, (def, args), |builder| {
        for param in implicit {
            implicit_indices.insert(param, layout.len());
            let address = builder.shared_address(&mut layout);
            builder.implicit.insert(param, address);
        }
        let Some(kinds) = root.kinds else {
            return builder.keep_alive(def, args, &mut layout);
        };
        let mut values = Vec::new();
        for ((&ty, &kind), &pat) in signature.params.iter().zip(kinds).zip(&syntax.params) {
            builder.reported.clear();
            match builder.kernel_param(ty, kind, root.site, &mut layout) {
                Ok((value, param)) => {
                    values.push(value);
                    params.push(param);
                }
                Err(_) => errors.extend(builder.last_error.zip(Some(syntax.tree.pats[pat].pos))),
            }
        }
        builder.call(def, args, values).map(drop)
    });
    if !errors.is_empty() {
        return Err(errors);
    }
    module.finish();
    let function = module
        .instances
        .get(&(MonoItem::Item(def, args), CallContext::of_kernel(program)))
        .copied();
    if let Some(function) = function {
        // Whatever the inlining mode, a kernel is inlined into its entry point and a plain function
        // is not.
        module.module.functions[function].inline = match root.kinds {
            Some(_) => InlineHint::Always,
            None => InlineHint::Never,
        };
    }
    // Each `offset` holds an index among the entry's parameters, which is replaced here.
    let (offsets, _) = abi::param_offsets(&layout);
    for Param::Value { offset, .. } | Param::Buffer { offset, .. } in &mut params {
        *offset = offsets
            .get(*offset as usize)
            .copied()
            .unwrap_or(abi::HEADER_BYTES);
    }
    let users = |param| module.implicit_users.get(&param).cloned();
    let locate = |(param, index)| (param, (offsets[index], users(param).unwrap_or_default()));
    let implicit = implicit_indices.into_iter().map(locate).collect();
    let kernel = Kernel {
        module: std::mem::take(&mut module.module),
        entry,
        params: layout,
    };
    let entry = Entry {
        name: program.def(def).name.as_str(),
        kernel,
        function,
        params,
        implicit,
        printed: std::mem::take(&mut module.printed),
        origin: None,
        assumptions: Vec::new(),
    };
    Ok((entry, module))
}

impl Builder<'_, '_> {
    /// Declares a parameter that points to memory which all threads may access.
    fn shared_address(&mut self, layout: &mut Vec<KernelParam>) -> Operand {
        layout.push(KernelParam::Buffer {
            sharing: Sharing::Shared,
            align: 16,
        });
        self.param(Type::Ptr)
    }

    /// Calls a plain function with arguments from racy loads, and stores its result the same way,
    /// so that no pass can remove or specialise it.
    fn keep_alive(&mut self, def: DefId, args: Args, layout: &mut Vec<KernelParam>) -> Lowered<()> {
        let (address, program) = (self.shared_address(layout), self.program);
        let params = program
            .signature(def)
            .params
            .iter()
            .map(|&ty| program.monomorphize(ty, args));
        let values = params.map(|ty| {
            self.place_at(address, None, ty)
                .map(|place| self.load_with(&place, Access::Racy))
        });
        let values = values.collect::<Lowered<_>>()?;
        for (index, &value) in (0..).zip(self.call(def, args, values)?.operands()) {
            let address = self.offset(address, Operand::usize(index), 16);
            self.emit_store(address, value, 16, Access::Racy);
        }
        Ok(())
    }

    /// Declares the IR parameters for one parameter of the kernel, and builds its value from them.
    fn kernel_param(
        &mut self,
        ty: Ty,
        kind: ParamKind,
        site: DefId,
        layout: &mut Vec<KernelParam>,
    ) -> Lowered<(Value, Param)> {
        let offset = layout.len() as u64;
        // `layers` counts the type constructors around the element type, and `maker` is the library
        // function that builds the parameter.
        let (layers, maker, sharing) = match kind {
            ParamKind::Value => {
                let packing = self.value_packing(ty, site)?;
                let parts = self.parts(ty)?;
                return Ok((
                    self.by_value(ty, layout)?,
                    Param::Value {
                        offset,
                        packing,
                        parts,
                    },
                ));
            }
            ParamKind::Slice => (2, "slice", Sharing::ReadOnly),
            ParamKind::Element => (1, "element", Sharing::Partitioned),
            ParamKind::OptionalElement => (2, "optional_element", Sharing::Partitioned),
            ParamKind::Chunk => (1, "chunk", Sharing::Partitioned),
            ParamKind::Strided => (1, "strided", Sharing::Partitioned),
            ParamKind::SliceMut => (2, "slice_mut", Sharing::Partitioned),
            ParamKind::Slots => (3, "slots", Sharing::Shared),
            ParamKind::ConstPointer => (1, "const_pointer", Sharing::Shared),
            ParamKind::MutPointer => (1, "mut_pointer", Sharing::Shared),
        };
        let program = self.program;
        let element = (0..layers).try_fold(ty, |ty, _| ty.args().first().copied());
        let maker = program.library_path(CrateId::RUNTIME, &format!("in_kernel::params::{maker}"));
        let makes_it = |&(maker, element): &(DefId, Ty)| {
            program.signature(maker).result.subst(&[element]) == ty && !program.is_unsized(element)
        };
        let misspelt = || {
            let message = format!(
                "`{}` is not the kind of parameter that its spelling suggests",
                program.show(ty)
            );
            ty.error().unwrap_or_else(|| {
                DeferredError::device(message, "write the type out, without an alias")
            })
        };
        let (maker, element) =
            self.or_fail(maker.zip(element).filter(makes_it).ok_or_else(misspelt))?;
        self.check_element(element)?;
        let Layout { size, align, .. } = *self.layout(element)?;
        layout.push(KernelParam::Buffer { sharing, align });
        layout.push(KernelParam::Scalar(Type::I64));
        let parts = vec![self.param(Type::Ptr).into(), self.param(Type::I64).into()];
        let value = self.call(maker, intern_args(&[element]), parts)?;
        let element = Shape { size, align };
        Ok((value, Param::Buffer { offset, element }))
    }

    fn by_value(&mut self, ty: Ty, layout: &mut Vec<KernelParam>) -> Lowered<Value> {
        let own = self.layout(ty)?;
        match (ty.head(), own.scalars.as_deref()) {
            _ if own.size == 0 => Ok(self.undefined_value(&own)),
            (Head::Int(_) | Head::Float(_) | Head::Char, Some(&[(_, repr)]))
                if repr != Type::I128 =>
            {
                layout.push(KernelParam::Scalar(repr));
                Ok(self.param(repr).into())
            }
            _ => {
                layout.push(KernelParam::Bytes {
                    size: own.size,
                    align: own.align,
                });
                let address = self.param(Type::Ptr);
                self.place_at(address, None, ty)
                    .map(|place| self.load(&place))
            }
        }
    }
}
