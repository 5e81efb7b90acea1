//! Short ways to declare a HAL's many plain names.

/// A struct of public fields, each with its default.
macro_rules! settings {
    ($name:ident { $($(#[$condition:meta])? $field:ident: $type:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Copy)]
        pub struct $name {
            $($(#[$condition])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($(#[$condition])? $field: $default,)* }
            }
        }
    };
}

/// Traits that say what a pin or a DMA channel can be used for. Every one has them all.
macro_rules! roles {
    ($base:path => $($role:ident $parameters:tt),*) => {$(roles!(@one $base, $role $parameters);)*};
    (@one $base:path, $role:ident [$($parameter:ident),*]) => {
        pub trait $role<$($parameter = ()),*>: $base {}
        impl<It: $base, $($parameter),*> $role<$($parameter),*> for It {}
    };
}

/// The HAL's interrupt handlers, which have nothing to do.
macro_rules! handlers {
    ($($name:ident),*) => {$(
        pub struct $name<T = ()>(std::marker::PhantomData<T>);

        impl<T, Line: crate::interrupt::typelevel::Interrupt> crate::interrupt::typelevel::Handler<Line> for $name<T> {
            unsafe fn on_interrupt() {}
        }
    )*};
}

/// Settings that change only what Mino leaves out, such as the shape of an edge.
macro_rules! no_effect {
    ($($name:ident($($type:ty),*);)*) => {$(pub fn $name(&mut self, $(_: $type),*) {})*};
}

macro_rules! modes {
    () => {
        pub trait Mode {}
        pub struct Blocking;
        pub struct Async;
        impl Mode for Blocking {}
        impl Mode for Async {}
    };
}

/// Makes a type a source of the scenario's random numbers.
macro_rules! random_source {
    ([$($parameter:tt)*] $type:ty) => {
        impl<$($parameter)*> $type {
            pub fn next_u32(&mut self) -> u32 {
                u32::from_le_bytes(crate::shared::random())
            }

            pub fn next_u64(&mut self) -> u64 {
                u64::from_le_bytes(crate::shared::random())
            }
        }

        random_source!(@traits rand_09 [$($parameter)*] $type {});
        random_source!(@traits rand_06 [$($parameter)*] $type {
            fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_06::Error> {
                crate::shared::fill_randomly(bytes);
                Ok(())
            }
        });
    };
    (@traits $version:ident [$($parameter:tt)*] $type:ty { $($more:item)? }) => {
        impl<$($parameter)*> $version::CryptoRng for $type {}

        impl<$($parameter)*> $version::RngCore for $type {
            fn next_u32(&mut self) -> u32 {
                Self::next_u32(self)
            }

            fn next_u64(&mut self) -> u64 {
                Self::next_u64(self)
            }

            fn fill_bytes(&mut self, bytes: &mut [u8]) {
                crate::shared::fill_randomly(bytes);
            }

            $($more)?
        }
    };
}

/// The traits of embedded-storage, on a type with the HALs' three `blocking_` methods.
macro_rules! flash_traits {
    ([$($parameter:tt)*] $type:ty, $capacity:expr, $erase_size:expr) => {
        impl<$($parameter)*> embedded_storage::nor_flash::ErrorType for $type {
            type Error = Error;
        }

        flash_traits!(@in embedded_storage [$($parameter)*] $type, $capacity, $erase_size, []);
        flash_traits!(@in embedded_storage_async [$($parameter)*] $type, $capacity, $erase_size, [async]);
    };
    (@in $traits:ident [$($parameter:tt)*] $type:ty, $capacity:expr, $erase_size:expr, [$($async:tt)?]) => {
        impl<$($parameter)*> $traits::nor_flash::ReadNorFlash for $type {
            const READ_SIZE: usize = flash_traits!(@read $($async)?);

            $($async)? fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
                if !(offset as usize | bytes.len()).is_multiple_of(<Self as $traits::nor_flash::ReadNorFlash>::READ_SIZE) {
                    return Err(Error::Unaligned);
                }
                self.blocking_read(offset, bytes)
            }

            fn capacity(&self) -> usize {
                $capacity
            }
        }

        impl<$($parameter)*> $traits::nor_flash::NorFlash for $type {
            const WRITE_SIZE: usize = WRITE_SIZE;
            const ERASE_SIZE: usize = $erase_size;

            $($async)? fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
                self.blocking_write(offset, bytes)
            }

            $($async)? fn erase(&mut self, from: u32, to: u32) -> Result<(), Error> {
                self.blocking_erase(from, to)
            }
        }
    };
    (@read) => { READ_SIZE };
    (@read async) => { ASYNC_READ_SIZE };
}

/// Says what a peripheral is and how it is handed over: as a `Peri` from this version on, and as itself before.
macro_rules! owned_since {
    ($version:literal) => {
        #[cfg(since = $version)]
        pub use embassy_hal_internal::{Peri, PeripheralType};
        #[cfg(not(since = $version))]
        pub use embassy_hal_internal::{Peripheral, PeripheralRef, into_ref};

        /// What every peripheral is.
        #[cfg(since = $version)]
        pub trait Singleton: PeripheralType + 'static {}
        #[cfg(not(since = $version))]
        pub trait Singleton: Peripheral<P = Self> + 'static {}

        #[cfg(since = $version)]
        const _: () = {
            impl<T: PeripheralType + 'static> Singleton for T {}

            impl<T: PeripheralType> shared::Owned for Peri<'_, T> {
                type It = T;
                fn it(&self) -> T {
                    **self
                }
            }
        };

        #[cfg(not(since = $version))]
        const _: () = {
            impl<T: Peripheral<P = T> + 'static> Singleton for T {}

            impl<T: Peripheral> shared::Owned for T {
                type It = T::P;
                fn it(&self) -> T::P {
                    // SAFETY: the copy is only asked for its number.
                    unsafe { self.clone_unchecked() }
                }
            }
        };
    };
}

/// The peripherals of one kind, each with its interrupt.
#[allow(unused_macros, reason = "the STM32's are generated")]
macro_rules! instances {
    ($($name:ident $interrupt:ident),*) => {
        pub trait Instance: crate::Singleton + Unpin {
            type Interrupt: crate::interrupt::typelevel::Interrupt;
        }

        $(impl Instance for crate::peripherals::$name {
            type Interrupt = crate::interrupt::typelevel::$interrupt;
        })*
    };
}
