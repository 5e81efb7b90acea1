//! The description of a board: everything that the embedded-hal traits do not carry.

use std::sync::Arc;
use std::time::Duration;

use mino_panel::{Check, Profile, SpiSettings};

use crate::Part;

type MakePart = Arc<dyn Fn(u64) -> Box<dyn Part> + Send + Sync>;

/// A display, buttons and further parts, and how they are wired.
#[derive(Clone)]
pub struct Hardware {
    pub(crate) profile: Profile,
    pub(crate) spi: SpiSettings,
    pub(crate) i2c_hz: u32,
    pub(crate) buttons: Vec<Button>,
    pub(crate) bounce: Duration,
    pub(crate) allowed: Vec<Check>,
    pub(crate) parts: Vec<(String, MakePart)>,
}

#[derive(Clone)]
pub(crate) struct Button {
    pub(crate) name: String,
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub(crate) keys: Vec<String>,
}

impl Hardware {
    /// A board with this display module, SPI at 8 MHz in mode 0, and I2C at 400 kHz.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            spi: SpiSettings { hz: 8_000_000, mode: 0 },
            i2c_hz: 400_000,
            buttons: Vec::new(),
            bounce: Duration::ZERO,
            allowed: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// Sets the clock rate and mode that the real board gives its SPI peripheral.
    #[must_use]
    pub fn spi(mut self, settings: SpiSettings) -> Self {
        self.spi = settings;
        self
    }

    /// Sets the I2C clock rate.
    #[must_use]
    pub fn i2c_hz(mut self, hz: u32) -> Self {
        self.i2c_hz = hz;
        self
    }

    /// Adds an active-low button, and the keys that press it in the window: letters, digits, `Left`,
    /// `Space`, `Enter` and so on.
    #[must_use]
    pub fn button(mut self, name: &str, keys: &[&str]) -> Self {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        self.buttons.push(Button { name: name.to_owned(), keys });
        self
    }

    /// Makes each button chatter for up to this long after it changes. The seed picks the pattern.
    #[must_use]
    pub fn bounce(mut self, longest: Duration) -> Self {
        self.bounce = longest;
        self
    }

    /// Silences a wire check.
    #[must_use]
    pub fn allow(mut self, check: Check) -> Self {
        self.allowed.push(check);
        self
    }

    /// Adds a part, or replaces the one of that name. `make` is given the seed at each cold boot;
    /// the part then lives through power cycles.
    #[must_use]
    pub fn part<P: Part>(mut self, name: &str, make: impl Fn(u64) -> P + Send + Sync + 'static) -> Self {
        self.parts.retain(|(other, _)| other != name);
        self.parts.push((name.to_owned(), Arc::new(move |seed| Box::new(make(seed)))));
        self
    }
}
