//! One choice of a kernel's generic arguments.

use quote::ToTokens;
use syn::{Error, GenericArgument};

use super::{Kernel, Options};

#[derive(Default)]
pub struct Instance {
    /// One for each type and const parameter.
    pub arguments: Vec<GenericArgument>,
}

impl Instance {
    /// The instances to compile; none if the list is wrong.
    pub fn list(kernel: &Kernel, options: &Options, errors: &mut Vec<Error>) -> Vec<Instance> {
        let generics = &kernel.signature.generics;
        let wanted = kernel.generic_params().count();
        let Some(lists) = &options.instances else {
            if wanted == 0 {
                return vec![Instance::default()];
            }
            // An earlier error may be the misspelt option itself.
            if errors.is_empty() && !options.is_exported {
                let message = "a generic kernel must say which instances to compile\n\
                               help: list their generic arguments, as in `#[kernel(instances(<f32>, <f64>))]`";
                errors.push(Error::new_spanned(generics, message));
            }
            return Vec::new();
        };
        let mut instances: Vec<Instance> = Vec::new();
        for list in lists {
            let arguments = list
                .args
                .iter()
                .filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
            let instance = Instance {
                arguments: arguments.cloned().collect(),
            };
            let given = instance.arguments.len();
            let message = if given != wanted {
                format!(
                    "kernel `{}` has {wanted} type and const parameters, and this instance gives {given}",
                    kernel.name()
                )
            } else if instances
                .iter()
                .any(|earlier| earlier.texts() == instance.texts())
            {
                "this instance is listed twice".to_owned()
            } else {
                instances.push(instance);
                continue;
            };
            errors.push(Error::new_spanned(list, message));
            return Vec::new();
        }
        instances
    }

    /// The arguments as source text.
    pub fn texts(&self) -> Vec<String> {
        self.arguments
            .iter()
            .map(|argument| argument.to_token_stream().to_string())
            .collect()
    }

    /// As in `axpy.f64,4`.
    pub fn label(&self, kernel: &Kernel) -> String {
        match self.arguments.is_empty() {
            true => kernel.name(),
            false => format!(
                "{}.{}",
                kernel.name(),
                self.texts().join(",").replace(' ', "")
            ),
        }
    }
}
