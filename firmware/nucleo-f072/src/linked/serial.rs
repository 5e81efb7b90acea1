//! USART2, which the Nucleo's ST-LINK offers as a serial port. An interrupt moves the bytes.

use core::cell::RefCell;

use cortex_m::interrupt::{Mutex, free};
use embassy_stm32::interrupt::InterruptExt;
use embassy_stm32::mode::Blocking;
use embassy_stm32::pac::USART2 as REGISTERS;
use embassy_stm32::peripherals::{PA2, PA3, USART2};
use embassy_stm32::usart::{Config, Uart};
use embassy_stm32::{Peri, interrupt};
use heapless::Deque;

const BAUD: u32 = 921_600;

struct Queues {
    received: Deque<u8, 128>,
    unsent: Deque<u8, 512>,
}

static QUEUES: Mutex<RefCell<Queues>> =
    Mutex::new(RefCell::new(Queues { received: Deque::new(), unsent: Deque::new() }));

/// Interrupts are off meanwhile, and a byte arrives every 11 µs: move one at a time.
fn with_queues<R>(visit: impl FnOnce(&mut Queues) -> R) -> R {
    free(|token| visit(&mut QUEUES.borrow(token).borrow_mut()))
}

/// The HAL sets the port up; the queues are simpler and smaller than its buffered driver.
pub struct Serial {
    _uart: Uart<'static, Blocking>,
}

impl Serial {
    pub fn new(usart: Peri<'static, USART2>, rx: Peri<'static, PA3>, tx: Peri<'static, PA2>) -> Self {
        let mut config = Config::default();
        config.baudrate = BAUD;
        let Ok(uart) = Uart::new_blocking(usart, rx, tx, config) else {
            panic!("no divisor gives the baud rate")
        };
        REGISTERS.cr1().modify(|cr1| cr1.set_rxneie(true));
        // SAFETY: no critical section relies on this being masked.
        unsafe { interrupt::USART2.enable() };
        Self { _uart: uart }
    }

    pub fn has_input(&self) -> bool {
        with_queues(|queues| !queues.received.is_empty())
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        let received = core::iter::from_fn(|| with_queues(|queues| queues.received.pop_front()));
        buffer.iter_mut().zip(received).map(|(place, byte)| *place = byte).count()
    }

    pub fn write(&mut self, bytes: &[u8]) -> usize {
        let fits = |byte: &&u8| with_queues(|queues| queues.unsent.push_back(**byte).is_ok());
        let taken = bytes.iter().take_while(fits).count();
        free(|_| REGISTERS.cr1().modify(|cr1| cr1.set_txeie(true)));
        taken
    }

    /// Waits for the queue to drain, which takes 6 ms at most.
    pub fn finish_sending() {
        while with_queues(|queues| !queues.unsent.is_empty()) || !REGISTERS.isr().read().tc() {}
    }
}

#[interrupt]
fn USART2() {
    with_queues(|queues| {
        while REGISTERS.isr().read().rxne() {
            // A byte that finds no room is lost, and the link has it sent again.
            let _ = queues.received.push_back(REGISTERS.rdr().read().dr() as u8);
        }
        // An overrun would raise this interrupt for ever.
        REGISTERS.icr().write(|icr| icr.set_ore(true));
        while REGISTERS.isr().read().txe() {
            let Some(byte) = queues.unsent.pop_front() else {
                return REGISTERS.cr1().modify(|cr1| cr1.set_txeie(false));
            };
            REGISTERS.tdr().write(|tdr| tdr.set_dr(byte.into()));
        }
    });
}
