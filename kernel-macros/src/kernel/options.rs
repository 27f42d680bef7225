//! The options of `#[kernel(..)]`.

use kernel_core::{Config, Inlining, Precision};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{AngleBracketedGenericArguments, Error, Expr, Lit, Token};

/// Each option's name, and how to write it.
const OPTIONS: [(&str, &str); 11] = [
    (
        "always_inline",
        "`always_inline`, `always_inline = false` or `always_inline = \"force\"`",
    ),
    (
        "instances",
        "`instances(<f32>, <f64>)`, with one list of generic arguments for each instance",
    ),
    ("export", "`export`"),
    (
        "block",
        "`block = 256`, `block = (16, 16)` or `block = (8, 8, 4)`",
    ),
    (
        "arch",
        "`arch = \"sm_80\"` or `arch = [\"sm_75\", \"sm_90\"]`, with 75 or more",
    ),
    ("fma", "`fma` or `fma = false`"),
    ("fast_math", "`fast_math` or `fast_math = false`"),
    ("min_blocks", "`min_blocks = 2`, with a number from 1 to 32"),
    (
        "max_registers",
        "`max_registers = 64`, with a number from 16 to 255",
    ),
    ("overlays", OVERLAYS),
    ("unsafe", OVERLAYS),
];
const OVERLAYS: &str =
    "`unsafe(overlays = path::to::module)`, as unsafe code may rely on an original";

#[derive(Default)]
pub struct Options {
    /// The generic arguments to compile, if they were listed.
    pub instances: Option<Vec<AngleBracketedGenericArguments>>,
    /// Whether other crates may add instances.
    pub is_exported: bool,
    /// The block's size in up to three dimensions.
    pub block: Option<Vec<Expr>>,
    overlays: Option<syn::Path>,
    inlining: Inlining,
    /// The GPUs to compile for, oldest first.
    archs: Vec<u32>,
    fma: bool,
    fast_math: bool,
    min_blocks: Option<u32>,
    max_registers: Option<u32>,
}

/// One option as written, before its name is checked.
struct Setting {
    name: Ident,
    value: Value,
}

enum Value {
    None,
    Assigned(Box<Expr>),
    List(TokenStream),
}

impl Parse for Setting {
    fn parse(input: ParseStream<'_>) -> syn::Result<Setting> {
        let name = input
            .call(Ident::parse_any)
            .map_err(|error| Error::new(error.span(), "expected the name of an option"))?;
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            Value::Assigned(Box::new(ungrouped(input.parse()?)))
        } else if input.peek(syn::token::Paren) {
            let list;
            syn::parenthesized!(list in input);
            Value::List(list.parse()?)
        } else {
            Value::None
        };
        Ok(Setting { name, value })
    }
}

fn ungrouped(expr: Expr) -> Expr {
    match expr {
        Expr::Group(group) => ungrouped(*group.expr),
        _ => expr,
    }
}

impl Value {
    fn literal(&self) -> Option<&Lit> {
        match self {
            Value::Assigned(value) if let Expr::Lit(literal) = &**value => Some(&literal.lit),
            _ => None,
        }
    }

    fn flag(&self) -> Option<bool> {
        match (self, self.literal()) {
            (Value::None, _) => Some(true),
            (_, Some(Lit::Bool(on))) => Some(on.value),
            _ => None,
        }
    }

    fn text(&self) -> Option<String> {
        let Lit::Str(text) = self.literal()? else {
            return None;
        };
        Some(text.value())
    }

    fn arch(&self) -> Option<u32> {
        let arch = self.text()?.strip_prefix("sm_")?.parse().ok()?;
        (arch >= kernel_core::abi::OLDEST_ARCH).then_some(arch)
    }

    fn number(&self, allowed: std::ops::RangeInclusive<u32>) -> Option<u32> {
        let Lit::Int(number) = self.literal()? else {
            return None;
        };
        number
            .base10_parse()
            .ok()
            .filter(|number| allowed.contains(number))
    }
}

impl Options {
    /// Applies the crate's defaults, then the attribute's own options.
    pub fn parse(defaults: &[String], attribute: TokenStream, errors: &mut Vec<Error>) -> Options {
        let mut options = Options::default();
        for default in defaults {
            // Cargo's own keys use hyphens, which would otherwise end the name early.
            let setting = syn::parse_str(&default.replace('-', "_"));
            if let Err(error) = setting.and_then(|setting| options.apply(&setting)) {
                let message = format!("in `[package.metadata.kernel]` of Cargo.toml: {error}");
                errors.push(Error::new(Span::call_site(), message));
            }
        }
        let settings = Punctuated::<Setting, Token![,]>::parse_terminated.parse2(attribute);
        let settings = settings
            .map_err(|error| errors.push(error))
            .unwrap_or_default();
        for (position, setting) in settings.iter().enumerate() {
            let name = &setting.name;
            if settings
                .iter()
                .take(position)
                .any(|earlier| earlier.name == *name)
            {
                errors.push(Error::new(
                    name.span(),
                    format!("the option `{name}` is given twice"),
                ));
            } else if let Err(error) = options.apply(setting) {
                errors.push(error);
            }
        }
        options
    }

    fn apply(&mut self, Setting { name, value }: &Setting) -> syn::Result<()> {
        let Some((known, usage)) = OPTIONS.iter().find(|(known, _)| name == known) else {
            return Err(Error::new(name.span(), unknown_option(&name.to_string())));
        };
        let malformed = || {
            Error::new(
                name.span(),
                format!("the option `{name}` is malformed\nhelp: write {usage}"),
            )
        };
        self.set(known, value).ok_or_else(malformed)
    }

