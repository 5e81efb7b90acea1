//! The firmware's end of an ADC.

use super::handle::Handle;
use crate::runtime::{self, Look};
use crate::{Adc, Board};

/// One channel of an [`Adc`].
#[derive(Clone)]
pub struct AdcChannel {
    handle: Handle<Adc>,
    channel: usize,
    /// The pins of its buttons, and their readings.
    buttons: Vec<(usize, u16)>,
}

impl Board {
    /// A channel of the [`Adc`] of this name.
    ///
    /// # Panics
    ///
    /// If there is no such converter or channel, or the channel names a button that is not there.
    #[track_caller]
    pub fn adc(&self, part: &str, channel: &str) -> AdcChannel {
        let handle = Handle::<Adc>::new(self, part);
        let mut world = self.lock();
        let channels = &handle.part(&mut world).channels;
        let Some(index) = channels.iter().position(|other| other.name == channel) else {
            panic!("the part {part:?} has no channel {channel:?}");
        };
        let buttons = channels[index].buttons.clone();
        drop(world);
        let buttons = buttons.iter().map(|(name, reading)| (self.expect_input(name), *reading)).collect();
        AdcChannel { handle, channel: index, buttons }
    }
}

impl AdcChannel {
    /// Makes one conversion, and returns the raw reading.
    pub fn sample(&self) -> u16 {
        if !self.buttons.is_empty() {
            self.handle.board.lock().schedule.end_start_up();
        }
        let world = &mut *runtime::look(&self.handle.board, Look::Other);
        world.inputs.catch_up(world.wire);
        // Every button is looked at, so that one which another hides is not taken for unread.
        let pressed = self.buttons.iter().filter(|(pin, _)| world.inputs.sample_button(*pin));
        let first = pressed.fold(None, |first, &(_, reading)| first.or(Some(reading)));
        first.unwrap_or_else(|| self.handle.part(world).channels[self.channel].reading)
    }
}

/// The converter that embedded-hal 0.2 reads an [`AdcChannel`] through.
#[cfg(feature = "eh02")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Converter;

#[cfg(feature = "eh02")]
mod eh02 {
    use std::convert::Infallible;

    use embedded_hal_02::adc::{Channel, OneShot};

    use super::{AdcChannel, Converter};

    impl Channel<Converter> for AdcChannel {
        type ID = ();

        fn channel() {}
    }

    impl<Word: From<u16>> OneShot<Converter, Word, AdcChannel> for Converter {
        type Error = Infallible;

        fn read(&mut self, channel: &mut AdcChannel) -> nb::Result<Word, Infallible> {
            Ok(channel.sample().into())
        }
    }
}
