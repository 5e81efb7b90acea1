//! Wakes the core when a button's pin changes. Reading and debouncing are the firmware's business.

use core::sync::atomic::{AtomicBool, Ordering};

use embassy_stm32::interrupt;
use embassy_stm32::interrupt::InterruptExt;
use embassy_stm32::pac::exti::regs::Lines;
use embassy_stm32::pac::{EXTI, SYSCFG};

/// Pins 0 to 7.
const LINES: Lines = Lines(0xFF);

static CHANGED: AtomicBool = AtomicBool::new(false);

/// Starts watching both edges of PC0 to PC7.
pub fn watch_port_c() {
    // A nibble a line, in which 2 is port C.
    for register in 0..2 {
        SYSCFG.exticr(register).write(|lines| lines.0 = 0x2222);
    }
    EXTI.rtsr(0).write_value(LINES);
    EXTI.ftsr(0).write_value(LINES);
    EXTI.imr(0).write_value(LINES);
    for line in [interrupt::EXTI0_1, interrupt::EXTI2_3, interrupt::EXTI4_15] {
        // SAFETY: no critical section relies on these being masked.
        unsafe { line.enable() };
    }
}

/// Whether a pin has changed since this last said so. Read the pins afterwards, so that no edge is missed.
pub fn take_change() -> bool {
    let changed = CHANGED.load(Ordering::Relaxed);
    if changed {
        CHANGED.store(false, Ordering::Relaxed);
    }
    changed
}

fn on_edge() {
    EXTI.pr(0).write_value(LINES);
    CHANGED.store(true, Ordering::Relaxed);
}

#[interrupt]
fn EXTI0_1() {
    on_edge();
}

#[interrupt]
fn EXTI2_3() {
    on_edge();
}

#[interrupt]
fn EXTI4_15() {
    on_edge();
}
