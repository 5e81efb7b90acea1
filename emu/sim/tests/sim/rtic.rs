//! RTIC applications, as they are written for a chip.

use mino_sim::interrupt::{self, Edge};
use mino_sim::stand_in::rtic;
use mino_sim::{Board, Device};

use super::{assert_log, boot, hardware};

fn say(line: std::fmt::Arguments<'_>) {
    use std::fmt::Write;
    writeln!(Board::current().unwrap().log(), "{line}").unwrap();
}

mino_sim::rtic_app! {
    #[rtic::app(device = rp_pico::hal::pac, peripherals = true, dispatchers = [DMA_IRQ_0, DMA_IRQ_1])]
    mod queues {
        use fugit::ExtU64;
        use mino_sim::stand_in::asm;

        use super::say;

        #[monotonic(binds = TIMER_IRQ_0, default = true)]
        type Timer = rtic::Monotonic<1_000>;

        /// Attributes may come on either side of RTIC's.
        #[shared]
        #[derive(Default)]
        struct Shared {
            total: u32,
            calls: u32,
            step: u32,
            /// For tasks of one priority.
            #[lock_free]
            alarm: Option<ring::SpawnHandle>,
        }

        #[local]
        struct Local {
            name: &'static mut [u8; 2],
        }

        #[init(local = [buffer: [u8; 2] = *b"hi"])]
        fn init(cx: init::Context) -> (Shared, Local, init::Monotonics) {
            assert_eq!([1, 2, 3].map(|number| add::spawn(number, "init")), [Ok(()), Ok(()), Err((3, "init"))]);
            urgent::spawn().unwrap();
            let alarm = ring::spawn_after(50.millis()).ok();
            let shared = Shared { step: 10, alarm, ..Shared::default() };
            (shared, Local { name: cx.local.buffer }, init::Monotonics(rtic::Monotonic))
        }

        #[task(shared = [total, &step, calls,], capacity = 2)]
        fn add(cx: add::Context, mut number: u32, from: &'static str) {
            number *= cx.shared.step;
            (cx.shared.total, cx.shared.calls).lock(|total, calls| {
                (*total, *calls) = (*total + number, *calls + 1);
                say(format_args!("{total} in {calls}, from {from}"));
            });
        }

        #[task(local = [name], priority = 3)]
        fn urgent(cx: urgent::Context) {
            say(format_args!("{}", cx.local.name.escape_ascii()));
        }

        #[task(binds = IO_IRQ_BANK0, local = [presses: u32 = 0], shared = [alarm])]
        fn pressed(cx: pressed::Context) {
            *cx.local.presses += 1;
            *cx.shared.alarm = cx.shared.alarm.take().and_then(|alarm| alarm.reschedule_after(100.millis()).ok());
            say(format_args!("press {}, waiting: {}", cx.local.presses, cx.shared.alarm.is_some()));
        }

        #[task]
        fn ring(_: ring::Context) {
            say(format_args!("ring at {}", monotonics::now().ticks()));
        }

        #[cfg(any())]
        #[task(local = [missing])]
        fn left_out(_: left_out::Context) {}

        #[idle]
        fn idle(_: idle::Context) -> ! {
            loop {
                asm::nop();
            }
        }
    }
}

#[test]
fn tasks_run_by_priority_with_their_resources_and_queues() {
    let device = Device::looping("queues", hardware(), |_| {
        interrupt::on_edge("fire", Edge::Falling, || rtic::pend(queues::IO_IRQ_BANK0));
        queues::run();
    });
    for _ in 0..2 {
        let mut emulator = boot(&device);
        for at in [20, 200] {
            emulator.run_until(at).unwrap();
            emulator.press("fire", at + 10, at + 20).unwrap();
        }
        assert_log(
            emulator.board(),
            &[
                (0, "hi"),
                (0, "10 in 1, from init"),
                (0, "30 in 2, from init"),
                (20, "press 1, waiting: true"),
                (120, "ring at 120"),
                (200, "press 2, waiting: false"),
            ],
        );
    }
}

mino_sim::rtic_app! {
    #[rtic::app(device = stm32f4xx_hal::pac)]
    mod restless {
        use embedded_hal::delay::DelayNs;
        use mino_sim::hal::Delay;

        use super::say;

        #[shared]
        struct Shared {
            is_held: bool,
        }

        #[local]
        struct Local {
            delay: Delay,
        }

        #[init]
        fn init(cx: init::Context) -> (Shared, Local, init::Monotonics) {
            again::spawn().unwrap();
            (Shared { is_held: false }, Local { delay: cx.device.delay() }, init::Monotonics())
        }

        #[task]
        fn again(_: again::Context) {
            again::spawn().unwrap();
        }

        #[task(binds = EXTI0, priority = 2, shared = [is_held])]
        fn pressed(mut cx: pressed::Context) {
            say(format_args!("held: {}", cx.shared.is_held.lock(|is_held| *is_held)));
        }

        #[idle(shared = [is_held], local = [delay])]
        fn idle(mut cx: idle::Context) -> ! {
            let delay: &'static mut Delay = cx.local.delay;
            loop {
                cx.shared.is_held.lock(|is_held| {
                    *is_held = true;
                    delay.delay_ms(30);
                    *is_held = false;
                });
                delay.delay_ms(5);
            }
        }
    }
}

#[test]
fn a_lock_keeps_an_interrupt_out_and_a_task_that_respawns_itself_does_not() {
    let mut emulator = boot(&Device::looping("restless", hardware(), |_| {
        interrupt::on_edge("fire", Edge::Falling, || rtic::pend(restless::EXTI0));
        restless::run();
    }));
    emulator.run_until(10).unwrap();
    emulator.press("fire", 15, 40).unwrap();
    assert_log(emulator.board(), &[(30, "held: false")]);
}
