//! Uses a little of everything that Mino's esp-hal has, and builds for an ESP32-C3 too.

#![no_std]
#![no_main]

use core::cell::{Cell, RefCell};
use core::fmt::Write;

use critical_section::Mutex;
use embassy_executor::Spawner;
use embassy_time::Timer;
use embedded_graphics::mono_font::{MonoTextStyleBuilder, ascii::FONT_10X20};
use embedded_graphics::{pixelcolor::Rgb565, prelude::*, text::Text};
use embedded_hal_bus::spi::ExclusiveDevice;
use embedded_storage::{ReadStorage, Storage};
use esp_hal::analog::adc::{Adc, AdcCalCurve, AdcConfig, Attenuation};
use esp_hal::delay::Delay;
use esp_hal::gpio::{DriveMode, Event, Input, InputConfig, Io, Level, Output, OutputConfig, Pull};
use esp_hal::i2c::master::I2c;
#[cfg(not(feature = "newest"))]
use esp_hal::i2s::master::{Config as I2sConfig, I2s};
#[cfg(feature = "newest")]
use esp_hal::i2s::master::{I2s, TdmConfig as I2sConfig};
use esp_hal::ledc::channel::{self, ChannelIFace};
use esp_hal::ledc::timer::{self, TimerIFace};
use esp_hal::ledc::{LSGlobalClkSource, Ledc, LowSpeed};
use esp_hal::spi::master::{Config, Spi};
use esp_hal::time::{Duration, Instant, Rate};
use esp_hal::timer::PeriodicTimer;
use esp_hal::timer::timg::{MwdtStage, TimerGroup};
#[cfg(feature = "newest")]
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
#[cfg(not(feature = "newest"))]
use esp_hal::usb_serial_jtag::UsbSerialJtag;
use esp_hal::{Blocking, handler, peripherals, ram, system};
use esp_println::println;
use mipidsi::{Builder, interface::SpiInterface, models::ST7789, options::ColorInversion};

esp_bootloader_esp_idf::esp_app_desc!();

const GAUGE: u8 = 0x36;
const SAVED_AT: u32 = 0x9000;

#[ram(unstable(rtc_fast, persistent))]
static mut BOOTS: u32 = 0;
static BUTTON: Mutex<RefCell<Option<Input<'static>>>> = Mutex::new(RefCell::new(None));
static TICKER: Mutex<RefCell<Option<PeriodicTimer<'static, Blocking>>>> = Mutex::new(RefCell::new(None));
static PRESSES: Mutex<Cell<u8>> = Mutex::new(Cell::new(0));
static SECONDS: Mutex<Cell<u32>> = Mutex::new(Cell::new(0));

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // SAFETY: it only waits.
        unsafe { core::arch::asm!("wfi") };
    }
}

#[handler]
fn on_press() {
    critical_section::with(|cs| {
        BUTTON.borrow_ref_mut(cs).as_mut().map(Input::clear_interrupt);
        PRESSES.borrow(cs).update(|presses| presses + 1);
    });
}

#[handler]
fn on_second() {
    critical_section::with(|cs| {
        TICKER.borrow_ref_mut(cs).as_mut().map(PeriodicTimer::clear_interrupt);
        SECONDS.borrow(cs).update(|seconds| seconds + 1);
    });
}

#[cfg(feature = "newest")]
fn sleep(lpwr: peripherals::LPWR<'_>) -> ! {
    use esp_hal::rtc_cntl::sleep::{LowPower, RtcSleepConfig};
    let mut power = LowPower::new(lpwr);
    power.set_wakeup_deadline(Instant::now() + Duration::from_secs(60));
    power.sleep_deep(RtcSleepConfig::deep())
}

#[cfg(not(feature = "newest"))]
fn sleep(lpwr: peripherals::LPWR<'_>) -> ! {
    use esp_hal::rtc_cntl::{Rtc, sleep::TimerWakeupSource};
    Rtc::new(lpwr).sleep_deep(&[&TimerWakeupSource::new(core::time::Duration::from_secs(60))])
}

/// Plays silence for 100 ms, and then streams as much again: 40,920 samples a second, of four bytes each.
async fn play(i2s: peripherals::I2S0<'_>, channel: peripherals::DMA_CH1<'_>, data: peripherals::GPIO5<'_>) {
    const BYTES: usize = 4 * 4_092;
    let config = I2sConfig::new_tdm_philips().with_sample_rate(Rate::from_hz(40_920));
    let speaker = I2s::new(i2s, channel, config).unwrap().into_async().i2s_tx.with_dout(data);
    let (start, mut left) = (Instant::now(), BYTES);
    #[cfg(feature = "newest")]
    {
        let once = speaker.build().write(esp_hal::dma_tx_buffer!(BYTES).unwrap()).unwrap();
        let mut stream =
            once.wait_async().await.1.write(esp_hal::dma_tx_stream_buffer!(BYTES, 4_092)).unwrap();
        while left > 0 {
            stream.wait_for_available_async().await.unwrap();
            left -= stream.push_with(|room| room.len().min(left));
        }
    }
    #[cfg(not(feature = "newest"))]
    {
        let (.., samples, descriptors) = esp_hal::dma_circular_buffers!(0, BYTES);
        let mut speaker = speaker.build(descriptors);
        speaker.write_dma_async(samples).await.unwrap();
        let mut stream = speaker.write_dma_circular_async(samples).unwrap();
        while left > 0 {
            left -= stream.push_with(|room| room.len().min(left)).await.unwrap();
        }
    }
    println!("played for {} ms", start.elapsed().as_millis());
}

