//! esp-radio's Wi-Fi, on the board's simulated network.
//!
//! Any name and password joins. An access point starts, but nothing joins it. Bluetooth, ESP-NOW, IEEE 802.15.4, the
//! sniffer and enterprise networks are left out.

#[macro_use]
extern crate mino_rt;

/// Logs what defmt cannot derive its trait for.
macro_rules! shown_as_debug {
    ($($name:ty),*) => {$(
        #[cfg(feature = "defmt")]
        impl defmt::Format for $name {
            fn format(&self, formatter: defmt::Formatter<'_>) {
                defmt::write!(formatter, "{=str}", format!("{self:?}").as_str());
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self, formatter)
            }
        }
    )*};
}

pub mod wifi;

#[cfg(not(since = "0.18"))]
pub use self::start::{Controller, InitializationError, init};

#[cfg(not(since = "0.18"))]
mod start {
    #[derive(Debug)]
    pub struct Controller<'d>(std::marker::PhantomData<&'d ()>);

    errors! {
        #[non_exhaustive]
        pub enum InitializationError { General(i32), WifiError(crate::wifi::WifiError) }
    }

    pub fn init<'d>() -> Result<Controller<'d>, InitializationError> {
        Ok(Controller(std::marker::PhantomData))
    }
}

pub fn wifi_set_log_verbose() {}
