//! Uses a little of each of embassy-rp's peripherals. A letter on the USB serial port resets it, or plays silence.

#![no_std]
#![no_main]

use core::fmt::Write;

use embassy_executor::Spawner;
use embassy_futures::join::join3;
use embassy_rp::gpio::{Input, Pull};
use embassy_rp::peripherals::{I2C0, PIO0, USB};
use embassy_rp::pio_programs::i2s::{PioI2sOut, PioI2sOutProgram};
use embassy_rp::pio_programs::ws2812::{PioWs2812, PioWs2812Program};
use embassy_rp::pwm::{Pwm, SetDutyCycle};
use embassy_rp::watchdog::{ResetReason, Watchdog};
use embassy_rp::{adc, bind_interrupts, flash, i2c, pio, uart, usb};
use embassy_time::{Duration, Instant, Timer};
use embassy_usb::class::cdc_acm::{CdcAcmClass, State};
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_7X14};
use embedded_graphics::{pixelcolor::BinaryColor, prelude::*, text::Text};
use heapless::String;
use panic_halt as _;
use ssd1306::{I2CDisplayInterface, Ssd1306Async, prelude::*};

const FLASH_BYTES: usize = 2 << 20;
const COUNT_AT: u32 = 1 << 20;

bind_interrupts!(struct Irqs {
    I2C0_IRQ => i2c::InterruptHandler<I2C0>;
    PIO0_IRQ_0 => pio::InterruptHandler<PIO0>;
    USBCTRL_IRQ => usb::InterruptHandler<USB>;
    #[cfg(feature = "newest")]
    DMA_IRQ_0 => embassy_rp::dma::InterruptHandler<embassy_rp::peripherals::DMA_CH0>,
        embassy_rp::dma::InterruptHandler<embassy_rp::peripherals::DMA_CH1>;
});

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_rp::init(Default::default());
    let mut watchdog = Watchdog::new(p.WATCHDOG);
    let boots = watchdog.get_scratch(0) + 1;
    watchdog.set_scratch(0, boots);
    let cause = match watchdog.reset_reason() {
        None => "power",
        Some(ResetReason::Forced) => "force",
        Some(ResetReason::TimedOut) => "timeout",
    };
    let mut line = String::<32>::new();
    writeln!(line, "boot {boots} after {cause}").unwrap();
    let mut log = uart::Uart::new_blocking(p.UART0, p.PIN_0, p.PIN_1, Default::default());
    log.blocking_write(line.as_bytes()).unwrap();

    let mut config = i2c::Config::default();
    config.frequency = 400_000;
    let interface = I2CDisplayInterface::new(i2c::I2c::new_async(p.I2C0, p.PIN_5, p.PIN_4, Irqs, config));
    let mut display = Ssd1306Async::new(interface, DisplaySize128x64, DisplayRotation::Rotate0)
        .into_buffered_graphics_mode();
    let mut button = Input::new(p.PIN_14, Pull::Up);
    let mut lamp = Pwm::new_output_b(p.PWM_SLICE4, p.PIN_25, Default::default());
    let mut converter = adc::Adc::new_blocking(p.ADC, Default::default());
    let mut knob = adc::Channel::new_pin(p.PIN_26, Pull::None);
    let mut flash = flash::Flash::<_, flash::Blocking, FLASH_BYTES>::new_blocking(p.FLASH);
    let pio::Pio { mut common, sm0, sm1, .. } = pio::Pio::new(p.PIO0, Irqs);
    let program = PioWs2812Program::new(&mut common);
    #[cfg(feature = "newest")]
    let mut strip = PioWs2812::new(&mut common, sm0, p.DMA_CH0, Irqs, p.PIN_16, &program);
    #[cfg(not(feature = "newest"))]
    let mut strip = PioWs2812::new(&mut common, sm0, p.DMA_CH0, p.PIN_16, &program);

    let counter = async {
        display.init().await.unwrap();
        loop {
            let mut stored = [0];
            flash.blocking_read(COUNT_AT, &mut stored).unwrap();
            let (count, reading) = (!stored[0], converter.blocking_read(&mut knob).unwrap());
            line.clear();
            write!(line, "COUNT {count}\nKNOB {reading}").unwrap();
            display.clear_buffer();
            Text::new(&line, Point::new(2, 14), MonoTextStyle::new(&FONT_7X14, BinaryColor::On))
                .draw(&mut display)
                .unwrap();
            display.flush().await.unwrap();
            lamp.set_duty_cycle_percent(25 * (count % 5)).unwrap();
            strip.write(&[(count, 0x80, 0xFF).into()]).await;

            button.wait_for_falling_edge().await;
            flash.blocking_erase(COUNT_AT, COUNT_AT + flash::ERASE_SIZE as u32).unwrap();
            flash.blocking_write(COUNT_AT, &[!(count + 1)]).unwrap();
        }
    };

    let (mut descriptors, mut bos, mut control, mut state) = ([0; 256], [0; 256], [0; 64], State::new());
    let (driver, config) = (usb::Driver::new(p.USB, Irqs), embassy_usb::Config::new(0xC0DE, 0xCAFE));
    let mut builder =
        embassy_usb::Builder::new(driver, config, &mut descriptors, &mut bos, &mut [], &mut control);
    let mut serial = CdcAcmClass::new(&mut builder, &mut state, 64);
    let mut device = builder.build();
    let console = async {
        let mut packet = [0; 64];
        serial.wait_connection().await;
        serial.write_packet(b"ready\n").await.unwrap();
        serial.read_packet(&mut packet).await.unwrap();
        if packet[0] == b'r' {
            watchdog.trigger_reset();
        }
        if packet[0] == b'p' {
            let (program, dma, pins) =
                (PioI2sOutProgram::new(&mut common), p.DMA_CH1, (p.PIN_18, p.PIN_19, p.PIN_20));
            #[cfg(feature = "newest")]
            let mut speaker =
                PioI2sOut::new(&mut common, sm1, dma, Irqs, pins.0, pins.1, pins.2, 8_000, 16, &program);
            #[cfg(feature = "newest")]
            speaker.start();
            #[cfg(not(feature = "newest"))]
            let mut speaker =
                PioI2sOut::new(&mut common, sm1, dma, pins.0, pins.1, pins.2, 8_000, 16, 2, &program);
            let (start, mut said) = (Instant::now(), String::<32>::new());
            speaker.write(&[0; 800]).await;
            writeln!(said, "played for {} ms", start.elapsed().as_millis()).unwrap();
            log.blocking_write(said.as_bytes()).unwrap();
        }
        watchdog.start(Duration::from_secs(2));
        Timer::after_secs(60).await;
    };
    join3(counter, device.run(), console).await;
}