#[esp_rtos::main]
async fn main(_spawner: Spawner) -> ! {
    let mut chip = esp_hal::init(esp_hal::Config::default());
    #[cfg(feature = "newest")]
    let switch = chip.FROM_CPU_INTR0;
    #[cfg(not(feature = "newest"))]
    let switch =
        esp_hal::interrupt::software::SoftwareInterruptControl::new(chip.SW_INTERRUPT).software_interrupt0;
    esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, switch);

    // SAFETY: nothing else uses it.
    let boots = unsafe {
        BOOTS += 1;
        BOOTS
    };
    println!("boot {boots} after {:?}", system::reset_reason().unwrap());

    let TimerGroup { timer0, mut wdt, .. } = TimerGroup::new(chip.TIMG1);
    wdt.set_timeout(MwdtStage::Stage0, Duration::from_secs(2));
    wdt.enable();
    let mut ticker = PeriodicTimer::new(timer0);
    ticker.set_interrupt_handler(on_second);
    ticker.listen();
    ticker.start(Duration::from_secs(1)).unwrap();

    let mut flash = esp_storage::FlashStorage::new(chip.FLASH);
    let mut saved = [0];
    ReadStorage::read(&mut flash, SAVED_AT, &mut saved).unwrap();
    Io::new(chip.IO_MUX).set_interrupt_handler(on_press);
    let mut button = Input::new(chip.GPIO9, InputConfig::default().with_pull(Pull::Up));
    critical_section::with(|cs| {
        button.listen(Event::FallingEdge);
        BUTTON.replace(cs, Some(button));
        TICKER.replace(cs, Some(ticker));
        // It is kept inverted, so that erased flash holds 0.
        PRESSES.borrow(cs).set(!saved[0]);
    });

    let mut config = AdcConfig::new();
    let mut knob = config.enable_pin_with_cal::<_, AdcCalCurve<_>>(chip.GPIO2, Attenuation::_11dB);
    let mut adc = Adc::new(chip.ADC1, config).into_async();
    let mut ledc = Ledc::new(chip.LEDC);
    ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
    let mut pwm = ledc.timer::<LowSpeed>(timer::Number::Timer0);
    let (duty, clock_source) = (timer::config::Duty::Duty10Bit, timer::LSClockSource::APBClk);
    pwm.configure(timer::config::Config { duty, clock_source, frequency: Rate::from_khz(1) }).unwrap();
    let mut lamp = ledc.channel(channel::Number::Channel0, chip.GPIO3);
    lamp.configure(channel::config::Config { timer: &pwm, duty_pct: 0, drive_mode: DriveMode::PushPull })
        .unwrap();
    let i2c = I2c::new(chip.I2C0, Default::default()).unwrap();
    let mut i2c = i2c.with_sda(chip.GPIO0).with_scl(chip.GPIO1);
    let mut console = UsbSerialJtag::new(chip.USB_DEVICE);

    let bus = Spi::new(chip.SPI2, Config::default().with_frequency(Rate::from_mhz(40))).unwrap();
    let bus = bus.with_sck(chip.GPIO6).with_mosi(chip.GPIO7).with_dma(chip.DMA_CH0);
    #[cfg(feature = "newest")]
    let rx = esp_hal::dma_rx_buffer!(512).unwrap();
    #[cfg(not(feature = "newest"))]
    let rx = {
        let (bytes, descriptors, ..) = esp_hal::dma_buffers!(512);
        esp_hal::dma::DmaRxBuf::new(descriptors, bytes).unwrap()
    };
    let bus = bus.with_buffers(rx, esp_hal::dma_tx_buffer!(512).unwrap());
    let chip_select = Output::new(chip.GPIO10, Level::High, OutputConfig::default());
    let dc = Output::new(chip.GPIO4, Level::Low, OutputConfig::default());
    let mut buffer = [0; 512];
    let interface =
        SpiInterface::new(ExclusiveDevice::new(bus, chip_select, Delay::new()).unwrap(), dc, &mut buffer);
    let builder =
        Builder::new(ST7789, interface).display_size(240, 240).invert_colors(ColorInversion::Inverted);
    let mut display = builder.init(&mut Delay::new()).unwrap();
    display.clear(Rgb565::BLACK).unwrap();
    let style = MonoTextStyleBuilder::new().font(&FONT_10X20).text_color(Rgb565::WHITE);
    let style = style.background_color(Rgb565::BLACK).build();

    let mut shown = heapless::String::<64>::new();
    loop {
        wdt.feed();
        let (presses, seconds) =
            critical_section::with(|cs| (PRESSES.borrow(cs).get(), SECONDS.borrow(cs).get()));
        if saved != [!presses] {
            saved = [!presses];
            Storage::write(&mut flash, SAVED_AT, &saved).unwrap();
        }
        lamp.set_duty((adc.read_oneshot(&mut knob).await / 25).min(100) as u8).unwrap();
        match console.read_byte() {
            Ok(b'r') => system::software_reset(),
            Ok(b's') => sleep(chip.LPWR),
            Ok(b'w') => Timer::after_secs(3_600).await,
            Ok(b'p') => play(chip.I2S0.reborrow(), chip.DMA_CH1.reborrow(), chip.GPIO5.reborrow()).await,
            Ok(b'g') => {
                let mut level = [0];
                i2c.read(GAUGE, &mut level).unwrap();
                println!("the gauge reads {}", level[0]);
            }
            _ => {}
        }
        let mut page = heapless::String::new();
        write!(page, "{}\nPRESSES {presses}\nSECONDS {seconds}", env!("GREETING")).unwrap();
        if page != shown {
            Text::new(&page, Point::new(20, 60), style).draw(&mut display).unwrap();
            shown = page;
        }
        Timer::after_millis(50).await;
    }
}
