//! The shapes that esp-hal's types come in.

/// A configuration, with a getter, a builder and a default for each field.
macro_rules! settings {
    ($($name:ident { $($field:ident $with:ident: $type:ty = $default:expr,)* })*) => {$(
        plain!(pub struct $name { $(pub(crate) $field: $type,)* });

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {$(
            pub fn $field(&self) -> $type {
                self.$field
            }

            #[must_use]
            pub fn $with(mut self, $field: $type) -> Self {
                self.$field = $field;
                self
            }
        )*}
    )*};
}

/// A driver, which logs as its name.
macro_rules! opaque {
    ($($name:ident $(<$mode:ident>)?),*) => {$(
        impl<$($mode)?> std::fmt::Debug for $name<'_, $($mode)?> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(stringify!($name))
            }
        }

        #[cfg(feature = "defmt")]
        impl<$($mode)?> defmt::Format for $name<'_, $($mode)?> {
            fn format(&self, f: defmt::Formatter<'_>) {
                defmt::write!(f, "{=str}", stringify!($name));
            }
        }
    )*};
}

/// Turns a driver between blocking and async, by moving these fields.
macro_rules! modes {
    ($name:ident { $($field:ident),* }) => {
        opaque!($name<Dm>);

        impl<'d> $name<'d, crate::Blocking> {
            pub fn into_async(self) -> $name<'d, crate::Async> {
                $name { $($field: self.$field,)* mode: std::marker::PhantomData }
            }
        }

        impl<'d> $name<'d, crate::Async> {
            pub fn into_blocking(self) -> $name<'d, crate::Blocking> {
                $name { $($field: self.$field,)* mode: std::marker::PhantomData }
            }
        }
    };
}

/// The trait `Instance` for these peripherals, and the type that holds any of them by its number.
macro_rules! instances {
    ($any:ident: $($peripheral:ident $number:literal),*) => {
        pub trait Instance {
            #[doc(hidden)]
            fn number(&self) -> u8;
        }

        plain!(pub struct $any<'d>(u8, std::marker::PhantomData<&'d ()>););

        impl $any<'_> {
            pub fn reborrow(&mut self) -> $any<'_> {
                *self
            }
        }

        impl Instance for $any<'_> {
            fn number(&self) -> u8 {
                self.0
            }
        }

        $(
            impl Instance for crate::peripherals::$peripheral<'_> {
                fn number(&self) -> u8 {
                    $number
                }
            }

            impl<'d> From<crate::peripherals::$peripheral<'d>> for $any<'d> {
                fn from(_: crate::peripherals::$peripheral<'d>) -> Self {
                    Self($number, std::marker::PhantomData)
                }
            }
        )*
    };
}

/// Lets embassy-embedded-hal give each device on a shared bus its own settings.
macro_rules! set_config {
    ($name:ident) => {
        #[cfg(feature = "unstable")]
        impl<Dm> embassy_embedded_hal::SetConfig for $name<'_, Dm> {
            type Config = Config;
            type ConfigError = ConfigError;

            fn set_config(&mut self, config: &Config) -> Result<(), ConfigError> {
                self.apply_config(config)
            }
        }
    };
}

/// embedded-io's traits, in both versions, for a driver whose `serial()` is a `chip::Serial`.
macro_rules! stream {
    ($name:ident, $error:ty, $($way:ident),*) => {
        stream!(@ embedded_io_06 embedded_io_async_06 $name, $error, $($way)*);
        stream!(@ embedded_io_07 embedded_io_async_07 $name, $error, $($way)*);
        $(stream!(@ $way $name);)*
    };
    (@ $io:ident $async:ident $name:ident, $error:ty, $($way:ident)*) => {
        impl<Dm> $io::ErrorType for $name<'_, Dm> {
            type Error = $error;
        }

        $(stream!(@ $way $io $async $name);)*
    };
    (@ read $name:ident) => {};
    (@ write $name:ident) => {
        impl<Dm> std::fmt::Write for $name<'_, Dm> {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                self.serial().write(text.as_bytes());
                Ok(())
            }
        }
    };
    (@ read $io:ident $async:ident $name:ident) => {
        impl<Dm> $io::Read for $name<'_, Dm> {
            fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Self::Error> {
                crate::uart::Overrun::judge(self.serial().read(buffer))
            }
        }

        impl<Dm> $io::ReadReady for $name<'_, Dm> {
            fn read_ready(&mut self) -> Result<bool, Self::Error> {
                Ok(self.serial().has_received())
            }
        }

        impl $async::Read for $name<'_, crate::Async> {
            async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Self::Error> {
                crate::uart::Overrun::judge(self.serial().read_async(buffer).await)
            }
        }
    };
    (@ write $io:ident $async:ident $name:ident) => {
        impl<Dm> $io::Write for $name<'_, Dm> {
            fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
                self.serial().write(bytes);
                Ok(bytes.len())
            }

            fn flush(&mut self) -> Result<(), Self::Error> {
                Ok(())
            }
        }

        impl<Dm> $io::WriteReady for $name<'_, Dm> {
            fn write_ready(&mut self) -> Result<bool, Self::Error> {
                Ok(true)
            }
        }

        impl $async::Write for $name<'_, crate::Async> {
            async fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
                self.serial().write_async(bytes).await;
                Ok(bytes.len())
            }

            async fn flush(&mut self) -> Result<(), Self::Error> {
                Ok(())
            }
        }
    };
}
