//! `bringup` on boards that are wired rightly and wrongly, answered by looking at the simulated glass.

use std::io::{PipeWriter, Write};

use mino_panel::Picture;

use crate::common::{Desk, MINO_HIL, Outcome, Running, wait_until};
use crate::elf::LINKED;
use crate::nucleo::{Nucleo, cold_panel, pin_of};

const WHITE: u32 = 0xFF_FFFF;

/// How the board differs from the wiring table, apart from the wires moved in Renode.
#[derive(Default)]
struct Mistakes {
    /// Buttons on other pins.
    buttons: &'static [(&'static str, &'static str)],
    /// What the module does to a pixel, given the picture it was meant to show.
    glass: Option<fn(&Picture, usize, usize) -> u32>,
}

fn pixel(picture: &Picture, x: usize, y: usize) -> u32 {
    picture.pixels()[y * picture.width() as usize + x]
}

/// Does as each prompt asks, until the program ends.
fn bring_up(nucleo: &mut Nucleo, mistakes: &Mistakes) -> Outcome {
    nucleo.panel = cold_panel();
    let (input, mut keyboard) = std::io::pipe().unwrap();
    let (desk, arguments) =
        (Desk::new(), format!("bringup --patience 3 --target {}", nucleo.serial_target()));
    let mut running = Running::start_with_input(&mut desk.command(MINO_HIL, &arguments), input);
    let (mut read, mut held) = (0, None);
    wait_until("bringup to end", || {
        let output = running.output();
        for prompt in output[read..].split_inclusive(['\n', ']']).filter(|text| text.ends_with(['\n', ']'])) {
            read += prompt.len();
            if let Some(button) = prompt.trim().strip_prefix("Press ") {
                let moved = mistakes.buttons.iter().find(|(name, _)| *name == button);
                let pin = held.insert(moved.map_or(pin_of(button), |(_, pin)| pin.to_string()));
                nucleo.renode.ground(pin, true).unwrap();
            } else if let Some(pin) = held.take() {
                nucleo.renode.ground(&pin, false).unwrap();
            } else if prompt.ends_with("[y/n]") {
                answer(nucleo, mistakes, prompt, &mut keyboard);
            }
        }
        running.process.has_ended()
    });
    running.finish()
}

fn answer(nucleo: &mut Nucleo, mistakes: &Mistakes, question: &str, keyboard: &mut PipeWriter) {
    nucleo.renode.watch_display(&mut nucleo.panel).unwrap();
    let seen = |x, y| mistakes.glass.unwrap_or(pixel)(nucleo.panel.picture(), x, y);
    let yes = match question {
        _ if question.contains("see it") => nucleo.panel.blank().is_none() && seen(88, 80) == 0x00_FF00,
        _ if question.contains("lit") => true,
        _ if question.contains("mirrored") => seen(8, 8) == WHITE,
        _ if question.contains("black") => seen(88, 48) == 0,
        _ if question.contains("label") => seen(35, 80) == 0xFF_0000,
        _ if question.contains("border") => {
            [(0, 50), (175, 50), (50, 0), (50, 219)].iter().all(|&(x, y)| seen(x, y) == WHITE)
        }
        _ if question.contains("speckles") => (20..150).all(|x| seen(x, 48) == 0),
        _ => panic!("an unknown question: {question}"),
    };
    writeln!(keyboard, "{}", if yes { "Y" } else { "no" }).unwrap();
}

#[test]
#[ignore = "needs Renode"]
fn a_sound_board_passes_and_an_odd_module_is_told_from_a_wrong_wire() {
    let mut nucleo = Nucleo::with(&LINKED);
    bring_up(&mut nucleo, &Mistakes::default()).expect(0, &["0x50 answered", "wired correctly"]);

    let mirrored = Mistakes { glass: Some(|picture, x, y| pixel(picture, 175 - x, y)), buttons: &[] };
    bring_up(&mut nucleo, &mirrored).expect(1, &["is mirrored"]);

    let shifted_bgr = |picture: &_, x: usize, y| pixel(picture, x.saturating_sub(2), y).swap_bytes() >> 8;
    let outcome = bring_up(&mut nucleo, &Mistakes { glass: Some(shifted_bgr), buttons: &[] });
    assert!(!outcome.expect(1, &["colour order", "is shifted"]).output.contains("suspect"));

    Desk::new().run(&format!("bringup --target {}", nucleo.serial_target())).expect(2, &["needs a person"]);
}

#[test]
#[ignore = "needs Renode"]
fn wrong_wires_are_named_by_their_pins() {
    let mut nucleo = Nucleo::with(&LINKED);
    for (signal, pin) in [("dc", "PB12"), ("cs", "PB14"), ("sda", "PB8"), ("scl", "PB9")] {
        nucleo.renode.rewire(signal, pin).unwrap();
    }
    nucleo.renode.ground("PC6", true).unwrap();
    let mistakes = Mistakes { buttons: &[("left", "PC1"), ("right", "PC0"), ("b", "PC8")], glass: None };
    let faults = [
        "the display shows nothing; suspect PB13 (sck), PB15 (mosi), PB12 (cs), PB14 (dc), PB1 (reset)",
        "the button select is always down, or its pin is shorted to ground; suspect PC6 (select)",
        "pressing left reads as right; suspect PC0 (left), PC1 (right)",
        "pressing right reads as left; suspect PC1 (right), PC0 (left)",
        "the button b does nothing, or has no ground; suspect PC5 (b)",
        "no EEPROM answers: check its supply and its pull-ups; suspect PB8 (scl), PB9 (sda)",
    ];
    let outcome = bring_up(&mut nucleo, &mistakes);
    assert_eq!(outcome.expect(1, &faults).output.matches("suspect").count(), faults.len());

    // With only the EEPROM wrong, the game can still be played.
    nucleo.renode.rewire("dc", "PB14").unwrap();
    nucleo.renode.rewire("cs", "PB12").unwrap();
    nucleo.renode.ground("PC6", false).unwrap();
    nucleo.boot(&LINKED);
    assert!(nucleo.press("start") > 77_000 && nucleo.panel.blank().is_none());
}
