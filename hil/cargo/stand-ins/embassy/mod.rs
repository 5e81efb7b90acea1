//! What embassy's HALs have in common. Each includes it as a module, since each has its own versions of the traits.

#[macro_use]
mod macros;
#[macro_use]
pub(crate) mod gpio;
#[macro_use]
pub(crate) mod i2c;
#[macro_use]
pub(crate) mod spi;
#[macro_use]
pub(crate) mod serial;
#[macro_use]
pub(crate) mod usb;
#[macro_use]
pub(crate) mod registers;
pub(crate) mod calendar;

pub(crate) use mino_rt::sim::chip;
use mino_rt::sim::stand_in::Rng;

/// A peripheral, however this version of the HAL hands one over. The chip's own build has checked that pins, DMA
/// channels and interrupts suit one another, so arguments that change nothing here are `impl Sized`.
pub trait Owned {
    type It;

    fn it(&self) -> Self::It;
}

/// A pin, likewise.
pub trait OwnedPin: Owned<It: crate::gpio::Pin> {
    fn number(&self) -> chip::Pin {
        gpio::Numbered::number(&self.it())
    }
}

impl<T: Owned<It: crate::gpio::Pin>> OwnedPin for T {}

/// Fills bytes from the scenario's seed.
pub(crate) fn fill_randomly(bytes: &mut [u8]) {
    Rng::new(&mino_rt::board()).read(bytes);
}

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    fill_randomly(&mut bytes);
    bytes
}

/// A peripheral's name, such as `PIO0`.
pub(crate) fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit(':').next().unwrap_or_default()
}

/// Binds interrupts to the HAL's handlers. Mino's HAL needs none, but a handler of the firmware's own is called.
#[macro_export]
macro_rules! bind_interrupts {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident { $(
        $(#[cfg($if_line:meta)])? $line:ident => $($(#[cfg($if_handler:meta)])? $handler:ty),*;
    )* }) => {
        #[derive(Clone, Copy)]
        $(#[$attribute])*
        $visibility struct $name;

        $($(#[cfg($if_line)])? const _: () = {
            use $crate::interrupt::typelevel as __lines;
            $($(#[cfg($if_handler)])? unsafe impl __lines::Binding<__lines::$line, $handler> for $name {})*

            mod interrupt {
                pub(super) use $crate::interrupt::$line;
            }

            #[$crate::__interrupt]
            fn $line() {
                $($(#[cfg($if_handler)])? unsafe { <$handler as __lines::Handler<__lines::$line>>::on_interrupt() };)*
            }
        };)*
    };
}
