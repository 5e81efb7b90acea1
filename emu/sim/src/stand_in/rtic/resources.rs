//! Where resources are kept between tasks, and how they are lent to one.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;

use super::Shared;

thread_local! {
    /// They are leaked, since `idle` may keep its own for ever.
    static STORE: RefCell<BTreeMap<&'static str, &'static dyn Any>> = const { RefCell::new(BTreeMap::new()) };
}

/// A field of the `#[shared]` or `#[local]` struct, as a type.
pub trait Resource {
    /// The field's type.
    type T;
    /// What a task is given.
    type Held<'a>;
}

/// The `#[shared]` or `#[local]` struct.
pub trait Resources {
    /// Passes each field to [`store`].
    fn store(self);
}

/// Keeps a resource under a name.
pub fn store<T: Any>(name: &'static str, value: T) -> &'static RefCell<T> {
    let cell = Box::leak(Box::new(RefCell::new(value)));
    STORE.with_borrow_mut(|store| store.insert(name, cell));
    cell
}

/// A resource, for one run of a task.
pub struct Loan<T: 'static> {
    cell: &'static RefCell<T>,
    read: Option<Ref<'static, T>>,
    written: Option<RefMut<'static, T>>,
}

impl<T> Loan<T> {
    /// One that `init` has returned.
    pub fn of(name: &'static str) -> Self {
        Self::declared(name, || panic!("`init` did not return {name}"))
    }

    /// One that has a first value of its own.
    pub fn declared(name: &'static str, first: impl FnOnce() -> T) -> Self {
        let kept = STORE.with_borrow(|store| store.get(name).copied()).and_then(<dyn Any>::downcast_ref);
        Self { cell: kept.unwrap_or_else(|| store(name, first())), read: None, written: None }
    }

    /// Makes the loan last for ever.
    pub fn leak(self) -> &'static mut Self {
        Box::leak(Box::new(self))
    }
}

/// A form in which a task holds a resource.
pub trait Lent<'a, T> {
    /// Takes it.
    fn take(loan: &'a mut Loan<T>) -> Self;
}

impl<'a, T> Lent<'a, T> for Shared<'a, T> {
    fn take(loan: &'a mut Loan<T>) -> Self {
        Shared(loan.cell)
    }
}

impl<'a, T> Lent<'a, T> for &'a T {
    fn take(loan: &'a mut Loan<T>) -> Self {
        loan.read.insert(loan.cell.borrow())
    }
}

impl<'a, T> Lent<'a, T> for &'a mut T {
    fn take(loan: &'a mut Loan<T>) -> Self {
        loan.written.insert(loan.cell.borrow_mut())
    }
}
