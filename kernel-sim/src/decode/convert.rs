//! `cvt`.

use super::float::FloatMode;
use super::instruction::{Decoded, Decoder};
use crate::number::{self, Format, Kind, Rounding, Type};
use crate::program::{Register, Source};

fn is_number(ty: Type) -> bool {
    !matches!(ty.kind, Kind::Predicate | Kind::Bits)
}

impl Decoder<'_, '_, '_, '_> {
    pub fn convert(&mut self) -> Decoded {
        let to = self.ty_where(|ty| is_number(ty) && (!ty.packed || ty.format().is_some()))?;
        let from = self.ty_where(|ty| is_number(ty) && !ty.packed)?;
        let (dest, sources) = if to.packed {
            self.signature(to, &[from, from])?
        } else {
            let [dest, source] = self.exactly()?;
            (
                self.wide_dest(dest, to)?,
                vec![self.wide_source(source, from)?],
            )
        };
        let (flushes, saturates) = (self.flag("ftz"), self.flag("sat"));
        // `.ftz` touches only single precision.
        let mode = |format| FloatMode {
            flushes: flushes && format == Format::Single,
            ..FloatMode::plain(format)
        };
        match (from.format().map(mode), to.format().map(mode)) {
            (None, None) if saturates => {
                self.compute(dest, &sources, move |[a, ..]| to.saturate(from.integer(a)))
            }
            (None, None) => self.compute(dest, &sources, move |[a, ..]| to.extend(from.extend(a))),
            (None, Some(output)) if !to.packed => {
                let rounding = self.rounding("").ok_or("expected a rounding mode")?;
                let output = FloatMode {
                    saturates,
                    ..output
                };
                self.compute(dest, &sources, move |[a, ..]| {
                    output.finish(number::from_integer(
                        output.format,
                        rounding,
                        from.integer(a),
                    ))
                });
            }
            (None, Some(_)) => return Err("a packed result needs float sources".into()),
            (Some(input), None) => {
                let rounding = self
                    .rounding("i")
                    .ok_or("expected an integer rounding mode")?;
                let is_wide = from.bits == 64 || to.bits == 64;
                let for_nan = to.extend(u64::from(is_wide) << (to.bits - 1));
                self.compute(dest, &sources, move |[a, ..]| match input.read(a) {
                    value if value.is_nan() => for_nan,
                    value => to.saturate(rounding.to_integral(value) as i128),
                });
            }
            (Some(input), Some(output)) => {
                let output = FloatMode {
                    saturates,
                    rectifies: self.flag("relu"),
                    ..output
                };
                self.convert_float(dest, &sources, input, output)?;
            }
        }
        Ok(())
    }

    /// Two sources fill the high and then the low half of the destination.
    fn convert_float(
        &mut self,
        dest: Register,
        sources: &[Source],
        input: FloatMode,
        output: FloatMode,
    ) -> Decoded {
        let (from, to) = (input.format, output.format);
        let integral = self.rounding("i");
        let is_exact = to.bits() >= from.bits();
        let rounding = self
            .rounding("")
            .or(is_exact.then_some(Rounding::NearestEven));
        let rounding = rounding.ok_or("expected a rounding mode")?;
        let stays_finite = self.flag("satfinite");
        let convert = move |bits| {
            let value = input.read(bits);
            let bits = to.round(
                integral.map_or(value, |mode| mode.to_integral(value)),
                rounding,
            );
            output.finish(bits - u64::from(stays_finite && to.value(bits).is_infinite()))
        };
        if sources.len() == 2 {
            self.compute(dest, sources, move |[high, low, ..]| {
                convert(high) << to.bits() | convert(low)
            });
        } else {
            self.compute(dest, sources, move |[a, ..]| convert(a));
        }
        Ok(())
    }
}
