//! A pointwise update in the style of ClimaCore: the formula is a lazy tree of small generic
//! structs, evaluated once at each point. All of the tree should vanish when it is inlined.

use kernel_rt::prelude::*;
use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Sub};

pub const LEVELS: usize = 63;
pub const GRAVITY: f32 = 9.81;
pub const CV: f32 = 717.5;
pub const R: f32 = 287.0;

/// A value at every point of the mesh.
trait Field: Copy {
    type Item;
    fn at(self, point: usize) -> Self::Item;
}

impl<T: Copy> Field for &[T] {
    type Item = T;
    fn at(self, point: usize) -> T {
        self[point]
    }
}

#[derive(Clone, Copy)]
struct Constant<T>(T);

impl<T: Copy> Field for Constant<T> {
    type Item = T;
    fn at(self, _: usize) -> T {
        self.0
    }
}

/// A point's level in its column. Levels are the fastest index.
#[derive(Clone, Copy)]
struct Level;

impl Field for Level {
    type Item = i32;
    fn at(self, point: usize) -> i32 {
        (point % LEVELS) as i32
    }
}

trait Operator<Args>: Copy {
    type Output;
    fn apply(args: Args) -> Self::Output;
}

#[derive(Clone, Copy)]
struct ToFloat;

impl Operator<i32> for ToFloat {
    type Output = f32;
    fn apply(n: i32) -> f32 {
        n as f32
    }
}

#[derive(Clone, Copy)]
struct Square;

impl<T: Mul + Copy> Operator<T> for Square {
    type Output = T::Output;
    fn apply(x: T) -> T::Output {
        x * x
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    type Item = (A::Item, B::Item);
    fn at(self, point: usize) -> Self::Item {
        (self.0.at(point), self.1.at(point))
    }
}

/// An operator applied to fields, point by point.
#[derive(Clone, Copy)]
struct Broadcast<Op, Args>(PhantomData<Op>, Args);

impl<Op: Operator<Args::Item>, Args: Field> Field for Broadcast<Op, Args> {
    type Item = Op::Output;
    fn at(self, point: usize) -> Op::Output {
        Op::apply(self.1.at(point))
    }
}

/// Gives a field the arithmetic operators.
#[derive(Clone, Copy)]
struct Lazy<F>(F);

impl<F> Lazy<F> {
    fn map<Op>(self, _: Op) -> Lazy<Broadcast<Op, F>> {
        Lazy(Broadcast(PhantomData, self.0))
    }
}

fn constant<T>(value: T) -> Lazy<Constant<T>> {
    Lazy(Constant(value))
}

macro_rules! binary_operator {
    ($name:ident, $trait:ident, $method:ident) => {
        #[derive(Clone, Copy)]
        struct $name;

        impl<A: $trait<B>, B> Operator<(A, B)> for $name {
            type Output = A::Output;
            fn apply((a, b): (A, B)) -> A::Output {
                a.$method(b)
            }
        }

        impl<A, B> $trait<Lazy<B>> for Lazy<A> {
            type Output = Lazy<Broadcast<$name, (A, B)>>;
            fn $method(self, other: Lazy<B>) -> Self::Output {
                Lazy((self.0, other.0)).map($name)
            }
        }
    };
}

binary_operator!(Plus, Add, add);
binary_operator!(Minus, Sub, sub);
binary_operator!(Times, Mul, mul);
binary_operator!(Over, Div, div);

/// Pressure from density, total energy density and wind.
#[kernel(always_inline, fma)]
pub fn fused_broadcast(
    dz: f32,
    rho: &[f32],
    rho_e: &[f32],
    u: &[f32],
    v: &[f32],
    pressure: &mut f32,
) {
    let (rho, rho_e, u, v) = (Lazy(rho), Lazy(rho_e), Lazy(u), Lazy(v));
    let height = (Lazy(Level).map(ToFloat) + constant(0.5)) * constant(dz);
    let kinetic = constant(0.5) * (u.map(Square) + v.map(Square));
    let internal = rho_e / rho - kinetic - constant(GRAVITY) * height;
    let formula = rho * constant(R / CV) * internal;
    *pressure = formula.0.at(index());
}
