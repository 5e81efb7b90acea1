//! Reads an application module, and writes what RTIC would add to it.

/// Hosts an RTIC 1 application: put it around the module, attribute and all. See [`rtic`](crate::stand_in::rtic).
///
/// A module of more than about a hundred items needs a higher `#![recursion_limit]`.
#[macro_export]
macro_rules! rtic_app {
    ($(#[$chip:meta])* $visibility:vis mod $name:ident { $($items:tt)* }) => {
        #[allow(dead_code, non_camel_case_types, non_snake_case, private_interfaces, unreachable_pub, unused_imports)]
        pub(crate) mod $name {
            use $crate::stand_in::rtic::{self, export as __rtic, export::defaults::*, mutex::prelude::*};

            $crate::__rtic_items! { $($items)* }

            /// Runs `init`, and then the tasks.
            pub fn run() {
                let (shared, local, ..) = __init();
                __rtic::Resources::store(shared);
                __rtic::Resources::store(local);
                __rtic::start();
                __idle()
            }
        }
    };
}

/// Splits a module into items, and looks among the attributes of each for one of RTIC's.
#[doc(hidden)]
#[macro_export]
macro_rules! __rtic_items {
    () => {};
    ($(#[$($attribute:tt)*])+ $visibility:vis fn $name:ident $parameters:tt $(-> $output:ty)? { $($body:tt)* }
        $($rest:tt)*
    ) => {
        $crate::__rtic_items! { @sort [] [] [$([$($attribute)*])+]
            { $visibility fn $name $parameters $(-> $output)? { $($body)* } }
        }
        $crate::__rtic_items! { $($rest)* }
    };
    ($(#[$($attribute:tt)*])+ $visibility:vis struct $name:ident { $($fields:tt)* } $($rest:tt)*) => {
        $crate::__rtic_items! { @sort [] [] [$([$($attribute)*])+] { $visibility struct $name { $($fields)* } } }
        $crate::__rtic_items! { $($rest)* }
    };
    ($(#[$($attribute:tt)*])+ $visibility:vis type $name:ident = $type:ty; $($rest:tt)*) => {
        $crate::__rtic_items! { @sort [] [] [$([$($attribute)*])+] { $visibility type $name = $type; } }
        $crate::__rtic_items! { $($rest)* }
    };
    ($(#[doc = $doc:literal])* #[task $($settings:tt)?] async $($rest:tt)*) => {
        compile_error!("Mino does not host RTIC 2's async tasks: await their bodies in `Device::asynchronous`");
    };

    // The lists are: `cfg`s, other attributes, and those still to be read.
    (@sort [$($cfg:tt)*] [$($other:tt)*] [] { $($item:tt)* }) => { $(#$cfg)* $(#$other)* $($item)* };
    (@sort [$($cfg:tt)*] $other:tt [[cfg $condition:tt] $($rest:tt)*] $item:tt) => {
        $crate::__rtic_items! { @sort [$($cfg)* [cfg $condition]] $other [$($rest)*] $item }
    };
    (@sort $cfgs:tt $other:tt [[$marker:ident $(($($settings:tt)*))?] $($rest:tt)*] $item:tt) => {
        $crate::__rtic_items! { @marked $marker [$($($settings)*)?] [$marker $(($($settings)*))?]
            $cfgs $other [$($rest)*] $item
        }
    };
    (@sort $cfgs:tt [$($other:tt)*] [$next:tt $($rest:tt)*] $item:tt) => {
        $crate::__rtic_items! { @sort $cfgs [$($other)* $next] [$($rest)*] $item }
    };

    (@marked shared $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_resources __shared] $($rest)* } };
    (@marked local $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_resources __local] $($rest)* } };
    (@marked monotonic $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_resources clock] $($rest)* } };
    (@marked init $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_task init] $($rest)* } };
    (@marked idle $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_task idle] $($rest)* } };
    (@marked task $($rest:tt)*) => { $crate::__rtic_items! { @found [__rtic_task software] $($rest)* } };
    (@marked $unknown:ident $settings:tt $attribute:tt $cfgs:tt [$($other:tt)*] $rest:tt $item:tt) => {
        $crate::__rtic_items! { @sort $cfgs [$($other)* $attribute] $rest $item }
    };
    (@found [$writer:ident $kind:ident] $settings:tt $attribute:tt [$($cfg:tt)*] [$($other:tt)*] [$($rest:tt)*]
        { $($item:tt)* }
    ) => {
        $(#$cfg)* $crate::$writer! { $kind $settings [$($other)* $($rest)*] $($item)* }
    };

    ($item:item $($rest:tt)*) => { $item $crate::__rtic_items! { $($rest)* } };
}

