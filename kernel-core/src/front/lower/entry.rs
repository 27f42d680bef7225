//! A kernel's entry point, which turns what the host passes into the function's arguments.

use super::emit::{Lowered, Value};
use super::function::{Builder, build};
use super::{Instance, ModuleBuilder};
use crate::front::infer::TypedBody;
use crate::front::intern::Fault;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Ty, intern_args};
use crate::ir::{InlineHint, Kernel, KernelParam, Precision, Sharing, Type};
use crate::{Param, ParamKind, Shape, abi};

/// A kernel before the passes, and where the host puts each of its parameters.
pub struct Entry {
    pub kernel: Kernel,
    pub params: Vec<Param>,
}

/// Lowers the function `def` as a kernel. Fails only if its signature is not a kernel's.
pub fn lower_kernel(
    program: &Program,
    def: DefId,
    args: Args,
    kinds: &[ParamKind],
    precision: Precision,
) -> Result<Entry, Vec<(Fault, Pos)>> {
    let mut module = ModuleBuilder::new(program, precision);
    module.kernel = Some(def);
    let entry = module.declare(program.show_instance(def, args), program.def(def).pos);
    let (mut layout, mut faults) = (Vec::new(), Vec::new());
    let signature = program
        .signature(def)
        .map(|ty| program.instantiate(ty, args));
    let positions = program.syntax(def).map(|body| {
        body.params
            .iter()
            .map(|&pat| body.tree.pats[pat].pos)
            .collect::<Vec<_>>()
    });
    let positions = positions.map_err(|fault| vec![(fault, program.def(def).pos)])?;
    let params = build(
        &mut module,
        entry,
        (def, args),
        &TypedBody::empty(),
        |builder| {
            let (mut values, mut params) = (Vec::new(), Vec::new());
            for ((&ty, &kind), pos) in signature.params.iter().zip(kinds).zip(positions) {
                builder.reported.clear();
                match builder.kernel_param(ty, kind, &mut layout) {
                    Ok((value, param)) => {
                        values.push(value);
                        params.push(param);
                    }
                    Err(_) => faults.extend(builder.last_fault.map(|fault| (fault, pos))),
                }
            }
            // A call that cannot be made is left in the code, where validation finds it.
            let _ = builder.call(def, args, values);
            Ok(params)
        },
    );
    let Some(mut params) = params.ok().filter(|_| faults.is_empty()) else {
        return Err(faults);
    };
    module.finish();
    if let Some(&function) = module.instances.get(&Instance::Item(def, args)) {
        // The kernel's own body is the entry's, in every inlining mode.
        module.module.functions[function].inline = InlineHint::Always;
    }
    // Until now, an offset has been an index among the entry's parameters.
    let (offsets, _) = abi::param_offsets(&layout);
    for Param::Value { offset, .. } | Param::Buffer { offset, .. } in &mut params {
        *offset = offsets
            .get(*offset as usize)
            .copied()
            .unwrap_or(abi::HEADER_BYTES);
    }
    Ok(Entry {
        kernel: Kernel {
            module: module.module,
            entry,
            params: layout,
        },
        params,
    })
}

impl Builder<'_, '_> {
    fn kernel_param(
        &mut self,
        ty: Ty,
        kind: ParamKind,
        layout: &mut Vec<KernelParam>,
    ) -> Lowered<(Value, Param)> {
        let offset = layout.len() as u64;
        // How many layers lie around the element type, and the library function that adds them.
        let (layers, maker, sharing) = match kind {
            ParamKind::Value => {
                let packing = self.value_packing(ty)?;
                return Ok((self.by_value(ty, layout)?, Param::Value { offset, packing }));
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
        let maker = program.library_path(CrateId::RUNTIME, &format!("params::{maker}"));
        let makes_it = |&(maker, element): &(DefId, Ty)| {
            program.signature(maker).result.subst(&[element]) == ty && !element.is_unsized()
        };
        let misspelt = || {
            let message = format!(
                "`{}` is not the kind of parameter that its spelling suggests",
                program.show(ty)
            );
            ty.fault()
                .unwrap_or_else(|| Fault::device(message, "write the type out, without an alias"))
        };
        let (maker, element) =
            self.check(maker.zip(element).filter(makes_it).ok_or_else(misspelt))?;
        let shape = self.layout(element).map(|layout| Shape {
            size: layout.size,
            align: layout.align,
        })?;
        layout.extend([
            KernelParam::Buffer {
                sharing,
                align: shape.align,
            },
            KernelParam::Scalar(Type::I64),
        ]);
        let parts = vec![self.param(Type::Ptr).into(), self.param(Type::I64).into()];
        Ok((
            self.call(maker, intern_args(&[element]), parts)?,
            Param::Buffer {
                offset,
                element: shape,
            },
        ))
    }

    fn by_value(&mut self, ty: Ty, layout: &mut Vec<KernelParam>) -> Lowered<Value> {
        let own = self.layout(ty)?;
        match (ty.head(), own.leaves.as_deref()) {
            _ if own.size == 0 => Ok(self.unwritten(&own)),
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
