//! Touch controllers. Each has an interrupt pin named `int`, which rests high, and senses one finger.

/// `Part` for a capacitive controller, which has a `scanner`, a `scan` method, and a `reset` method.
macro_rules! capacitive_part {
    ($chip:ty) => {
        impl crate::Part for $chip {
            fn i2c(&mut self) -> Option<&mut dyn crate::I2cPart> {
                Some(self)
            }

            fn touch(&mut self) -> Option<&mut dyn crate::TouchPart> {
                Some(self)
            }

            fn pins(&self) -> &'static [(&'static str, mino_panel::Level)] {
                super::PINS
            }

            fn level(&self, _pin: &str) -> Option<mino_panel::Level> {
                Some(self.scanner.interrupt_level())
            }

            fn pin_set(&mut self, pin: &str, level: mino_panel::Level, _at: mino_panel::Nanos) {
                if pin == "reset" {
                    self.scanner.hold_in_reset(level == mino_panel::Level::Low);
                    if self.scanner.is_in_reset {
                        self.reset();
                    }
                }
            }

            fn next_wake(&self) -> Option<std::time::Duration> {
                self.scanner.next_wake()
            }

            fn wake(&mut self, now: std::time::Duration) {
                if let Some(scan) = self.scanner.wake(now) {
                    self.scan(scan, now);
                }
            }

            fn power_cycled(&mut self, _at: mino_panel::Nanos) {
                self.scanner.hold_in_reset(false);
                self.reset();
            }

            saved_whole!();
        }

        impl crate::TouchPart for $chip {
            fn fit(&mut self, size: (u32, u32)) {
                self.scanner.size = size;
                self.reset();
            }

            fn sense(&mut self, finger: Option<(u32, u32)>, now: std::time::Duration) {
                self.scanner.sense(finger, now);
                crate::Part::wake(self, now);
            }

            fn has_reported(&self) -> bool {
                self.scanner.has_reported
            }
        }
    };
}

mod cst816s;
mod ft6x36;
mod gt911;
mod registers;
mod scanner;
mod xpt2046;

use mino_panel::Level;

pub use self::cst816s::Cst816s;
pub use self::ft6x36::Ft6x36;
pub use self::gt911::Gt911;
pub use self::xpt2046::Xpt2046;

const PINS: &[(&str, Level)] = &[("int", Level::High)];
