//! The data frames that the host has not yet acknowledged, kept so that they can be sent again.

use heapless::Vec;

use crate::wire::WINDOW;

const PAYLOAD: usize = 192;

pub(crate) struct Window {
    frames: [Vec<u8, PAYLOAD>; WINDOW as usize],
    /// The oldest frame not acknowledged.
    oldest: u16,
    /// The frame being filled.
    open: u16,
}

impl Window {
    pub(crate) const fn new() -> Self {
        Self { frames: [const { Vec::new() }; WINDOW as usize], oldest: 0, open: 0 }
    }

    pub(crate) fn restart(&mut self) {
        self.frames.iter_mut().for_each(Vec::clear);
        (self.oldest, self.open) = (0, 0);
    }

    /// Whether there is no frame to fill until the host acknowledges one.
    pub(crate) fn is_full(&self) -> bool {
        self.in_flight() == WINDOW
    }

    /// Adds a byte to the open frame, and says whether that filled it. The window must not be full.
    pub(crate) fn push(&mut self, byte: u8) -> bool {
        let frame = &mut self.frames[usize::from(self.open % WINDOW)];
        frame.push(byte).is_err() || frame.is_full()
    }

    /// Closes the open frame, if it holds anything, and gives its number.
    pub(crate) fn close(&mut self) -> Option<u16> {
        let number = self.open;
        if self.is_full() || self.frame(number).is_empty() {
            return None;
        }
        self.open = number.wrapping_add(1);
        Some(number)
    }

    /// Forgets the frames before `next`. An acknowledgement that comes out of its time does nothing.
    pub(crate) fn acknowledge(&mut self, next: u16) {
        if next.wrapping_sub(self.oldest) <= self.in_flight() {
            while self.oldest != next {
                self.frames[usize::from(self.oldest % WINDOW)].clear();
                self.oldest = self.oldest.wrapping_add(1);
            }
        }
    }

    pub(crate) fn unacknowledged(&self) -> impl ExactSizeIterator<Item = u16> + use<> {
        let oldest = self.oldest;
        (0..self.in_flight()).map(move |step| oldest.wrapping_add(step))
    }

    pub(crate) fn frame(&self, number: u16) -> &[u8] {
        &self.frames[usize::from(number % WINDOW)]
    }

    fn in_flight(&self) -> u16 {
        self.open.wrapping_sub(self.oldest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fills_and_drains_across_the_wrap_of_its_numbers() {
        let mut window = Window { oldest: u16::MAX - 2, open: u16::MAX - 2, ..Window::new() };
        for byte in 0..WINDOW as u8 {
            window.push(byte);
            assert!(window.close().is_some());
        }
        assert!(window.is_full());
        for stale_or_early in [u16::MAX - 3, 6] {
            window.acknowledge(stale_or_early);
            assert!(window.is_full());
        }
        window.acknowledge(3);
        assert!(window.unacknowledged().eq([3, 4]));
        assert_eq!((window.frame(3), window.frame(4)), (&[6][..], &[7][..]));
        assert_eq!(window.close(), None);
    }
}
