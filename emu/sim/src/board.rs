//! The handle through which firmware gets its peripherals and tests look at the hardware.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use mino_panel::{Blank, Detail, Level, Nanos, Picture, Trace};
use spin::Yield;
use spin::mutex::{SpinMutex, SpinMutexGuard};

use crate::baton;
use crate::glance::Glances;
use crate::input::Change;
use crate::outbox::Outbox;
use crate::world::World;
use crate::{ButtonState, Event, Hardware, Part};

/// One simulated board. Clones, and everything that it hands out, share it.
#[derive(Clone)]
pub struct Board(Arc<Shared>);

pub(crate) type WorldGuard<'a> = SpinMutexGuard<'a, World, Yield>;

struct Shared {
    /// Taken for every transfer, so it has to be cheap. Host and firmware take turns, and never wait for it.
    world: SpinMutex<World, Yield>,
    // These two are outside the lock, which hung firmware may be holding.
    powered: AtomicBool,
    /// Counts the firmware's waits and its work towards them, to tell a long run from a hang.
    progress: AtomicU64,
    /// How often the firmware has moved D/C. It does so for every other transfer, so the edges are only counted, and
    /// are carried out when the lock is next taken. Nothing can happen in between.
    dc_edges: AtomicU64,
    /// Whether they have to be carried out at once, to be found in a backtrace.
    is_traced: bool,
    glances: Glances,
    outbox: Outbox,
}

/// Looking and meddling, for tests.
impl Board {
    /// A cold board with no firmware, for trying a driver directly.
    pub fn new(hardware: &Hardware, seed: u64) -> Self {
        Self::holding(World::new(hardware, seed))
    }

    /// Ends a frame. An [`Emulator`](crate::Emulator) does so whenever the firmware waits.
    pub fn settle(&self) {
        self.lock().settle();
    }

    /// The glass as of the last settled frame.
    pub fn picture(&self) -> Picture {
        self.lock().display.panel.picture().clone()
    }

    /// Why the glass shows nothing, if it does not.
    pub fn blank(&self) -> Option<Blank> {
        self.lock().display.panel.blank()
    }

    /// The clock, which counts from the first boot. Reading it here costs no time.
    pub fn wire_time(&self) -> Nanos {
        self.lock().wire
    }

    /// The events since the last call.
    pub fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut self.lock().events)
    }

    /// Starts keeping the display's traffic for [`take_trace`](Self::take_trace).
    pub fn record_trace(&self) {
        self.lock().display.panel.record();
    }

    /// Says how much to tell of each later frame.
    pub fn set_detail(&self, detail: Detail) {
        self.lock().display.panel.set_detail(detail);
    }

    /// The display's traffic since the last call.
    pub fn take_trace(&self) -> Trace {
        self.lock().display.panel.take_trace()
    }

    /// Runs `look` on the part of that name and type, if there is one.
    pub fn with_part<P: Part, T>(&self, name: &str, look: impl FnOnce(&mut P) -> T) -> Option<T> {
        let mut world = self.lock();
        let index = world.part_index(name)?;
        world.parts[index].downcast().map(look)
    }

    /// Lets this many more bytes reach the display, then fails one write.
    pub fn fail_spi_after(&self, bytes: usize) {
        self.lock().display.fail_after = Some(bytes);
    }

    /// Moves a button at a [time on the clock](Self::wire_time), which may fall in the middle of drawing.
    ///
    /// # Panics
    ///
    /// If there is no such button.
    #[track_caller]
    pub fn schedule_button(&self, name: &str, state: ButtonState, at: Nanos) {
        let index = self.expect_input(name);
        self.lock().inputs.schedule(index, Change::Button(state), at);
    }
}

impl Board {
    pub(crate) fn holding(world: World) -> Self {
        let (is_traced, world) = (!world.awaited_marks.is_empty(), SpinMutex::new(world));
        Self(Arc::new(Shared {
            world,
            powered: true.into(),
            progress: 0.into(),
            dc_edges: 0.into(),
            is_traced,
            glances: Glances::default(),
            outbox: Outbox::new(),
        }))
    }

    /// Every use of the hardware passes here, so this is also where firmware stops when its power
    /// is cut.
    #[inline(always)]
    pub(crate) fn lock(&self) -> WorldGuard<'_> {
        if !self.is_powered() && baton::can_stop() {
            baton::stop();
        }
        self.lock_unpowered()
    }

    #[inline(always)]
    pub(crate) fn lock_unpowered(&self) -> WorldGuard<'_> {
        self.caught_up(self.0.world.lock())
    }

    /// Carries out what has been done without the lock.
    #[inline(always)]
    fn caught_up<'a>(&self, mut guard: WorldGuard<'a>) -> WorldGuard<'a> {
        let world = &mut *guard;
        self.0.glances.end(world);
        self.0.outbox.close(world);
        world.display.catch_up_with_dc(self.0.dc_edges.load(Ordering::Relaxed), world.wire);
        guard
    }

    #[inline]
    pub(crate) fn glances(&self) -> &Glances {
        &self.0.glances
    }

    #[inline]
    pub(crate) fn outbox(&self) -> &Outbox {
        &self.0.outbox
    }

    /// The level that the firmware last gave D/C.
    #[inline]
    pub(crate) fn dc_level(&self) -> Level {
        Level::from(self.0.dc_edges.load(Ordering::Relaxed) % 2 == 1)
    }

    #[inline]
    pub(crate) fn drive_dc(&self, level: Level) {
        // Only the thread that has the turn writes it.
        let edges = self.0.dc_edges.load(Ordering::Relaxed);
        self.0.dc_edges.store(edges + (edges ^ u64::from(level == Level::High)) % 2, Ordering::Relaxed);
        if self.0.is_traced || !self.is_powered() {
            self.note_caller();
        }
    }

    #[cold]
    fn note_caller(&self) {
        self.lock().note_caller();
    }

    /// For looking at a board whose firmware may have died holding it.
    pub(crate) fn try_lock(&self) -> Option<WorldGuard<'_>> {
        self.0.world.try_lock().map(|guard| self.caught_up(guard))
    }

    #[inline(always)]
    pub(crate) fn is_powered(&self) -> bool {
        self.0.powered.load(Ordering::Relaxed)
    }

    pub(crate) fn cut_power(&self) {
        self.0.powered.store(false, Ordering::Relaxed);
    }

    pub(crate) fn restore_power(&self) {
        let mut world = self.lock();
        world.power_cycle();
        self.0.dc_edges.store(world.display.dc_edges, Ordering::Relaxed);
        self.0.powered.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn count_progress(&self) {
        // Only the thread that has the turn writes it.
        self.0.progress.store(self.progress() + 1, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn progress(&self) -> u64 {
        self.0.progress.load(Ordering::Relaxed)
    }

    #[track_caller]
    pub(crate) fn expect_input(&self, name: &str) -> usize {
        let inputs = &self.lock().inputs;
        let Some(index) = inputs.find(name) else {
            panic!("the hardware has no input {name:?}; it has {:?}", inputs.names());
        };
        index
    }

    #[track_caller]
    pub(crate) fn expect_part(&self, name: &str) -> usize {
        let Some(index) = self.lock().part_index(name) else { panic!("the hardware has no part {name:?}") };
        index
    }
}
