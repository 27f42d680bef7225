//! Building values from iterators.

use super::search::fold_by_search;

pub trait FromIterator<A>: Sized {
    fn from_iter<T: IntoIterator<Item = A>>(iter: T) -> Self;
}

pub trait Extend<A> {
    fn extend<T: IntoIterator<Item = A>>(&mut self, iter: T);
}

impl FromIterator<()> for () {
    fn from_iter<I: IntoIterator<Item = ()>>(iter: I) {
        iter.into_iter().for_each(drop)
    }
}

impl Extend<()> for () {
    fn extend<I: IntoIterator<Item = ()>>(&mut self, iter: I) {
        iter.into_iter().for_each(drop)
    }
}

macro_rules! tuples {
    ($($($Item:ident $Sink:ident $i:tt)*;)*) => {$(
        impl<$($Item,)* $($Sink: Extend<$Item>),*> Extend<($($Item,)*)> for ($($Sink,)*) {
            fn extend<I: IntoIterator<Item = ($($Item,)*)>>(&mut self, iter: I) {
                iter.into_iter().for_each(|item: ($($Item,)*)| {
                    $($Sink::extend(&mut self.$i, Some(item.$i));)*
                })
            }
        }
        impl<$($Item,)* $($Sink: Default + Extend<$Item>),*> FromIterator<($($Item,)*)> for ($($Sink,)*) {
            fn from_iter<I: IntoIterator<Item = ($($Item,)*)>>(iter: I) -> Self {
                let mut sinks = ($($Sink::default(),)*);
                <Self as Extend<($($Item,)*)>>::extend(&mut sinks, iter);
                sinks
            }
        }
    )*};
}

#[wanted_by(tuple)]
tuples! {
    A W 0;
    A W 0 B X 1;
    A W 0 B X 1 C Y 2;
    A W 0 B X 1 C Y 2 D Z 3;
}

/// The `Ok` values of an iterator. The first error ends the iteration, and is stored.
pub(super) struct UntilError<'a, I, E> {
    iter: I,
    error: &'a mut Option<E>,
}

/// What `consume` makes of the `Ok` values, unless it meets an error.
pub(super) fn until_error<I, E, V>(
    iter: I,
    consume: impl FnOnce(UntilError<'_, I, E>) -> V,
) -> Result<V, E> {
    let mut error = None;
    let value = consume(UntilError {
        iter,
        error: &mut error,
    });
    match error {
        Some(error) => Err(error),
        None => Ok(value),
    }
}

impl<T, E, I: Iterator<Item = Result<T, E>>> Iterator for UntilError<'_, I, E> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.__find_map(Some)
    }

    fn __find_map<R, G: FnMut(T) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let error = &mut *self.error;
        self.iter.__find_map(move |item: Result<T, E>| match item {
            Ok(value) => g(value).map(Some),
            Err(first) => {
                *error = Some(first);
                Some(None)
            }
        })?
    }

    fn fold<A, G: FnMut(A, T) -> A>(mut self, init: A, g: G) -> A {
        fold_by_search(&mut self, init, g)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (
            0,
            if self.error.is_some() {
                Some(0)
            } else {
                self.iter.size_hint().1
            },
        )
    }
}

impl<A, E, V: FromIterator<A>> FromIterator<Result<A, E>> for Result<V, E> {
    fn from_iter<I: IntoIterator<Item = Result<A, E>>>(iter: I) -> Self {
        until_error::<I::IntoIter, E, V>(iter.into_iter(), V::from_iter)
    }
}

impl<A, V: FromIterator<A>> FromIterator<Option<A>> for Option<V> {
    fn from_iter<I: IntoIterator<Item = Option<A>>>(iter: I) -> Self {
        iter.into_iter()
            .map(|item: Option<A>| item.ok_or(()))
            .collect::<Result<V, ()>>()
            .ok()
    }
}
