//! The image as it is played, with no host attached.

use std::fs;

use mino_core::{Game, SAVE_LEN};
use mino_firmware::SPI_HZ;
use mino_scenario::Session;

use crate::common::repository;
use crate::elf::{LINKED, NO_LINK};
use crate::nucleo::{GAME_SLOT, Nucleo};

const RCC_CFGR: u32 = 0x4002_1004;
const RCC_CFGR3: u32 = 0x4002_1030;
const SPI2_CR1: u32 = 0x4000_3800;
const TIM3: u32 = 0x4000_0400;
/// In the EEPROM, after the slot's header.
const FIRST_SUSPENDED_GAME: usize = GAME_SLOT as usize + 3;
/// With the link, the firmware's time starts once it is set up, at most this long after the tick's.
const SET_UP_MS: u32 = 5;

#[test]
#[ignore = "needs Renode"]
fn both_images_clock_the_display_at_10_mhz_and_draw_the_emulators_title() {
    let title = Session::emulate(&mino_handheld::device(), 0).unwrap().picture().unwrap();
    let mut nucleo = Nucleo::with(&LINKED);
    for elf in [&*LINKED, &*NO_LINK] {
        nucleo.boot(elf);
        let (clocks, spi) = (nucleo.register(RCC_CFGR), nucleo.register(SPI2_CR1));
        assert_eq!(clocks >> 2 & 3, 0b10, "the PLL drives the core");
        assert_eq!(clocks >> 4 & 0x7F, 0, "the buses are not divided");
        let core_hz = 4_000_000 * ((clocks >> 18 & 15) + 2);
        assert_eq!((core_hz, spi >> 3 & 7), (40_000_000, 0b001), "the prescaler divides 40 MHz by four");
        assert_eq!(core_hz / 4, SPI_HZ);
        assert_eq!(
            nucleo.register(RCC_CFGR3) >> 4 & 1,
            1,
            "I2C1 has the core's clock, and not the 8 MHz one"
        );

        assert!(*nucleo.panel.picture() == title);
        assert_eq!(nucleo.panel.take_findings(), [], "waits, clock and mode are as the controller wants");
    }
}

#[test]
#[ignore = "needs Renode"]
fn it_sleeps_when_idle_and_plays_from_its_real_buttons() {
    let mut nucleo = Nucleo::with(&LINKED);
    for elf in [&*LINKED, &*NO_LINK] {
        nucleo.renode.set_eeprom(&[0xFF; 4096]).unwrap();
        nucleo.boot(elf);
        // Longer than the watchdog waits, so a reset would show as a redraw.
        let before = nucleo.renode.instructions().unwrap();
        assert!(nucleo.wait(3000).bytes < 10_000);
        let per_second = (nucleo.renode.instructions().unwrap() - before) / 3;
        assert!(per_second < 1_000_000, "{per_second} instructions a second is not sleeping");

        // The board runs on between calls, so only its own clock says when the press came.
        let millis = elf.address("systick6MILLIS");
        let earliest = nucleo.register(millis) - SET_UP_MS;
        assert!(nucleo.press("start") > 77_000);
        let first_press = u64::from(earliest)..u64::from(nucleo.register(millis));
        assert!(sounds(&mut nucleo), "the tune reaches the timer");
        for button in ["left", "right", "down", "select", "up"] {
            assert!(nucleo.press(button) > 0, "{button} drew nothing");
        }
        let seed = suspend(&mut nucleo).seed();
        assert!(
            first_press.contains(&seed),
            "the seed is {seed}, and the first press was in {first_press:?}"
        );
    }
}

/// Pauses the first game on a blank EEPROM, and reads it from there.
fn suspend(nucleo: &mut Nucleo) -> Game {
    nucleo.press("start");
    Game::restore(&nucleo.renode.eeprom().unwrap()[FIRST_SUSPENDED_GAME..][..SAVE_LEN], 0).unwrap()
}

/// Whether channel 1 puts out an audible square wave at some time in the next second.
fn sounds(nucleo: &mut Nucleo) -> bool {
    (0..50).any(|_| {
        nucleo.wait(20);
        let [cr1, ccmr1, ccer, psc, arr, ccr1] =
            [0x00, 0x18, 0x20, 0x28, 0x2C, 0x34].map(|offset| nucleo.register(TIM3 + offset));
        let is_pwm = cr1 & ccer & 1 == 1 && ccmr1 >> 4 & 7 == 0b110;
        is_pwm && ccr1.abs_diff(arr / 2) <= 1 && (100..4000).contains(&(40_000_000 / (psc + 1) / (arr + 1)))
    })
}

#[test]
fn the_wiring_table_is_the_one_that_the_board_tells_bringup() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let (table, source) = (read("docs/hardware.md"), read("firmware/nucleo-f072/src/board.rs"));
    let rows = table.lines().filter(|line| line.starts_with("| `") && line.contains("| CN"));
    let rows: Vec<Vec<_>> =
        rows.map(|row| row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect()).collect();
    assert_eq!(rows.len(), 16);
    for row in rows {
        let (signal, pin) = (row[1], row[3]);
        assert!(
            source.contains(&format!("{signal}={pin}")) && source.contains(&format!("chip.{pin}")),
            "{signal}"
        );
    }
}
