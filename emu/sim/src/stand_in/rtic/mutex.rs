//! Locks on shared resources.

use std::cell::RefCell;

use super::scheduler;

/// Exclusive use of something, for the length of a closure.
pub trait Mutex {
    /// What is locked.
    type T;

    /// Runs `section`, keeping out every other task.
    fn lock<R>(&mut self, section: impl FnOnce(&mut Self::T) -> R) -> R;
}

impl<M: Mutex> Mutex for &mut M {
    type T = M::T;

    fn lock<R>(&mut self, section: impl FnOnce(&mut Self::T) -> R) -> R {
        M::lock(self, section)
    }
}

/// A task's hold on a shared resource.
#[derive(Debug)]
pub struct Shared<'a, T>(pub(super) &'a RefCell<T>);

impl<T> Mutex for Shared<'_, T> {
    type T = T;

    fn lock<R>(&mut self, section: impl FnOnce(&mut T) -> R) -> R {
        scheduler::keeping_tasks_out(|| section(&mut self.0.borrow_mut()))
    }
}

/// The traits that give `lock` to a resource, and to a tuple of up to eight.
pub mod prelude {
    pub use super::Mutex;

    macro_rules! nested {
        ($body:expr;) => { $body };
        ($body:expr; $first:ident $($rest:ident)*) => { $first.lock(|$first| nested!($body; $($rest)*)) };
    }

    macro_rules! tuples {
        ($($name:ident: $($mutex:ident $held:ident),+;)+) => {$(
            /// Locks several resources at once.
            pub trait $name<$($mutex: Mutex),+> {
                /// Runs `section` with all of them.
                fn lock<R>(&mut self, section: impl FnOnce($(&mut $mutex::T),+) -> R) -> R;
            }

            impl<$($mutex: Mutex),+> $name<$($mutex),+> for ($($mutex,)+) {
                fn lock<R>(&mut self, section: impl FnOnce($(&mut $mutex::T),+) -> R) -> R {
                    let ($($held,)+) = self;
                    nested!(section($($held),+); $($held)+)
                }
            }
        )+};
    }

    tuples! {
        TupleExt01: A a;
        TupleExt02: A a, B b;
        TupleExt03: A a, B b, C c;
        TupleExt04: A a, B b, C c, D d;
        TupleExt05: A a, B b, C c, D d, E e;
        TupleExt06: A a, B b, C c, D d, E e, F f;
        TupleExt07: A a, B b, C c, D d, E e, F f, G g;
        TupleExt08: A a, B b, C c, D d, E e, F f, G g, H h;
    }
}
