//! Makes time pass for firmware that does not wait.
//!
//! The clock stands still while firmware works. Firmware that only looks, at a pin or the clock, is spinning, and
//! the clock is moved on for it. Firmware that keeps a bus busy and does not stop is restless, and the clock then
//! follows the bus.

#[cfg(feature = "link")]
pub(crate) mod remote;

use std::future::poll_fn;
use std::task::Poll;

use mino_panel::Level;

use super::frame_end::FrameEnds;
use super::schedule::{Clock, Wait};
use super::{handlers, thread, turns};
use crate::Board;
use crate::board::WorldGuard;
use crate::world::{NANOS_PER_MS, World};

/// This many looks in a row are a spin, and move the clock one step.
const LOOKS_IN_A_STEP: u32 = 1_000;
/// A spin on the clock takes small steps, so each must come cheaply. One delay's last reading and the next one's
/// first must still fit in a step, or delays in a row would come out too long.
const CLOCK_READS_IN_A_STEP: u32 = 4;
const LOOKS_IN_A_TIMED_STEP: u32 = 32;
/// A spin's age after each of its first steps, so that round delays come out exact.
const EARLY_AGES_MICROS: [u64; 10] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000];
/// A spin that cannot see the clock takes steps of this share of its age.
const BLIND_STEP_SHARE: u64 = 8;
const LONGEST_STEP_MS: u64 = 60_000;

/// Bus time with no wait after which a loop is restless, if it has been seen to come round.
const FREE_LOOP_NANOS: u64 = 500 * NANOS_PER_MS;
const FREE_ROUNDS: u32 = 3;
/// And after which any firmware is.
const FREE_NANOS: u64 = 5_000 * NANOS_PER_MS;

/// After this many waits in a row that were under half as long as the traffic before them, the user is told.
const TOKEN_WAITS: u32 = 5;

/// What firmware does that shows it to be at the top of a loop, or waiting for something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    Clock,
    /// It read a pin or a part, yielded, or published a value.
    Other,
}

/// What one thread has done since it last waited.
#[derive(Default)]
pub(crate) struct Pace {
    /// Whether delays set the thread's pace, or only wait for a chip.
    pub(crate) is_by_delays: bool,
    /// Delays and bus time that do not add up to a millisecond yet.
    owed_nanos: u64,
    /// Counts up to [`TOKEN_WAITS`], and stays there.
    token_waits: u32,
    spin: Spin,
    stretch: Stretch,
}

/// Looks with no traffic between them.
#[derive(Default)]
struct Spin {
    looks: u32,
    clock_reads: u32,
    age_nanos: u64,
}

/// Traffic with no wait in it.
#[derive(Default)]
struct Stretch {
    bus_nanos: u64,
    /// How often a look has followed traffic.
    rounds: u32,
    has_sent: bool,
    is_restless: bool,
    /// Whether bus time has passed in which other tasks should have run.
    owes_yield: bool,
    /// Whether they are running now, so that their looks say nothing about the drawing.
    is_yielding: bool,
    frame_ends: FrameEnds,
}

impl Pace {
    pub(super) fn by_delays() -> Self {
        Self { is_by_delays: true, ..Self::default() }
    }

    pub(super) fn rested(&mut self) {
        (self.spin, self.stretch) = Default::default();
    }

    /// Starts afresh for a handler, and returns what to go back to.
    pub(super) fn interrupt(&mut self) -> Self {
        std::mem::replace(self, Self { is_by_delays: self.is_by_delays, ..Self::default() })
    }

    /// How many more looks, at anything but the clock, can be made before one takes a step.
    #[inline]
    pub(crate) fn looks_before_step(&self) -> u32 {
        (self.spin.looks_in_step() - 1).saturating_sub(self.spin.looks)
    }

    /// Counts at most [that many](Self::looks_before_step).
    #[inline]
    pub(crate) fn add_looks(&mut self, looks: u32) {
        self.spin.looks += looks;
    }

    /// Takes on time that is to pass, and returns the whole milliseconds that are now due.
    pub(super) fn owe(&mut self, nanos: u64) -> u64 {
        self.spin = Spin::default();
        let owed = self.owed_nanos.saturating_add(nanos);
        self.owed_nanos = owed % NANOS_PER_MS;
        owed / NANOS_PER_MS
    }
}

