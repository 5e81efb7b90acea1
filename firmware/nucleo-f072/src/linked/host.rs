//! The two ways to the host, the UART and RTT, as the link's platform.

use mino_link::Platform;
use rtt_target::{ChannelMode, DownChannel, UpChannel, rtt_init};

use super::Serial;
use crate::board::Watchdog;
use crate::{buttons, clock, display};

#[derive(Clone, Copy)]
enum Route {
    Serial,
    Rtt,
}

pub struct Host {
    serial: Serial,
    up: UpChannel,
    down: DownChannel,
    /// RTT cannot be asked whether it has a byte, only for the byte.
    peeked: Option<u8>,
    last_heard: Route,
    watchdog: Watchdog,
}

impl Host {
    pub fn new(serial: Serial, watchdog: Watchdog) -> Self {
        let rtt = rtt_init! {
            up: { 0: { size: 2048, mode: ChannelMode::NoBlockTrim, name: "mino" } }
            down: { 0: { size: 128, name: "mino" } }
        };
        let (up, down) = (rtt.up.0, rtt.down.0);
        Self { serial, up, down, peeked: None, last_heard: Route::Serial, watchdog }
    }

    fn has_input(&mut self) -> bool {
        let mut byte = [0];
        if self.peeked.is_none() && self.down.read(&mut byte) > 0 {
            self.peeked = Some(byte[0]);
        }
        self.peeked.is_some() || self.serial.has_input()
    }
}

impl Platform for Host {
    fn read(&mut self, buffer: &mut [u8]) -> usize {
        if !self.has_input() {
            return 0;
        }
        let Some((first, rest)) = buffer.split_first_mut() else { return 0 };
        if let Some(byte) = self.peeked.take() {
            (*first, self.last_heard) = (byte, Route::Rtt);
            1 + self.down.read(rest)
        } else {
            self.last_heard = Route::Serial;
            self.serial.read(buffer)
        }
    }

    fn write(&mut self, bytes: &[u8]) -> usize {
        match self.last_heard {
            Route::Serial => self.serial.write(bytes),
            Route::Rtt => {
                // A debugger may have left the channel blocking.
                self.up.set_mode(ChannelMode::NoBlockTrim);
                self.up.write(bytes)
            }
        }
    }

    fn micros(&mut self) -> u64 {
        clock::micros()
    }

    fn wait(&mut self, until_us: Option<u64>) {
        let is_due = || until_us.is_some_and(|until_us| clock::micros() >= until_us);
        while !is_due() && !clock::sleep_unless(|| buttons::take_change() || self.has_input()) {
            self.watchdog.pet();
        }
    }

    fn finish_display(&mut self) {
        display::finish();
    }

    fn feed_watchdog(&mut self) {
        self.watchdog.pet();
    }
}
