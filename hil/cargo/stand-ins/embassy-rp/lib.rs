//! Stands in for embassy-rp, on the RP2040 and the RP2350.

#![allow(
    clippy::missing_safety_doc,
    clippy::new_without_default,
    clippy::result_unit_err,
    clippy::too_many_arguments,
    clippy::type_complexity,
    reason = "the signatures and type parameters are the HAL's, and so is their documentation"
)]
#![cfg_attr(not(since = "0.10"), allow(unexpected_cfgs, reason = "older versions have no executor feature"))]

#[macro_use]
extern crate mino_rt;

#[macro_use]
#[path = "../embassy/mod.rs"]
mod shared;

pub mod adc;
pub mod clocks;
pub mod dma;
pub mod flash;
pub mod gpio;
pub mod i2c;
pub mod pio;
#[path = "pio/programs.rs"]
pub mod pio_programs;
pub mod pwm;
pub mod rtc;
pub mod spi;
mod system;
pub mod uart;

#[doc(hidden)]
pub use mino_rt::interrupt as __interrupt;
#[cfg(feature = "binary-info")]
pub use rp_binary_info as binary_info;
pub use system::*;

owned_since!("0.5");

macro_rules! interrupts {
    ($($own:ident),*) => {
        embassy_hal_internal::interrupt_mod!(
            USBCTRL_IRQ, PIO0_IRQ_0, PIO0_IRQ_1, PIO1_IRQ_0, PIO1_IRQ_1, DMA_IRQ_0, DMA_IRQ_1, IO_IRQ_BANK0, IO_IRQ_QSPI,
            CLOCKS_IRQ, SPI0_IRQ, SPI1_IRQ, UART0_IRQ, UART1_IRQ, ADC_IRQ_FIFO, I2C0_IRQ, I2C1_IRQ, SWI_IRQ_0, SWI_IRQ_1,
            SWI_IRQ_2, SWI_IRQ_3, SWI_IRQ_4, SWI_IRQ_5, $($own),*
        );
    };
}

#[cfg(feature = "rp2040")]
interrupts!(
    TIMER_IRQ_0,
    TIMER_IRQ_1,
    TIMER_IRQ_2,
    TIMER_IRQ_3,
    PWM_IRQ_WRAP,
    SIO_IRQ_PROC0,
    SIO_IRQ_PROC1,
    RTC_IRQ
);
#[cfg(not(feature = "rp2040"))]
interrupts!(TIMER0_IRQ_1, TIMER1_IRQ_0, PWM_IRQ_WRAP_0, PIO2_IRQ_0, PIO2_IRQ_1, TRNG_IRQ, POWMAN_IRQ_TIMER);

// Those of the largest chip. The chip's own build has refused any that it lacks.
embassy_hal_internal::peripherals! {
    PIN_0, PIN_1, PIN_2, PIN_3, PIN_4, PIN_5, PIN_6, PIN_7, PIN_8, PIN_9, PIN_10, PIN_11, PIN_12, PIN_13,
    PIN_14, PIN_15, PIN_16, PIN_17, PIN_18, PIN_19, PIN_20, PIN_21, PIN_22, PIN_23, PIN_24, PIN_25, PIN_26,
    PIN_27, PIN_28, PIN_29, PIN_30, PIN_31, PIN_32, PIN_33, PIN_34, PIN_35, PIN_36, PIN_37, PIN_38, PIN_39,
    PIN_40, PIN_41, PIN_42, PIN_43, PIN_44, PIN_45, PIN_46, PIN_47, DMA_CH0, DMA_CH1, DMA_CH2, DMA_CH3,
    DMA_CH4, DMA_CH5, DMA_CH6, DMA_CH7, DMA_CH8, DMA_CH9, DMA_CH10, DMA_CH11, DMA_CH12, DMA_CH13, DMA_CH14,
    DMA_CH15, PWM_SLICE0, PWM_SLICE1, PWM_SLICE2, PWM_SLICE3, PWM_SLICE4, PWM_SLICE5, PWM_SLICE6,
    PWM_SLICE7, PWM_SLICE8, PWM_SLICE9, PWM_SLICE10, PWM_SLICE11, UART0, UART1, SPI0, SPI1, I2C0, I2C1,
    PIO0, PIO1, PIO2, USB, RTC, FLASH, ADC, ADC_TEMP_SENSOR, CORE1, WATCHDOG, BOOTSEL, QMI_CS1, POWMAN, TRNG
}

pub mod config {
    #[derive(Default)]
    pub struct Config {
        pub clocks: crate::clocks::ClockConfig,
    }

    impl Config {
        pub fn new(clocks: crate::clocks::ClockConfig) -> Self {
            Self { clocks }
        }
    }
}

pub fn init(config: config::Config) -> Peripherals {
    config.clocks.start();
    std::sync::LazyLock::force(&watchdog::WAS_FORCED);
    Peripherals::take()
}

pub mod usb {
    use crate::shared::Owned;

    roles!(crate::Singleton => Instance[]);
    handlers!(InterruptHandler);
    usb_driver!(since = "0.6");

    impl<T: Instance> Driver<'_, T> {
        pub fn new(_: impl Owned<It = T>, _: impl Sized) -> Self {
            Self(Endpoints::default(), std::marker::PhantomData)
        }
    }
}

pub mod pac {
    pub use rp_pac::*;

    raw_registers! {
        ADC: adc::Adc, BUSCTRL: busctrl::Busctrl, CLOCKS: clocks::Clocks, DMA: dma::Dma, I2C0: i2c::I2c, I2C1: i2c::I2c,
        IO_BANK0: io::Io, PADS_BANK0: pads::Pads, PIO0: pio::Pio, PIO1: pio::Pio, PSM: psm::Psm, PWM: pwm::Pwm,
        RESETS: resets::Resets, ROSC: rosc::Rosc, SIO: sio::Sio, SPI0: spi::Spi, SPI1: spi::Spi,
        SYSINFO: sysinfo::Sysinfo, UART0: uart::Uart, UART1: uart::Uart, WATCHDOG: watchdog::Watchdog,
    }
}
