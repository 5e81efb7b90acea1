//! Notes what went wrong and resets the chip. The link tells the host after the next boot.

use core::panic::PanicInfo;
use core::sync::atomic::Ordering;

use cortex_m::peripheral::SCB;
use cortex_m_rt::{ExceptionFrame, exception};
use embassy_stm32::pac::RCC;
use mino_link::Retained;

use crate::clock::LAST_PC;

// SAFETY: start-up code leaves this section alone, and `Retained` checks whatever it finds there.
#[unsafe(link_section = ".uninit.mino")]
pub static RETAINED: Retained = Retained::new();

/// Call this before the clock starts.
pub fn record_last_reset() {
    let (causes, pc) = (RCC.csr().read(), Some(LAST_PC.load(Ordering::Relaxed)));
    RCC.csr().modify(|csr| csr.set_rmvf(true));
    if causes.iwdgrstf() {
        RETAINED.record_watchdog(pc);
    } else if causes.sftrstf() {
        RETAINED.record_reboot(pc);
    }
}

#[panic_handler]
fn on_panic(info: &PanicInfo<'_>) -> ! {
    cortex_m::interrupt::disable();
    RETAINED.record_panic(info);
    SCB::sys_reset()
}

// SAFETY: it never returns, so it cannot break a critical section that it interrupts.
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    RETAINED.record_hard_fault(frame.pc());
    SCB::sys_reset()
}
