use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal_async::digital::Wait;
use mino_sim::ButtonState::Pressed;
use mino_sim::{Board, Device, Hardware, KeyMatrix};

use crate::{boot, hardware, log, value};

const KEYS: [[&str; 3]; 2] = [["1", "2", "3"], ["*", "0", "#"]];

fn keypad(matrix: KeyMatrix) -> Hardware {
    hardware().key_matrix("keys", matrix)
}

fn scan(board: &Board, active: bool) {
    let mut down = String::new();
    for (row, keys) in KEYS.iter().enumerate() {
        let mut line = board.output("keys", &format!("row{row}"));
        line.set_state(active.into()).unwrap();
        let is_down = |column: &usize| board.input("keys", &format!("col{column}")).is_high() == Ok(active);
        down.extend((0..3).filter(is_down).map(|column| keys[column]));
        line.set_state((!active).into()).unwrap();
    }
    board.publish("down", down);
}

#[test]
fn three_corners_make_a_ghost_unless_there_are_diodes() {
    let plain = KeyMatrix::new(KEYS);
    let cases = [
        (plain.clone(), false, "13*#"),
        (plain.clone().pulled_down(), true, "13*#"),
        (plain.with_diodes(), false, "13#"),
    ];
    for (matrix, active, expected) in cases {
        let mut machine = boot(&Device::polled("scanner", keypad(matrix), move |board| {
            let board = board.clone();
            move |_| {
                scan(&board, active);
                None
            }
        }));
        ["1", "3", "#"].iter().for_each(|key| machine.set_button(key, Pressed).unwrap());
        assert_eq!(value(&mut machine, "down"), expected);
    }
}

#[test]
fn a_key_wakes_a_task_and_one_that_is_never_scanned_is_a_finding() {
    let mut machine = boot(&Device::asynchronous("sleeper", keypad(KeyMatrix::new(KEYS)), async |board| {
        board.output("keys", "row1").set_low().unwrap();
        board.input("keys", "col1").wait_for_falling_edge().await.unwrap();
        board.output("keys", "row1").set_high().unwrap();
        scan(board, false);
    }));
    machine.press("2", 40, 80).unwrap();
    assert_eq!(log(&mut machine), ["press-never-sampled"]);
    machine.press("0", 120, 160).unwrap();
    assert_eq!((value(&mut machine, "down").as_str(), log(&mut machine).len()), ("0", 0));
}
