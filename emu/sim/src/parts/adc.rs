//! An analogue-to-digital converter, and the voltages at its pins.

use serde::{Deserialize, Serialize};

use crate::{Control, Part, Step, Takes};

/// An ADC with named channels, which firmware reaches through [`Board::adc`](crate::Board::adc).
///
/// `set: { NAME.CHANNEL: 3000 }` gives a channel its raw reading, which stays through a power cycle.
#[derive(Serialize, Deserialize)]
pub struct Adc {
    highest: u16,
    pub(crate) channels: Vec<Channel>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Channel {
    pub(crate) name: String,
    pub(crate) reading: u16,
    /// Buttons, and the reading that each gives while it is down.
    pub(crate) buttons: Vec<(String, u16)>,
}

impl Adc {
    /// A converter of this many bits, from 1 to 16.
    pub fn new(bits: u8) -> Self {
        Self { highest: u16::MAX >> (16 - bits.clamp(1, 16)), channels: Vec::new() }
    }

    /// Adds a channel, with the reading at which it starts.
    #[must_use]
    pub fn channel(mut self, name: &str, reading: u16) -> Self {
        self.channels.push(Channel {
            name: name.into(),
            reading: reading.min(self.highest),
            buttons: Vec::new(),
        });
        self
    }

    /// Makes a button give the last channel this reading while it is down: a rung of a resistor ladder, or one end
    /// of a joystick's travel. Of two that are down, the one added first counts.
    ///
    /// # Panics
    ///
    /// If there is no channel yet.
    #[must_use]
    pub fn button(mut self, name: &str, reading: u16) -> Self {
        let channel = self.channels.last_mut().expect("add a channel before its buttons");
        channel.buttons.push((name.into(), reading.min(self.highest)));
        self
    }
}

impl Part for Adc {
    fn steps(&self) -> &'static [&'static str] {
        &["set"]
    }

    fn controls(&self) -> Vec<Control> {
        let level = |reading: u16| Takes::Level { range: 0..=self.highest.into(), initial: reading.into() };
        self.channels
            .iter()
            .map(|channel| Control::new("set", &channel.name, level(channel.reading)))
            .collect()
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), String> {
        let channel = self.channels.iter_mut().find(|channel| Some(channel.name.as_str()) == step.field);
        channel.ok_or("the converter has no channels")?.reading = step.number()? as u16;
        Ok(())
    }

    saved_whole!();
}
