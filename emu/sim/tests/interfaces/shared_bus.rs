use std::cell::RefCell;

use embassy_embedded_hal::shared_bus::asynch::spi::SpiDevice as AsyncDevice;
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::mutex::Mutex;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::{SpiBus, SpiDevice};
use embedded_hal_bus::spi::RefCellDevice;
use mino_sim::panel::Check;
use mino_sim::stand_in::{Output, Spi};
use mino_sim::{Board, RegisterSensor};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7735s;

use crate::{findings, hardware};

fn board() -> Board {
    let sensor = |id| move |_| RegisterSensor::on_spi().register(1, id);
    Board::new(&hardware("st7735").part("x", sensor(0x11)).part("y", sensor(0x22)), 0)
}

#[test]
fn embedded_hal_bus_reaches_the_display_and_each_part() {
    let board = board();
    let bus = RefCell::new(board.spi_bus());
    let device = |cs| RefCellDevice::new(&bus, cs, board.delay()).unwrap();
    let interface = SpiInterface::new(device(board.cs()), board.dc(), vec![0; 64].leak());
    let mut display =
        mipidsi::Builder::new(ST7735s, interface).display_size(128, 160).init(&mut board.delay()).unwrap();
    for (part, id) in [("x", 0x11), ("y", 0x22)] {
        let (mut chip, mut bytes) = (device(board.output(part, "cs")), [0x81, 0, 0]);
        chip.write(&[2, 0x33]).and_then(|()| chip.transfer_in_place(&mut bytes)).unwrap();
        assert_eq!(bytes[1..], [id, 0x33]);
        display.clear(Rgb565::GREEN).unwrap();
    }
    assert_eq!(findings(&board), []);
    assert!(board.picture().pixels().iter().all(|&pixel| pixel == 0x00FF00));
}

#[test]
fn embassy_embedded_hal_shares_the_stand_in() {
    let board = board();
    let bus = Mutex::<NoopRawMutex, Spi<'static>>::new(board.spi_bus().into());
    let (mut chip, mut bytes) = (AsyncDevice::new(&bus, Output::from(board.output("y", "cs"))), [0x81, 0]);
    embassy_futures::block_on(embedded_hal_async::spi::SpiDevice::transfer_in_place(&mut chip, &mut bytes))
        .unwrap();
    assert_eq!((bytes[1], findings(&board)), (0x22, vec![]));
}

#[test]
fn two_chips_at_once_are_a_fault_and_so_is_none() {
    let cases = [
        (&["x", "y"][..], Check::BusContention),
        (&["x", "display"], Check::BusContention),
        (&[], Check::Deselected),
    ];
    for (selected, expected) in cases {
        let board = board();
        for &chip in selected {
            if chip == "display" { board.cs() } else { board.output(chip, "cs") }.set_low().unwrap();
        }
        board.spi_bus().write(&[0]).unwrap();
        assert_eq!(findings(&board), [expected]);
    }
}
