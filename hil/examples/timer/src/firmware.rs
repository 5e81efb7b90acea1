//! A kitchen timer, written as embassy firmware usually is: tasks that share statics and name the HAL's types.
//! Only the `use` line for those types knows of Mino.

use core::fmt::Write;

use embassy_executor::{SpawnError, Spawner, task};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex as Raw;
use embassy_sync::channel::Channel;
use embassy_sync::mutex::Mutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Instant, Timer, with_deadline};
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::{FONT_6X10, FONT_10X20};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use mino::stand_in::{Async, I2c, Input, Output};
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306Async};

const STEP_SECONDS: u32 = 30;
const MOST_SECONDS: u32 = 99 * 60;
const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Key {
    More,
    Start,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Paused,
    Running,
    Ringing,
}

#[derive(Clone, Copy)]
struct State {
    seconds: u32,
    phase: Phase,
}

static KEYS: Channel<Raw, Key, 4> = Channel::new();
static STATE: Mutex<Raw, State> = Mutex::new(State { seconds: 0, phase: Phase::Paused });
static REDRAW: Signal<Raw, ()> = Signal::new();
static RING: Signal<Raw, ()> = Signal::new();

pub(crate) fn start(
    spawner: Spawner,
    i2c: I2c<'static, Async>,
    [more, start]: [Input<'static>; 2],
    led: Output<'static>,
) -> Result<(), SpawnError> {
    spawner.spawn(button(more, Key::More)?);
    spawner.spawn(button(start, Key::Start)?);
    spawner.spawn(count_down()?);
    spawner.spawn(alarm(led)?);
    spawner.spawn(screen(i2c)?);
    Ok(())
}

#[task(pool_size = 2)]
async fn button(mut pin: Input<'static>, key: Key) {
    loop {
        pin.wait_for_low().await;
        KEYS.send(key).await;
        Timer::after_millis(15).await;
        pin.wait_for_high().await;
        Timer::after_millis(15).await;
    }
}

#[task]
async fn count_down() {
    let mut next_tick = Instant::MAX;
    loop {
        let key = if next_tick == Instant::MAX {
            Ok(KEYS.receive().await)
        } else {
            with_deadline(next_tick, KEYS.receive()).await
        };
        let mut state = STATE.lock().await;
        match (key, state.phase) {
            (Ok(_), Phase::Ringing) => state.phase = Phase::Paused,
            (Ok(Key::More), _) => state.seconds = MOST_SECONDS.min(state.seconds + STEP_SECONDS),
            (Ok(Key::Start), Phase::Paused) if state.seconds > 0 => {
                (state.phase, next_tick) = (Phase::Running, Instant::now() + SECOND);
            }
            (Ok(Key::Start), _) => (state.phase, next_tick) = (Phase::Paused, Instant::MAX),
            (Err(_), _) if state.seconds > 1 => {
                (state.seconds, next_tick) = (state.seconds - 1, next_tick + SECOND)
            }
            (Err(_), _) => {
                log::info!("time is up");
                (*state, next_tick) = (State { seconds: 0, phase: Phase::Ringing }, Instant::MAX);
                RING.signal(());
            }
        }
        REDRAW.signal(());
    }
}

#[task]
async fn alarm(mut led: Output<'static>) {
    loop {
        RING.wait().await;
        while STATE.lock().await.phase == Phase::Ringing {
            led.toggle();
            Timer::after_millis(250).await;
        }
        led.set_low();
    }
}

#[task]
async fn screen(i2c: I2c<'static, Async>) {
    let display =
        Ssd1306Async::new(I2CDisplayInterface::new(i2c), DisplaySize128x64, DisplayRotation::Rotate0);
    let mut display = display.into_buffered_graphics_mode();
    display.init().await.expect("the display answers");
    loop {
        let state = *STATE.lock().await;
        display.clear_buffer();
        draw(&mut display, state).expect("drawing to a buffer cannot fail");
        display.flush().await.expect("the display answers");
        REDRAW.wait().await;
    }
}

fn draw<D: DrawTarget<Color = BinaryColor>>(display: &mut D, state: State) -> Result<(), D::Error> {
    let mut time = heapless::String::<5>::new();
    write!(time, "{:02}:{:02}", state.seconds / 60, state.seconds % 60).expect("at most 99 minutes");
    let caption = match state.phase {
        Phase::Paused if state.seconds == 0 => "add some time",
        Phase::Paused => "paused",
        Phase::Running => "running",
        Phase::Ringing => "TIME IS UP",
    };
    for (text, y, font) in [(time.as_str(), 30, &FONT_10X20), (caption, 52, &FONT_6X10)] {
        let style = MonoTextStyle::new(font, BinaryColor::On);
        Text::with_alignment(text, Point::new(64, y), style, Alignment::Center).draw(display)?;
    }
    Ok(())
}
