//! Types that take the place of a HAL's own, for firmware that names them.
//!
//! An embassy task cannot be generic, so it names its pins and buses. These have the names, the parameters and the
//! infallible methods that embassy's HALs and esp-hal share, so only a `use` line changes:
//!
//! ```
//! #[cfg(target_os = "none")]
//! use embassy_rp::gpio::{Input, Output};
//! #[cfg(not(target_os = "none"))]
//! use mino_sim::stand_in::{Input, Output};
//!
//! async fn follow(mut button: Input<'static>, mut led: Output<'static>) {
//!     loop {
//!         button.wait_for_any_edge().await;
//!         if button.is_low() { led.set_high() } else { led.set_low() }
//!     }
//! }
//!
//! async fn main_on_mino(board: &mino_sim::Board) {
//!     follow(board.button("a").into(), board.indicator("led").into()).await;
//! }
//! ```
//!
//! They also have the embedded-hal traits, for drivers. Firmware that calls the traits itself, as in
//! `pin.is_low().unwrap()`, wants the types in [`hal`](crate::hal) instead.

mod adc;
pub mod asm;
mod buses;
mod pins;
mod rng;
#[cfg(feature = "rtic")]
pub mod rtic;
mod uart;

pub use adc::{Adc, Channel};
pub use buses::{Async, Blocking, I2c, Spi};
pub use mino_panel::Level;
pub use pins::{Delay, Input, Output};
pub use rng::Rng;
pub use uart::{AsyncUartDriver, Uart, UartRx, UartTx};

/// A HAL's type parameters, which change nothing here.
type Parameters<'d, A, B = ()> = std::marker::PhantomData<(&'d (), fn() -> (A, B))>;
