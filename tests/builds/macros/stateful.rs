//! Macros that remember their uses. They are apart from the others, since kernels that use them are not cached.

use std::sync::Mutex;

use proc_macro::TokenStream;

/// Each number so far, once.
static NUMBERS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[proc_macro_attribute]
pub fn register(number: TokenStream, item: TokenStream) -> TokenStream {
    let mut numbers = NUMBERS.lock().unwrap();
    if !numbers.contains(&number.to_string()) {
        numbers.push(number.to_string());
    }
    item
}

/// The registered digits as one number.
#[proc_macro]
pub fn registered(_: TokenStream) -> TokenStream {
    format!("0{}", NUMBERS.lock().unwrap().concat())
        .parse()
        .unwrap()
}

#[proc_macro]
pub fn counts(_: TokenStream) -> TokenStream {
    let mut numbers = NUMBERS.lock().unwrap();
    numbers.push(String::new());
    numbers.len().to_string().parse().unwrap()
}
