//! The display through its whole life: starting, drawing, standby, and starting again after a fault.

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::spi::SpiDevice;

use crate::Ili9225;
use crate::render::Drawn;
use crate::screens::{Renderer, Scene};
use crate::watchful::{WatchfulDelay, WatchfulGlass};

/// Starting takes a fifth of a second, so a display that keeps failing is not tried at every poll.
const RETRY_MS: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Nothing is known of the controller.
    Unknown,
    On,
    Standby,
    Failed {
        retry_at: u64,
    },
}

pub(crate) struct Monitor<Spi, Dc, Reset> {
    display: Ili9225<Spi, Dc, Reset>,
    renderer: Renderer,
    state: State,
}

impl<Spi: SpiDevice, Dc: OutputPin, Reset: OutputPin> Monitor<Spi, Dc, Reset> {
    pub(crate) fn new(display: Ili9225<Spi, Dc, Reset>) -> Self {
        Self { display, renderer: Renderer::default(), state: State::Unknown }
    }

    /// Makes the next [`show`](Self::show) reset the display and draw everything.
    pub(crate) fn restart(&mut self) {
        self.state = State::Unknown;
    }

    /// Shows a scene, or goes to standby for none.
    pub(crate) fn show(
        &mut self,
        scene: Option<&Scene>,
        now: u64,
        wait: &mut WatchfulDelay<impl DelayNs, impl InputPin>,
    ) -> Drawn {
        let retry_at = match self.state {
            State::Failed { retry_at } if now < retry_at => return Ok(()),
            State::Failed { .. } => now + RETRY_MS,
            _ => now,
        };
        let shown = self.try_show(scene, wait);
        self.state = match (shown, scene) {
            (Err(_), _) => State::Failed { retry_at },
            (Ok(()), Some(_)) => State::On,
            (Ok(()), None) => State::Standby,
        };
        shown
    }

    pub(crate) fn deadline(&self) -> Option<u64> {
        if let State::Failed { retry_at } = self.state { Some(retry_at) } else { None }
    }

    fn try_show(
        &mut self,
        scene: Option<&Scene>,
        wait: &mut WatchfulDelay<impl DelayNs, impl InputPin>,
    ) -> Drawn {
        if self.state == State::Standby && scene.is_none() {
            return Ok(());
        }
        let was_on = self.state == State::On;
        if !was_on {
            self.renderer.forget();
            self.display.start(wait)?;
        }
        let Some(scene) = scene else { return self.display.standby(wait) };
        self.renderer.update(scene, &mut WatchfulGlass::new(&mut self.display, wait.buttons))?;
        if was_on { Ok(()) } else { self.display.switch_on(wait) }
    }
}
