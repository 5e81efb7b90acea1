//! sigrok-cli's decoders read an exported VCD as the bytes that were sent.

use std::process::Command;

use embedded_hal::digital::OutputPin;
use embedded_hal::i2c::I2c;
use embedded_hal::spi::SpiDevice;
use mino_sim::panel::{Profile, SpiSettings};
use mino_sim::{Board, Hardware};

fn recording(panel: &str, mode: u8) -> Board {
    let hardware = Hardware::new(Profile::builtin(panel).unwrap()).spi(SpiSettings { hz: 10_000_000, mode });
    let board = Board::new(&hardware, 1);
    board.record_trace();
    board
}

fn decoded_by_sigrok(board: &Board, decoder: &str, output: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    board.take_trace().write_vcd(file.as_file()).unwrap();
    let mut sigrok = Command::new("sigrok-cli");
    sigrok.args(["-I", "vcd", "-P", decoder, "-B", output, "-i"]).arg(file.path());
    let run = sigrok.output().expect("sigrok-cli should be installed");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

#[test]
#[ignore = "needs sigrok-cli"]
fn spi_in_every_mode() {
    let bytes: Vec<u8> = (0..=255).collect();
    for mode in 0..4 {
        // The second pass reads D/C as if it were data, to see its level under every bit.
        for (line, expected) in [("mosi", bytes.clone()), ("dc", [0, 255, 255, 255].repeat(64))] {
            let board = recording("st7789", mode);
            for group in bytes.chunks(4) {
                board.dc().set_low().unwrap();
                board.spi_device().write(&group[..1]).unwrap();
                board.dc().set_high().unwrap();
                board.spi_device().write(&group[1..]).unwrap();
            }
            let decoder = format!("spi:clk=sck:mosi={line}:cs=cs:cpol={}:cpha={}", mode >> 1, mode & 1);
            assert_eq!(decoded_by_sigrok(&board, &decoder, "spi=mosi"), expected, "{line} in mode {mode}");
        }
    }
}

#[test]
#[ignore = "needs sigrok-cli"]
fn i2c() {
    let board = recording("ssd1306-i2c", 0);
    board.i2c().write(0x3c, &[0x00, 0xaf]).unwrap();
    board.i2c().write(0x3c, &[0x40, 0x81, 0x7e]).unwrap();
    assert_eq!(
        decoded_by_sigrok(&board, "i2c:scl=scl:sda=sda", "i2c=data-write"),
        [0x00, 0xaf, 0x40, 0x81, 0x7e]
    );
}
