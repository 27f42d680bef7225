//! Panic messages are formatted on the host, by `std`, from the values that a device recorded.

use kernel_core::{Message, MessageArg, Type};
use proc_macro2::{Ident, Span, TokenStream};

/// A closure from a message's index and recorded values to its text.
pub fn describe(runtime: &TokenStream, messages: &[(u32, Message)]) -> TokenStream {
    let arms = messages.iter().map(|(index, message)| {
        let (template, values) = (&message.template, message.args.iter().map(|&arg| read(arg)));
        code!(#index => ::core::option::Option::Some(#runtime::__private::format!(#template #(, #values?)*)),)
    });
    code!(|index, values| match index { #(#arms)* _ => ::core::option::Option::None })
}

fn read(arg: MessageArg) -> TokenStream {
    let ty = match arg {
        MessageArg::Bool => return code!(values.bool()),
        MessageArg::Char => return code!(values.char()),
        MessageArg::Str => return code!(values.text()),
        // It prints as a `u64` does, and can also be a width or a precision.
        MessageArg::Unsigned(Type::I64 | Type::Ptr) => "usize".to_owned(),
        MessageArg::Unsigned(ty) => format!("u{}", 8 * ty.size()),
        MessageArg::Signed(ty) => format!("i{}", 8 * ty.size()),
        MessageArg::Float(ty) => format!("f{}", 8 * ty.size()),
    };
    let ty = Ident::new(&ty, Span::mixed_site());
    code!(values.number::<::core::primitive::#ty>())
}
