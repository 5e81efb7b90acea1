use embedded_hal_02::serial;
use mino_sim::hal::UartError;
use mino_sim::{Device, Hardware, Uart, interrupt};

use crate::{boot, hardware, log, step, value, wait};

/// About a byte a millisecond.
fn console() -> Hardware {
    hardware().part("console", |_| Uart::new(10_000))
}

#[test]
fn a_blocking_read_gets_bytes_at_the_baud_rate() {
    use embedded_io::{Read, Write};
    let mut machine = boot(&Device::looping("shell", console(), |board| {
        let (mut uart, mut word) = (board.uart("console"), [0; 5]);
        uart.read_exact(&mut word).unwrap();
        uart.write_all(&[b"got ", &word[..], b"\n> "].concat()).unwrap();
    }));
    wait(&mut machine, 60_000);
    step(&mut machine, "send", "console: help\r");
    assert_eq!((machine.now(), log(&mut machine)), (60_005, vec!["console: got help".to_owned()]));
    wait(&mut machine, 50);
    assert_eq!(log(&mut machine), ["console: > "]);
}

#[test]
fn an_async_echo_keeps_bytes_that_are_no_text() {
    use embedded_io_async_06::{Read, Write};
    let mut machine = boot(&Device::asynchronous("echo", console(), async |board| {
        let (mut uart, mut buffer) = (board.uart("console"), [0; 8]);
        while let Ok(count) = uart.read(&mut buffer).await {
            uart.write_all(&buffer[..count]).await.unwrap();
        }
    }));
    step(&mut machine, "send", "console.hex: 90 1b c3a9 0a");
    assert_eq!(log(&mut machine), [r"console: \x90\x1bé"]);
}

#[test]
fn the_receive_interrupt_comes_again_while_bytes_are_unread() {
    let fast = hardware().part("midi", |_| Uart::new(1_000_000));
    let mut machine = boot(&Device::looping("sum", fast, |board| {
        let (mut uart, own_board, mut sum) = (board.uart("midi"), board.clone(), 0);
        board.uart("midi").on_receive(move || {
            sum += serial::Read::read(&mut uart).unwrap();
            own_board.publish("sum", sum);
        });
        loop {
            interrupt::wait();
        }
    }));
    step(&mut machine, "send", "midi.hex: 01 02 03 04");
    assert_eq!((machine.now(), value(&mut machine, "sum").as_str()), (1, "10"));
}

#[test]
fn a_full_buffer_loses_bytes_and_says_so() {
    let small = hardware().part("gps", |_| Uart::new(9_600).with_buffer(4));
    let mut machine = boot(&Device::polled("deaf", small, |_| |_| None));
    step(&mut machine, "send", "gps: $GPGGA");
    let (uart, mut buffer) = (machine.board().uart("gps"), [0; 4]);
    let reads = [(); 3].map(|()| uart.receive(&mut buffer));
    assert_eq!((reads, &buffer), ([Err(UartError::Overrun), Ok(4), Err(UartError::Empty)], b"$GPG"));
    assert_eq!(log(&mut machine), ["gps: (the buffer is full, so bytes are lost)"]);
}