impl Spin {
    /// Counts a look, and returns the step that the clock is to take first, if any.
    #[inline]
    fn count(&mut self, look: Look) -> Option<u64> {
        self.looks += 1;
        self.clock_reads += u32::from(look == Look::Clock);
        (self.looks >= self.looks_in_step()).then(|| self.step(self.clock_reads > 0))
    }

    #[inline]
    fn looks_in_step(&self) -> u32 {
        match (self.age_nanos, self.clock_reads) {
            (0, _) | (_, 0) => LOOKS_IN_A_STEP,
            (_, CLOCK_READS_IN_A_STEP..) => 1,
            _ => LOOKS_IN_A_TIMED_STEP,
        }
    }

    #[cold]
    fn step(&mut self, is_timed: bool) -> u64 {
        let age = self.age_nanos;
        let early = EARLY_AGES_MICROS.iter().map(|micros| micros * 1_000).find(|&next| next > age);
        let ms = if is_timed { 1 } else { (age / NANOS_PER_MS / BLIND_STEP_SHARE).clamp(1, LONGEST_STEP_MS) };
        let step = early.map_or(ms * NANOS_PER_MS, |next| next - age);
        *self = Self { age_nanos: age.saturating_add(step), ..Self::default() };
        step
    }
}

/// The world, for firmware that is about to look at it.
#[inline]
pub(crate) fn look(board: &Board, look: Look) -> WorldGuard<'_> {
    let mut world = board.lock();
    let stretch = &mut world.schedule.pace.stretch;
    if stretch.has_sent && !stretch.is_yielding {
        world.come_round();
    }
    // However slow the loop is, it is on its way to a wait.
    board.count_progress();
    let Some(step) = world.schedule.pace.spin.count(look) else { return world };
    if !thread::can_stop() {
        // A driver that is tried on a bare board still has to see BUSY end.
        world.pass(step);
        return world;
    }
    drop(world);
    spin_for(board, step);
    board.lock()
}

#[cold]
fn spin_for(board: &Board, mut nanos: u64) {
    let mut world = board.lock();
    let now = world.schedule.clock();
    if let Some(timer) = world.schedule.fire_timers() {
        let to_timer = u64::try_from(timer - now).unwrap_or(u64::MAX);
        nanos = nanos.min(to_timer.max(NANOS_PER_MS));
    }
    let (until, spun_nanos) = if world.is_start_up_wait(nanos) {
        (now + Clock::from(nanos), world.schedule.spun_nanos)
    } else {
        let spun = world.schedule.spun_nanos + nanos;
        if spun < NANOS_PER_MS {
            world.schedule.spun_nanos = spun;
            world.pass(nanos);
            drop(world);
            handlers::serve(board);
            return;
        }
        world.pass(nanos % NANOS_PER_MS);
        (world.schedule.clock_after(spun / NANOS_PER_MS), spun % NANOS_PER_MS)
    };
    // A long step has to end at whatever the firmware may be waiting for.
    let is_long = nanos > NANOS_PER_MS;
    let wait = Wait { ends_on_edge: is_long, ends_on_work: is_long, ..Wait::until(until) };
    drop(world);
    turns::pause(board, wait, &|| ());

    let schedule = &mut board.lock().schedule;
    schedule.pace.stretch = Stretch::default();
    if schedule.clock() < until {
        schedule.pace.spin.age_nanos = NANOS_PER_MS;
    } else {
        schedule.spun_nanos = schedule.spun_nanos.max(spun_nanos);
    }
}

/// Carries out a transfer on a bus, and lets its time pass if the firmware is restless.
#[inline(always)]
pub(crate) fn on_bus<T>(board: &Board, transfer: impl FnOnce(&mut World) -> T) -> T {
    let mut world = board.lock();
    let began = world.wire;
    let outcome = transfer(&mut world);
    world.note_caller();
    world.schedule.pace.spin = Spin::default();
    if world.schedule.pace.is_by_delays {
        let nanos = world.wire.0.saturating_sub(began.0);
        charge(board, world, nanos);
    }
    outcome
}

