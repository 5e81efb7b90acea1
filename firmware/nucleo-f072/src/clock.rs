//! Time and sleep, from a SysTick interrupt every millisecond.
//!
//! A probe's write to RTT raises no interrupt, so the core has to look now and then anyway. The same tick notes
//! where it found the firmware, which is how a hang gets a source line.

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering};
use core::task::Waker;

use cortex_m::asm;
use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::ExceptionFrame;
use embedded_hal::delay::DelayNs;
use mino_firmware::CORE_HZ;

const CYCLES_PER_MS: u32 = CORE_HZ / 1000;
const CYCLES_PER_US: u32 = CORE_HZ / 1_000_000;

static MILLIS: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));

/// The instruction that the latest tick interrupted. Until the clock is started, that was before the last reset.
// SAFETY: start-up code leaves this section alone, and any bits are a valid `u32`.
#[unsafe(link_section = ".uninit.last_pc")]
pub static LAST_PC: AtomicU32 = AtomicU32::new(0);

pub fn start() {
    // SAFETY: nothing else sets SysTick up.
    let mut systick = unsafe { cortex_m::Peripherals::steal() }.SYST;
    systick.set_clock_source(SystClkSource::Core);
    systick.set_reload(CYCLES_PER_MS - 1);
    systick.clear_current();
    systick.enable_interrupt();
    systick.enable_counter();
}

pub fn millis() -> u64 {
    interrupt::free(|token| MILLIS.borrow(token).get())
}

/// Needs interrupts on, to count a tick that falls within it.
pub fn micros() -> u64 {
    loop {
        let (ms, cycles) = (millis(), CYCLES_PER_MS - 1 - SYST::get_current());
        if ms == millis() {
            return ms * 1000 + u64::from(cycles / CYCLES_PER_US);
        }
    }
}

/// Sleeps, for a millisecond at most, unless `has_work`. Returns what that said.
pub fn sleep_unless(has_work: impl FnOnce() -> bool) -> bool {
    // An interrupt that comes after the question stays pending, and so ends the sleep at once.
    interrupt::free(|_| {
        let has_work = has_work();
        if !has_work {
            asm::wfi();
        }
        has_work
    })
}

/// Sleeps through whole milliseconds, and spins for the rest.
pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        self.delay_us(ns.div_ceil(1000));
    }

    fn delay_us(&mut self, us: u32) {
        let end = micros() + u64::from(us);
        while let Some(left) = end.checked_sub(micros()) {
            if left >= 1000 {
                asm::wfi();
            }
        }
    }
}

/// Hands [`tick`] the registers that the core has just pushed.
// SAFETY: this is the one handler of that name. It leaves the stack and the return address as they were.
#[unsafe(naked)]
#[unsafe(export_name = "SysTick")]
extern "C" fn enter_tick() {
    core::arch::naked_asm!("mov r0, sp", "ldr r1, ={tick}", "bx r1", ".ltorg", tick = sym tick);
}

extern "C" fn tick(interrupted: &ExceptionFrame) {
    LAST_PC.store(interrupted.pc(), Ordering::Relaxed);
    interrupt::free(|token| MILLIS.borrow(token).update(|ms| ms + 1));
}

/// Gives the HAL the time, for its I2C time-out.
struct HalClock;

impl embassy_time_driver::Driver for HalClock {
    fn now(&self) -> u64 {
        millis()
    }

    fn schedule_wake(&self, _at: u64, waker: &Waker) {
        // Nothing here is async, and waking early is always allowed.
        waker.wake_by_ref();
    }
}

embassy_time_driver::time_driver_impl!(static HAL_CLOCK: HalClock = HalClock);
