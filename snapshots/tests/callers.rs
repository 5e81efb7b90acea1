//! From a pixel or a finding to the line that caused it, by running again.
//!
//! These are not among `mino-sim`'s own tests, which are optimised with it. Firmware under test seldom is.

use embedded_graphics::pixelcolor::{BinaryColor, Rgb565};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{PrimitiveStyle, Rectangle};
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use mino_sim::panel::{Canvas, Check, Detail, Mark, Profile};
use mino_sim::{Caller, Device, EventKind, Hardware, Options};
use mipidsi::interface::SpiInterface;
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306};

fn lcd() -> Hardware {
    Hardware::new(Profile::builtin("st7789").unwrap())
}

/// Two boots.
fn events(device: &Device, detail: Detail, marks: &[Mark]) -> Vec<EventKind> {
    let mut options = Options::default();
    (options.detail, options.backtrace_at) = (detail, marks.into());
    let mut machine = mino_sim::Emulator::power_on(device, options);
    machine.power_cycle().unwrap();
    machine.take_events().into_iter().map(|event| event.kind).collect()
}

fn callers<const N: usize>(device: &Device, marks: [Mark; N]) -> [Caller; N] {
    let found = events(device, Detail::Counts, &marks).into_iter();
    let found: Vec<_> = found
        .filter_map(|kind| if let EventKind::Caller(caller) = kind { Some(caller) } else { None })
        .collect();
    assert_eq!(found.len(), N);
    marks.map(|mark| found.iter().find(|caller| caller.mark == mark).unwrap().clone())
}

fn painters<const N: usize>(device: &Device, columns: [u32; N]) -> [Caller; N] {
    let mut canvas = Canvas::new(device.profile().size());
    for kind in events(device, Detail::Changes, &[]) {
        if let EventKind::Frame(frame) = kind {
            canvas.apply(&frame.changes.unwrap());
        }
    }
    callers(device, columns.map(|x| canvas.origin(x, 0).unwrap().mark))
}

/// The comment at the end of its line.
fn label(caller: &Caller) -> &'static str {
    let call = &caller.stack[0];
    assert!(call.file.as_ref().is_some_and(|file| file.ends_with("tests/callers.rs")), "{caller:#}");
    let line = include_str!("callers.rs").lines().nth(call.line.unwrap() as usize - 1).unwrap();
    line.split_once("// ").map_or(line, |(_, label)| label)
}

#[test]
fn a_pixel_leads_past_the_libraries_to_the_line_that_drew_it() {
    let device = Device::looping("drawing", lcd(), |board| {
        let mut buffer = [0; 64];
        let interface = SpiInterface::new(board.spi_device(), board.dc(), &mut buffer);
        let builder = mipidsi::Builder::new(mipidsi::models::ST7789, interface);
        let mut display = builder.init(&mut board.delay()).unwrap();
        let tile = Rectangle::new(Point::new(4, 0), Size::new(4, 4));
        display.clear(Rgb565::BLUE).unwrap(); // ground
        tile.into_styled(PrimitiveStyle::with_fill(Rgb565::RED)).draw(&mut display).unwrap(); // tile
    });
    for device in [device.clone().isolated().unwrap(), device] {
        let found = painters(&device, [3, 4]);
        assert_eq!(found.each_ref().map(label), ["ground", "tile"]);
        assert_eq!(found[1].callee.as_deref(), Some("Styled::draw"));
    }
}

#[test]
fn a_buffered_driver_leads_to_its_flush() {
    let oled = Hardware::new(Profile::builtin("ssd1306-i2c").unwrap());
    let device = Device::looping("buffered", oled, |board| {
        let interface = I2CDisplayInterface::new(board.i2c());
        let mut display = Ssd1306::new(interface, DisplaySize128x64, DisplayRotation::Rotate0)
            .into_buffered_graphics_mode();
        display.init().unwrap();
        Pixel(Point::zero(), BinaryColor::On).draw(&mut display).unwrap();
        display.flush().unwrap(); // flush
    });
    let [found] = painters(&device, [0]);
    assert_eq!(label(&found), "flush");
    assert!(found.to_string().ends_with("::flush"), "{found}");
}

#[test]
fn bytes_that_wait_in_the_fifo_lead_to_the_await_that_sent_them() {
    use embedded_hal_async::spi::SpiBus as Bus;
    let device = Device::asynchronous("raw", lcd(), async |board| {
        let (mut spi, mut dc) = (board.spi_bus(), board.dc());
        board.cs().set_low().unwrap();
        Bus::write(&mut spi, &[0x11, 0x29, 0x2c]).await.unwrap();
        Bus::flush(&mut spi).await.unwrap();
        dc.set_high().unwrap();
        Bus::write(&mut spi, &[1; 3]).await.unwrap(); // first
        Bus::write(&mut spi, &[2; 3]).await.unwrap(); // second
    });
    assert_eq!(painters(&device, [0, 1]).each_ref().map(label), ["first", "second"]);
}

#[test]
fn findings_lead_to_the_byte_or_the_edge() {
    let device = Device::looping("faulty", lcd(), |board| {
        let (mut spi, mut dc) = (board.spi_bus(), board.dc());
        board.cs().set_low().unwrap();
        spi.write(&[0x7f]).unwrap(); // unknown
        spi.write(&[0x2c]).unwrap();
        spi.flush().unwrap();
        dc.set_high().unwrap();
        spi.write(&[1]).unwrap(); // half
        spi.flush().unwrap();
        dc.set_low().unwrap();
        spi.write(&[0]).unwrap();
        spi.flush().unwrap();
        spi.write(&[0]).unwrap();
        dc.set_high().unwrap(); // early
    });
    let device = device.isolated().unwrap();
    let first = events(&device, Detail::Counts, &[]);
    let mark = |check| {
        first.iter().find_map(|kind| match kind {
            EventKind::Finding(finding) if finding.check == check => finding.mark,
            _ => None,
        })
    };
    let marks =
        [Check::UnknownCommand, Check::HalfPixel, Check::BytesInFlight].map(|check| mark(check).unwrap());
    assert_eq!(callers(&device, marks).each_ref().map(label), ["unknown", "half", "early"]);
}