fn charge(board: &Board, mut world: WorldGuard<'_>, nanos: u64) {
    // This is work towards a wait, since the stretch cannot go on for ever.
    board.count_progress();
    let stretch = &mut world.schedule.pace.stretch;
    stretch.bus_nanos = stretch.bus_nanos.saturating_add(nanos);
    (stretch.has_sent, stretch.is_yielding) = (true, false);
    if stretch.frame_ends.is_overdue(stretch.bus_nanos, FREE_NANOS) {
        if stretch.frame_ends.has_drawn() {
            world.log_text(
                "(the firmware never pauses or repeats a drawing, so this frame may be unfinished)\n",
            );
        }
        world.end_restless_frame();
    }
    let is_always_timed = world.hardware.bus_takes_time && world.schedule.has_settled;
    if !(is_always_timed || world.schedule.pace.stretch.is_restless) || !thread::can_stop() {
        return;
    }
    let whole_ms = world.schedule.pace.owe(nanos);
    if whole_ms > 0 {
        let schedule = &mut world.schedule;
        schedule.prepaid_nanos = schedule.prepaid_nanos.max(whole_ms * NANOS_PER_MS);
        schedule.pace.stretch.owes_yield = true;
        let wait = Wait { is_mid_frame: true, ..Wait::until(schedule.clock_after(whole_ms)) };
        drop(world);
        turns::pause(board, wait, &|| ());
    }
}

/// Lets other tasks run after an async transfer that took firmware time, as they would have during it.
pub(crate) async fn share_bus_time(board: &Board) {
    poll_fn(|context| {
        let stretch = &mut board.lock().schedule.pace.stretch;
        stretch.is_yielding = std::mem::take(&mut stretch.owes_yield);
        if !stretch.is_yielding {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

impl World {
    /// Notes bytes that are about to go to the display, in case they begin a new frame.
    #[inline]
    pub(crate) fn before_display(&mut self, dc: Level, bytes: &[u8]) {
        if self.schedule.pace.is_by_delays {
            let (width, height) = self.hardware.profile.size();
            let stretch = &mut self.schedule.pace.stretch;
            if stretch.frame_ends.before(dc, bytes, stretch.bus_nanos, u64::from(width * height)) {
                self.end_restless_frame();
            }
        }
    }

    /// Notices a loop whose waits are only tokens, and which therefore runs much faster than on its board.
    pub(super) fn weigh_wait(&mut self, until: Option<Clock>) {
        let schedule = &mut self.schedule;
        let Pace { stretch, token_waits, .. } = &schedule.pace;
        if *token_waits == TOKEN_WAITS || self.hardware.bus_takes_time {
            return;
        }
        let is_token = schedule.has_settled
            && until.is_some_and(|until| until < schedule.clock() + Clock::from(stretch.bus_nanos / 2));
        schedule.pace.token_waits = if is_token { token_waits + 1 } else { 0 };
        if schedule.pace.token_waits == TOKEN_WAITS {
            self.log_text(
                "(this loop's transfers take longer than its waits, so it runs faster than on a board; \
                 `Hardware::bus_takes_time` slows it down)\n",
            );
        }
    }

    fn come_round(&mut self) {
        let stretch = &mut self.schedule.pace.stretch;
        (stretch.has_sent, stretch.rounds) = (false, stretch.rounds.saturating_add(1));
        if stretch.frame_ends.at_look(stretch.bus_nanos) {
            self.end_restless_frame();
        }
    }

    /// Between two frames, which is also the only place where firmware is found to be restless.
    fn end_restless_frame(&mut self) {
        let stretch = &mut self.schedule.pace.stretch;
        stretch.is_restless |= stretch.bus_nanos >= FREE_NANOS
            || (stretch.bus_nanos >= FREE_LOOP_NANOS && stretch.rounds >= FREE_ROUNDS);
        if stretch.is_restless {
            stretch.frame_ends.shown_at(stretch.bus_nanos);
            self.schedule.end_start_up();
            self.settle();
        }
    }
}
