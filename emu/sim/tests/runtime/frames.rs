//! Firmware that draws and never waits.

use std::collections::BTreeSet;

use embassy_futures::join::join;
use embassy_time::{Duration, Ticker};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_hal::delay::DelayNs;
use embedded_hal_async::spi::SpiDevice;
use mino_sim::ButtonState::Pressed;
use mino_sim::{Board, Device, Emulator, Hardware, Value};

use crate::{boot, display, hardware, is_down, log, looping, number};

const TOP: Rectangle = Rectangle::new(Point::zero(), Size::new(128, 40));
const REST: Rectangle = Rectangle::new(Point::new(0, 40), Size::new(128, 120));
const BOX: Rectangle = Rectangle::new(Point::new(10, 10), Size::new(90, 90));

fn colour(frame: u32) -> Rgb565 {
    [Rgb565::RED, Rgb565::GREEN, Rgb565::BLUE][frame as usize % 3]
}

/// How many colours the glass has at times that fall anywhere in a frame. It has to move meanwhile.
fn colour_counts(emulator: &mut Emulator) -> BTreeSet<usize> {
    let look = |ms| {
        emulator.run_until(ms).unwrap();
        emulator.board().picture().pixels().iter().copied().collect::<BTreeSet<_>>()
    };
    let pictures: BTreeSet<_> = (0..400).step_by(13).map(look).collect();
    assert_eq!(pictures.len(), 3, "{pictures:x?}");
    pictures.iter().map(BTreeSet::len).collect()
}

#[test]
fn the_clock_follows_the_bus_and_buttons_get_through() {
    let mut emulator = looping(|board| {
        let mut display = display(board, board.delay());
        for frame in 0_u32.. {
            board.publish("down", is_down(board));
            display.clear(colour(frame)).unwrap();
            board.publish("frames", frame);
        }
    });
    let (before, wire) = (number(&emulator, "frames"), emulator.board().wire_time());
    emulator.run_until(4_100).unwrap();
    assert_eq!(number(&emulator, "frames") - before, 100);
    assert_eq!((emulator.board().wire_time() - wire).0.div_ceil(10_000_000), 411);
    emulator.set_button("a", Pressed).and_then(|()| emulator.run_until(4_142)).unwrap();
    assert_eq!(emulator.values()["down"], Value::from(true));
}

#[test]
fn long_drawing_between_waits_takes_no_game_time() {
    let mut emulator = looping(|board| {
        let mut display = display(board, board.delay());
        for turn in 0_u32.. {
            is_down(board);
            (0..50).for_each(|frame| display.clear(colour(frame)).unwrap());
            board.publish("turn", turn);
            board.delay().delay_ms(10);
        }
    });
    emulator.run_until(20).unwrap();
    assert_eq!(number(&emulator, "turn"), 2);
}

#[test]
fn a_loop_with_a_token_delay_is_told_of_the_bus_and_can_be_paced_by_it() {
    let device = Device::looping("token", hardware(), |board| {
        let mut display = display(board, board.delay());
        for frame in 0_u32.. {
            is_down(board);
            [TOP, REST].iter().for_each(|area| display.fill_solid(area, colour(frame)).unwrap());
            board.publish("frames", frame);
            board.delay().delay_ms(9);
        }
    });
    let mut fast = boot(&device);
    fast.run_until(100).unwrap();
    assert!(matches!(&log(&mut fast)[..], [line] if line.contains("bus_takes_time")));

    let mut paced = boot(&device.with_hardware(Hardware::bus_takes_time));
    assert_eq!(colour_counts(&mut paced), [1].into());
    paced.run_until(1_005).unwrap();
    assert_eq!((number(&paced, "frames"), log(&mut paced)), (20, vec![]));
}

#[test]
fn two_areas_always_belong_to_one_frame_wherever_the_loop_looks() {
    type Loop = fn(&Board, &mut dyn FnMut(&Rectangle));
    let loops: [Loop; 3] = [
        |board, fill| {
            is_down(board);
            [TOP, REST].iter().for_each(fill);
        },
        |_, fill| [REST, TOP].iter().for_each(fill),
        |board, fill| {
            for area in [REST, TOP] {
                is_down(board);
                fill(&area);
            }
        },
    ];
    for (index, draw) in loops.into_iter().enumerate() {
        let mut emulator = looping(move |board| {
            let mut display = display(board, board.delay());
            for frame in 0.. {
                draw(board, &mut |area| display.fill_solid(area, colour(frame)).unwrap());
            }
        });
        assert_eq!(colour_counts(&mut emulator), [1].into(), "loop {index}");
    }
}

#[test]
fn a_look_between_clearing_and_drawing_never_shows_the_cleared_screen() {
    let mut emulator = looping(|board| {
        let mut display = display(board, board.delay());
        for frame in 0.. {
            display.clear(Rgb565::WHITE).unwrap();
            is_down(board);
            display.fill_solid(&BOX, colour(frame)).unwrap();
        }
    });
    assert_eq!(colour_counts(&mut emulator), [2].into());
}

#[test]
fn a_screen_that_is_cleared_and_then_filled_never_shows_cleared() {
    let mut emulator = looping(|board| {
        let mut display = display(board, board.delay());
        for frame in 0.. {
            is_down(board);
            display.clear(Rgb565::WHITE).and_then(|()| display.clear(colour(frame))).unwrap();
        }
    });
    assert_eq!(colour_counts(&mut emulator), [1].into());
}

#[test]
fn drawing_with_no_frames_in_it_says_so() {
    let mut emulator = looping(|board| {
        drop(display(board, board.delay()));
        loop {
            embedded_hal::spi::SpiDevice::write(&mut board.spi_device(), &[0; 4_096]).unwrap();
        }
    });
    assert!(log(&mut emulator)[0].contains("may be unfinished"));
}

#[test]
fn an_async_draw_loop_starves_no_timer() {
    let mut emulator = boot(&Device::asynchronous("flush", hardware(), async |board| {
        drop(display(board, board.delay()));
        let draw = async {
            loop {
                is_down(board);
                board.spi_device().write(&[0; 4_096]).await.unwrap();
            }
        };
        let tick = async {
            let mut ticker = Ticker::every(Duration::from_millis(100));
            for ticks in 1_u32.. {
                ticker.next().await;
                board.publish("ticks", ticks);
            }
        };
        join(draw, tick).await;
    }));
    emulator.run_until(1_050).unwrap();
    assert_eq!(number(&emulator, "ticks"), 10);
}
