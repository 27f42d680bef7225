//! Comparisons of slices, element by element.

use super::element;
use crate::cmp::Ordering;

pub(crate) fn equal<T: PartialEq<U>, U>(a: &[T], b: &[U]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    for index in 0..a.len() {
        if *element(a, index) != *element(b, index) {
            return false;
        }
    }
    true
}

impl<T: PartialEq<U>, U> PartialEq<[U]> for [T] {
    fn eq(&self, other: &[U]) -> bool {
        equal(self, other)
    }
}

impl<T: Eq> Eq for [T] {}

impl<T: PartialOrd> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering> {
        for index in 0..self.len().min(other.len()) {
            let order = T::partial_cmp(&*element(self, index), &*element(other, index))?;
            if order.is_ne() {
                return Some(order);
            }
        }
        Some(self.len().cmp(&other.len()))
    }
}

impl<T: Ord> Ord for [T] {
    fn cmp(&self, other: &[T]) -> Ordering {
        for index in 0..self.len().min(other.len()) {
            let order = <T as Ord>::cmp(&*element(self, index), &*element(other, index));
            if order.is_ne() {
                return order;
            }
        }
        self.len().cmp(&other.len())
    }
}
