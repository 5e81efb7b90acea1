//! `explore` finds a save that a power cut can tear, which no cut between two polls would.

use std::process::{Command, ExitCode};

use embedded_hal::digital::InputPin;
use embedded_storage::nor_flash::{NorFlash as _, ReadNorFlash};
use mino::{Device, Hardware, NorFlash, Profile};

/// The planted bug: it takes a record for whole if its first byte is written.
fn trusting() -> Device {
    let hardware = Hardware::new(Profile::builtin("ssd1306-i2c").unwrap());
    let hardware = hardware.button("save", &[]).part("flash", |_| NorFlash::new(8));
    Device::polled("trusting", hardware, |board| {
        let (mut flash, mut save, mut record) = (board.flash::<4, 8>("flash"), board.button("save"), [0; 8]);
        flash.read(0, &mut record).unwrap();
        assert!(record[0] != 1 || record == [1; 8], "the record is torn");
        move |_| {
            if save.is_low() == Ok(true) {
                flash.erase(0, 8).and_then(|()| flash.write(0, &[1; 8])).unwrap();
            }
            None
        }
    })
}

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|command| command == "explore") {
        return mino::main(trusting());
    }
    let folder = tempfile::tempdir().unwrap();
    let mut explore = Command::new(std::env::current_exe().unwrap());
    let output = explore.args(["explore", "--seed", "1", "--out"]).arg(folder.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(1) && said.contains("the record is torn"), "{output:?}");

    let scenario = std::fs::read_to_string(folder.path().join("explore-1.yaml")).unwrap();
    let steps: Vec<_> = scenario.lines().filter_map(|line| line.trim().strip_prefix("- ")).collect();
    assert!(
        matches!(steps[..], [cut, "press: save"] if cut.starts_with("cut-power: { flash: ")),
        "{scenario}"
    );
    ExitCode::SUCCESS
}
