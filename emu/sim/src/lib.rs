//! Runs embedded-hal firmware on simulated parts in virtual time.
//!
//! Describe the [`Hardware`], put firmware on it as a [`Device`], and drive it with an [`Emulator`]:
//!
//! ```
//! use embedded_hal::digital::InputPin;
//! use mino_sim::panel::Profile;
//! use mino_sim::{ButtonState, Device, Emulator, Hardware, Options, Value};
//! # use embedded_hal::delay::DelayNs;
//!
//! let hardware = Hardware::new(Profile::builtin("ili9225")?).button("fire", &["Space"]);
//! let device = Device::looping("blinker", hardware, |board| {
//!     let (mut fire, mut delay) = (board.button("fire"), board.delay());
//!     loop {
//!         board.publish("firing", fire.is_low() == Ok(true));
//!         delay.delay_ms(10);
//!     }
//! });
//!
//! let mut emulator = Emulator::boot(&device, Options::default())?;
//! emulator.set_button("fire", ButtonState::Pressed)?;
//! emulator.run_until(10)?;
//! assert_eq!(emulator.values()["firing"], Value::from(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The clock
//!
//! One clock counts nanoseconds. A transfer costs its bits, a delay its length and a read a small fixed time. The
//! processor's own time is not modelled, beyond [`Hardware::frame_time`].

mod baton;
mod board;
mod bus;
mod caller;
#[doc(hidden)]
pub mod chip;
mod crash;
mod description;
mod device;
#[cfg(feature = "eh02")]
mod eh02;
mod emulator;
mod event;
mod fault;
mod font;
mod glance;
mod hardware;
mod in_process;
mod input;
pub mod interrupt;
mod options;
mod orders;
mod outbox;
mod part;
mod parts;
mod process;
#[doc(hidden)]
pub mod remote;
#[doc(hidden)]
pub mod role;
mod runtime;
mod span;
pub mod stand_in;
mod strides;
pub mod sync;
mod target;
pub mod thread;
pub mod time;
mod value;
mod world;

pub use board::Board;
pub use caller::{Call, Caller};
pub use crash::{Crash, Fatal};
pub use description::{Build, Description, PixelsFrom, Timing};
pub use device::Device;
pub use emulator::Emulator;
pub use event::{Event, EventKind};
pub use fault::{Fault, Status};
pub use font::{Font, FontError, Glyph};
pub use hardware::{Hardware, TouchAxes};
pub use input::{ButtonState, KeyMatrix};
pub use mino_panel as panel;
pub use options::Options;
pub use part::{
    Ack, Control, Controls, Direction, I2cPart, Memories, Part, SpiPart, Step, StepError, Takes, TouchPart,
    UartPart,
};
pub use parts::{
    Adc, Cst816s, Eeprom, EepromChip, Encoder, Ft6x36, Fuse, Gt911, NorFlash, RegisterSensor, Sensor,
    SensorError, Uart, WallClock, Xpt2046,
};
pub use runtime::Firmware;
#[doc(hidden)]
pub use runtime::TaskQueue;
pub use strides::{Awaited, Strides};
pub use target::{Boot, Input, Outcome, Restart, Target};
pub use value::{Value, Values};
#[doc(hidden)]
pub use {bus::BRIGHTNESS, hardware::Button, process::serve_boot};

/// The embedded-hal implementations that a [`Board`] hands to firmware.
pub mod hal {
    #[cfg(feature = "eh02")]
    pub use crate::bus::Converter;
    #[cfg(feature = "embedded-storage")]
    pub use crate::bus::Flash;
    pub use crate::bus::{
        AdcChannel, Buzzer, Delay, I2c, InputPin, Log, OutputPin, Pwm, Rtc, SpiBus, SpiDevice, SpiError,
        Uart, UartError,
    };
}