/// Writes the monotonic, or a struct of resources and a type for each of its fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __rtic_resources {
    (clock $settings:tt $attributes:tt $visibility:vis type $name:ident = $type:ty;) => {
        $visibility type $name = $type;
        type __Clock = $name;
        type __MakeMonotonics = fn($name) -> __rtic::Monotonics;
        const __MAKE_MONOTONICS: __MakeMonotonics = |_timer| __rtic::Monotonics;

        pub mod monotonics {
            pub use self::$name::now;

            pub mod $name {
                use super::super::{__Clock, __rtic::Clock};

                pub fn now() -> <__Clock as Clock>::Instant {
                    __Clock::now()
                }
            }
        }
    };
    ($kind:ident [] [$($attribute:tt)*] $visibility:vis struct $name:ident {
        $($(#$marks:tt)* $field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#$attribute)* $visibility struct $name { $($field_visibility $field: $type),* }

        mod $kind { $(pub(super) struct $field;)* }

        $(impl __rtic::Resource for $kind::$field {
            type T = $type;
            type Held<'a> = $crate::__rtic_resources!(@held 'a $type, $($marks)*);
        })*

        impl __rtic::Resources for $name {
            fn store(self) {
                $(__rtic::store(concat!(stringify!($kind), stringify!($field)), self.$field);)*
            }
        }
    };
    (@held $life:lifetime $type:ty,) => { $crate::stand_in::rtic::Shared<$life, $type> };
    (@held $life:lifetime $type:ty, [lock_free] $($rest:tt)*) => { &$life mut $type };
    (@held $life:lifetime $type:ty, $other:tt $($rest:tt)*) => {
        $crate::__rtic_resources!(@held $life $type, $($rest)*)
    };
}

/// Writes a task, and its module.
#[doc(hidden)]
#[macro_export]
macro_rules! __rtic_task {
    ($role:ident $settings:tt [$($attribute:tt)*] $visibility:vis fn $name:ident $parameters:tt
        $(-> $output:ty)? { $($body:tt)* }
    ) => {
        $(#$attribute)* $visibility fn $name $parameters $(-> $output)? { $($body)* }
        $crate::__rtic_task! { @settings $settings [$role] 1 1 [] [] [$name [$($output)?] $parameters] }
    };

    // Settings come in any order. The slots are: role, priority, capacity, shared and local.
    (@settings [binds = $new:ident $(, $($rest:tt)*)?] $role:tt $($slots:tt)*) => {
        $crate::__rtic_task! { @settings [$($($rest)*)?] [hardware $new] $($slots)* }
    };
    (@settings [priority = $new:tt $(, $($rest:tt)*)?] $role:tt $priority:tt $($slots:tt)*) => {
        $crate::__rtic_task! { @settings [$($($rest)*)?] $role $new $($slots)* }
    };
    (@settings [capacity = $new:tt $(, $($rest:tt)*)?] $role:tt $priority:tt $capacity:tt $($slots:tt)*) => {
        $crate::__rtic_task! { @settings [$($($rest)*)?] $role $priority $new $($slots)* }
    };
    (@settings [shared = [] $(, $($rest:tt)*)?] $($slots:tt)*) => {
        $crate::__rtic_task! { @settings [$($($rest)*)?] $($slots)* }
    };
    (@settings [shared = [&$name:ident $(, $($more:tt)*)?] $($rest:tt)*]
        $role:tt $priority:tt $capacity:tt [$($shared:tt)*] $($slots:tt)*
    ) => {
        $crate::__rtic_task! { @settings [shared = [$($($more)*)?] $($rest)*]
            $role $priority $capacity [$($shared)* read $name] $($slots)*
        }
    };
    (@settings [shared = [$name:ident $(, $($more:tt)*)?] $($rest:tt)*]
        $role:tt $priority:tt $capacity:tt [$($shared:tt)*] $($slots:tt)*
    ) => {
        $crate::__rtic_task! { @settings [shared = [$($($more)*)?] $($rest)*]
            $role $priority $capacity [$($shared)* held $name] $($slots)*
        }
    };
    (@settings [local = $new:tt $(, $($rest:tt)*)?] $role:tt $priority:tt $capacity:tt $shared:tt $local:tt $task:tt) => {
        $crate::__rtic_task! { @settings [$($($rest)*)?] $role $priority $capacity $shared $new $task }
    };
    (@settings [] $role:tt $priority:tt $capacity:tt $shared:tt $local:tt
        [$name:ident $output:tt ($($($word:ident)* $(_)?: $parameter:ty),+ $(,)?)]
    ) => {
        $crate::__rtic_task! { @context [$($parameter,)+] $role $priority $capacity $shared $local $name $output }
    };
    (@settings [$unknown:tt $($rest:tt)*] $($slots:tt)*) => {
        compile_error!(concat!("a task has no setting `", stringify!($unknown), "`"));
    };

    (@context [$context:ty, $($message:ty,)*] $($slots:tt)*) => {
        $crate::__rtic_task! { @name [$($message,)*] [] $($slots)* }
    };
    // Each expansion makes an `argument` that differs from the others.
    (@name [$next:ty, $($rest:ty,)*] [$($named:tt)*] $($slots:tt)*) => {
        $crate::__rtic_task! { @name [$($rest,)*] [$($named)* argument: $next,] $($slots)* }
    };
    (@name [] [$($argument:ident: $message:ty,)*] [$role:ident $($vector:ident)?] $priority:tt $capacity:tt
        [$($access:ident $shared:ident)*]
        [$($local:ident $(: $type:ty = $first:expr)?),* $(,)?]
        $name:ident [$($output:ty)?]
    ) => {
        #[allow(unused_parens, clippy::unused_unit)]
        pub mod $name {
            use ::core::marker::PhantomData;

            use super::*;

            pub struct Context<'a> {
                pub device: $crate::Board,
                pub shared: SharedResources<'a>,
                pub local: LocalResources<'a>,
            }

            pub struct SharedResources<'a> {
                $(pub $shared: $crate::__rtic_task!(@$access 'a $shared),)*
                __life: PhantomData<&'a ()>,
            }

            pub struct LocalResources<'a> {
                $(pub $local: $crate::__rtic_task!(@lent $role 'a $crate::__rtic_task!(@type $local $($type)?)),)*
                __life: PhantomData<&'a ()>,
            }

            pub(super) fn __run(($($argument),*): ($($message),*)) $(-> $output)? {
                super::$name(
                    Context {
                        device: __rtic::board(),
                        shared: SharedResources {
                            $($shared: __rtic::Lent::take(&mut $crate::__rtic_task!(@loan __shared $shared)),)*
                            __life: PhantomData,
                        },
                        local: LocalResources {
                            $($local: __rtic::Lent::take($crate::__rtic_task!(@lend $role
                                $crate::__rtic_task!(@loan __local $local $($type = $first)?)
                            )),)*
                            __life: PhantomData,
                        },
                    },
                    $($argument),*
                )
            }

            $crate::__rtic_task! { @inside $role $name $priority $capacity $($argument: $message),* }
        }

        $crate::__rtic_task! { @beside $role $name [$($output)?] $($vector)? }
    };

    (@read $life:lifetime $name:ident) => { &$life <super::__shared::$name as __rtic::Resource>::T };
    (@held $life:lifetime $name:ident) => { <super::__shared::$name as __rtic::Resource>::Held<$life> };
    (@type $local:ident) => { <super::__local::$local as __rtic::Resource>::T };
    (@type $local:ident $type:ty) => { $type };
    (@loan $kind:ident $name:ident) => {
        __rtic::Loan::<<super::$kind::$name as __rtic::Resource>::T>::of(concat!(stringify!($kind), stringify!($name)))
    };
    (@loan $kind:ident $name:ident $type:ty = $first:expr) => {
        __rtic::Loan::<$type>::declared(concat!(module_path!(), "::", stringify!($name)), || $first)
    };

    // `init` and `idle` run once, so their locals live for ever.
    (@lent init $life:lifetime $type:ty) => { &'static mut $type };
    (@lent idle $life:lifetime $type:ty) => { &'static mut $type };
    (@lent $role:ident $life:lifetime $type:ty) => { &$life mut $type };
    (@lend init $loan:expr) => { $loan.leak() };
    (@lend idle $loan:expr) => { $loan.leak() };
    (@lend $role:ident $loan:expr) => { &mut $loan };

    (@inside init $($rest:tt)*) => {
        pub type Monotonics = __rtic::Monotonics;

        #[allow(non_upper_case_globals)]
        pub const Monotonics: super::__MakeMonotonics = super::__MAKE_MONOTONICS;
    };
    (@inside idle $($rest:tt)*) => {};
    (@inside hardware $name:ident $priority:tt $capacity:tt) => {
        pub(super) static __TASK: __rtic::Task<()> = __rtic::Task::new(stringify!($name), $priority, 1, __run);
    };
    (@inside software $name:ident $priority:tt $capacity:tt $($argument:ident: $message:ty),*) => {
        type __Message = ($($message),*);
        type __Spawned<T> = ::core::result::Result<T, __Message>;
        pub type SpawnHandle = rtic::SpawnHandle<__Message, super::__Clock>;

        static __TASK: __rtic::Task<__Message> = __rtic::Task::new(stringify!($name), $priority, $capacity, __run);

        pub fn spawn($($argument: $message),*) -> __Spawned<()> {
            __TASK.spawn(($($argument),*))
        }

        pub fn spawn_after(
            delay: <super::__Clock as __rtic::Clock>::Duration, $($argument: $message),*
        ) -> __Spawned<SpawnHandle> {
            __TASK.spawn_after(delay, ($($argument),*))
        }

        pub fn spawn_at(
            at: <super::__Clock as __rtic::Clock>::Instant, $($argument: $message),*
        ) -> __Spawned<SpawnHandle> {
            __TASK.spawn_at(at, ($($argument),*))
        }
    };

    (@beside init $name:ident [$output:ty]) => { fn __init() -> $output { $name::__run(()) } };
    (@beside idle $name:ident $output:tt) => { fn __idle() { $name::__run(()) } };
    (@beside hardware $name:ident $output:tt $vector:ident) => {
        pub static $vector: rtic::Vector = rtic::Vector(&$name::__TASK);
    };
    (@beside software $name:ident $output:tt) => {};
}
