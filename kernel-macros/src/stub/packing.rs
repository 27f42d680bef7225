//! Code that writes a launch's arguments into the parameter block.

use kernel_core::{Packing, Param, Shape};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Index, Member};

use super::Stub;
use super::expr::number;

impl Stub<'_> {
    /// Statements that write the tuple `arguments` to `block`. Their calls carry the bounds that
    /// parameters must meet, and the layouts that rustc must confirm.
    pub(super) fn pack(&self, placements: &[Param]) -> TokenStream {
        let params = self.kernel.params.iter().zip(placements).enumerate();
        let statements = params.map(|(position, (param, placement))| {
            let span = Span::mixed_site().located_at(param.ty.span());
            let position = Index {
                index: position as u32,
                span,
            };
            let argument = quote_spanned!(span=> arguments.#position);
            match placement {
                Param::Value {
                    offset, packing, ..
                } => {
                    let offset = number(*offset);
                    let write = write_value(&argument, &code!(#offset), packing, span);
                    quote_spanned!(span=> block.require_value(&#argument); #write)
                }
                Param::Buffer { offset, element } => {
                    let (offset, shape) = (number(*offset), shape(*element));
                    quote_spanned!(span=> block.buffer::<_, #shape>(#offset, &#argument);)
                }
            }
        });
        statements.collect()
    }
}

fn shape(shape: Shape) -> TokenStream {
    let (size, align) = (number(shape.size), number(shape.align));
    code!(#size, #align)
}

/// Writes the place `value` from `offset`. Parts are copied, never borrowed, as they may be packed.
fn write_value(
    value: &TokenStream,
    offset: &TokenStream,
    packing: &Packing,
    span: Span,
) -> TokenStream {
    let plus = |distance: u64| {
        let distance = number(distance);
        code!(#offset + #distance)
    };
    match packing {
        Packing::Bytes(bytes) => {
            let shape = shape(*bytes);
            quote_spanned!(span=> block.value::<_, #shape>(#offset, #value);)
        }
        Packing::Fields(fields) => {
            let writes = fields.iter().map(|(name, distance, packing)| {
                let member = match name.parse() {
                    Ok(index) => Member::Unnamed(Index { index, span }),
                    Err(_) => Member::Named(Ident::new_raw(name.trim_start_matches("r#"), span)),
                };
                write_value(&code!(#value.#member), &plus(*distance), packing, span)
            });
            writes.collect()
        }
        Packing::Elements { stride, element } => {
            let (stride, write) = (
                number(*stride),
                write_value(&code!(element), &code!(offset), element, span),
            );
            code! {
                for (position, element) in ::core::iter::Iterator::enumerate(::core::iter::IntoIterator::into_iter(#value)) {
                    let offset = #offset + position * #stride;
                    #write
                }
            }
        }
        Packing::Option {
            none,
            some,
            payload,
        } => {
            let tag = |(distance, bytes): &(u64, Vec<u8>)| {
                let offset = plus(*distance);
                code!(block.tag(#offset, &[#(#bytes),*]);)
            };
            let (none, some) = (tag(none), tag(some));
            let write = write_value(&code!(payload), &plus(payload.0), &payload.1, span);
            code! {
                match #value {
                    ::core::option::Option::None => { #none }
                    ::core::option::Option::Some(payload) => { #write #some }
                }
            }
        }
    }
}
