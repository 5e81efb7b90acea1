use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use embedded_hal::delay::DelayNs;
use mino_sim::interrupt::{self, Edge};

use crate::{end_start_up, is_down, log, looping, number, say};

const fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

#[test]
fn handlers_run_on_time_inside_a_delay_that_keeps_its_length() {
    let mut emulator = looping(|board| {
        end_start_up(board);
        interrupt::every(ms(30), || say("tick"));
        interrupt::on_edge("a", Edge::Rising, || say("up"));
        board.delay().delay_ms(70);
        say("awake");
    });
    emulator.press("a", 40, 100).unwrap();
    assert_eq!(log(&mut emulator), ["30:tick", "40:up", "60:tick", "70:awake", "90:tick"]);
}

#[test]
fn wait_for_interrupt_sleeps_until_a_handler_has_run() {
    let mut emulator = looping(|board| {
        end_start_up(board);
        interrupt::on_edge("a", Edge::Falling, || say("handler"));
        interrupt::after(ms(500), || ());
        loop {
            critical_section::with(|_| interrupt::wait());
            say("main");
        }
    });
    emulator.run_until(5).and_then(|()| emulator.press("a", 45, 1_000)).unwrap();
    assert_eq!(log(&mut emulator), ["5:handler", "5:main", "500:main"]);
    assert_eq!(emulator.deadline(), None);
}

#[test]
fn a_critical_section_holds_handlers_back_and_edges_count_as_one() {
    let mut emulator = looping(|board| {
        end_start_up(board);
        interrupt::on_edge("a", Edge::Any, || say("edge"));
        critical_section::with(|_| board.delay().delay_ms(100));
    });
    emulator.press("a", 40, 200).unwrap();
    assert_eq!(log(&mut emulator), ["100:edge"]);
}

#[test]
fn a_period_under_a_millisecond_loses_no_tick_and_ends_a_spin() {
    let mut emulator = looping(|board| {
        let ticks = Rc::new(Cell::new(0_u32));
        let counted = ticks.clone();
        end_start_up(board);
        let timer = interrupt::every(Duration::from_micros(300), move || counted.update(|ticks| ticks + 1));
        while ticks.get() < 1_000 {
            is_down(board);
        }
        timer.cancel();
        say("done");
        board.delay().delay_ms(50);
        board.publish("ticks", ticks.get());
    });
    emulator.run_until(400).unwrap();
    assert_eq!((log(&mut emulator), number(&emulator, "ticks")), (vec!["300:done".to_owned()], 1_000));
}

#[test]
fn a_task_that_spawns_itself_at_once_for_ever_does_not_stop_time() {
    fn again() {
        interrupt::after(Duration::ZERO, again);
    }
    let mut emulator = looping(|board| {
        end_start_up(board);
        again();
        interrupt::after(ms(3), || say("later"));
    });
    emulator.run_until(5).unwrap();
    assert_eq!(log(&mut emulator), ["3:later"]);
}