    fn set(&mut self, name: &str, value: &Value) -> Option<()> {
        match (name, value) {
            ("always_inline", _) if value.text().is_some_and(|mode| mode == "force") => {
                self.inlining = Inlining::Force
            }
            ("always_inline", _) => {
                self.inlining = if value.flag()? {
                    Inlining::Always
                } else {
                    Inlining::CostModel
                }
            }
            ("instances", Value::List(list)) => {
                let lists = Punctuated::<_, Token![,]>::parse_terminated
                    .parse2(list.clone())
                    .ok();
                self.instances = Some(
                    lists
                        .filter(|lists| !lists.is_empty())?
                        .into_iter()
                        .collect(),
                );
            }
            ("block", Value::Assigned(size)) => {
                let sizes: Vec<Expr> = match &**size {
                    Expr::Tuple(tuple) => tuple.elems.iter().cloned().collect(),
                    Expr::Array(array) => array.elems.iter().cloned().collect(),
                    Expr::Lit(literal) if !matches!(literal.lit, Lit::Int(_)) => return None,
                    other => vec![other.clone()],
                };
                self.block = Some((1..=3).contains(&sizes.len()).then_some(sizes)?);
            }
            ("arch", Value::Assigned(list)) if let Expr::Array(list) = &**list => {
                let element =
                    |name: &Expr| Value::Assigned(Box::new(ungrouped(name.clone()))).arch();
                self.archs = list.elems.iter().map(element).collect::<Option<_>>()?;
                self.archs.sort_unstable();
                self.archs.first()?;
            }
            ("arch", _) => self.archs = vec![value.arch()?],
            ("unsafe", Value::List(list)) => {
                let Setting {
                    name,
                    value: Value::Assigned(module),
                } = syn::parse2(list.clone()).ok()?
                else {
                    return None;
                };
                let Expr::Path(module) = *module else {
                    return None;
                };
                self.overlays = Some((name == "overlays").then_some(module.path)?);
            }
            ("export", _) => self.is_exported = value.flag()?,
            ("fma", _) => self.fma = value.flag()?,
            ("fast_math", _) => self.fast_math = value.flag()?,
            ("min_blocks", _) => self.min_blocks = Some(value.number(1..=32)?),
            ("max_registers", _) => self.max_registers = Some(value.number(16..=255)?),
            _ => return None,
        }
        Some(())
    }

    /// The GPUs that get a version besides the lowest.
    pub fn newer_archs(&self) -> Vec<u32> {
        self.archs.iter().skip(1).copied().collect()
    }

    /// The part of a job's config that the user chooses.
    pub fn config(&self) -> Config {
        let texts = |sizes: &Vec<Expr>| {
            sizes
                .iter()
                .map(|size| size.to_token_stream().to_string())
                .collect()
        };
        Config {
            inlining: self.inlining,
            precision: match (self.fast_math, self.fma) {
                (true, _) => Precision::Approximate,
                (false, true) => Precision::Fusable,
                (false, false) => Precision::Exact,
            },
            block: self.block.as_ref().map(texts),
            overlays: self
                .overlays
                .as_ref()
                .map(|path| path.to_token_stream().to_string().replace(' ', "")),
            arch: self.archs.first().copied(),
            min_blocks: self.min_blocks,
            max_registers: self.max_registers,
            ..Config::default()
        }
    }
}

fn unknown_option(name: &str) -> String {
    let names = OPTIONS.map(|(known, _)| known);
    let close =
        |known: &&str| strsim::jaro(name, known) > 0.8 || (name.len() > 3 && known.contains(name));
    let closest = names
        .into_iter()
        .filter(close)
        .max_by(|a, b| strsim::jaro(name, a).total_cmp(&strsim::jaro(name, b)));
    match closest {
        Some(known) => format!("unknown option `{name}`\nhelp: did you mean `{known}`?"),
        None => format!(
            "unknown option `{name}`\nhelp: the options are `{}`",
            names.join("`, `")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(defaults: &[&str], attribute: &str) -> (Config, Vec<String>) {
        let defaults: Vec<_> = defaults.iter().map(|entry| entry.to_string()).collect();
        let mut errors = Vec::new();
        let options = Options::parse(&defaults, attribute.parse().unwrap(), &mut errors);
        (
            options.config(),
            errors.iter().map(Error::to_string).collect(),
        )
    }

    #[test]
    fn the_attribute_wins_over_the_defaults() {
        let (config, errors) = parse(
            &["always_inline = true", "fma = true"],
            "always_inline = false, block = (N, 2)",
        );
        assert_eq!(errors, [""; 0]);
        assert_eq!(
            (config.inlining, config.precision),
            (Inlining::CostModel, Precision::Fusable)
        );
        assert_eq!(config.block.unwrap(), ["N", "2"]);
    }

    #[test]
    fn misspellings_get_a_suggestion() {
        for (written, meant) in [
            ("allways_inline", "always_inline"),
            ("inline", "always_inline"),
            ("fastmath", "fast_math"),
            ("instance", "instances"),
        ] {
            assert!(
                parse(&[], written).1[0].ends_with(&format!("did you mean `{meant}`?")),
                "{written}"
            );
        }
    }

    #[test]
    fn every_malformed_option_is_reported() {
        let (_, errors) = parse(
            &["fma = 1"],
            "arch = \"sm_60\", block = (1, 2, 3, 4), instances(), min_blocks = 0",
        );
        assert_eq!(errors.len(), 5);
        assert!(errors[0].starts_with("in `[package.metadata.kernel]`"));
    }
}
