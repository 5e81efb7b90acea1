//! The thermostat behind the test link, on whatever board has these parts.

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::i2c::I2c;
use embedded_hal::spi::SpiDevice;
use mino_link::{Hooks, Identity, Link, Platform};

use crate::{Knob, PANEL, Thermostat, start_display};

/// What the board tells a host about itself.
pub const IDENTITY: Identity = Identity::new("thermostat", PANEL, &["power"]);

/// Runs the firmware, and returns when the chip must be reset.
pub fn run(
    link: &Link<impl Platform>,
    (spi, dc, reset): (impl SpiDevice, impl OutputPin, impl OutputPin),
    delay: impl DelayNs,
    sensor: impl I2c,
    knob: Knob<impl InputPin>,
    power: impl InputPin,
) {
    let buffer = &mut [0; 512];
    link.run(
        move |_seed| {
            let display = start_display(link.spi(spi), link.dc(dc), link.reset(reset), delay, buffer);
            Thermostat::new(display, sensor, knob, link.button("power", power))
        },
        Hooks::new(Thermostat::poll).values(|thermostat, values| {
            values.text("mode", thermostat.state().mode());
            values.number("target", thermostat.state().target.into());
        }),
    );
}
