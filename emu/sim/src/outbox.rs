//! Writing a few bytes to the display without the board's lock.
//!
//! A glyph takes six transfers, and taking the lock and keeping the books for each costs more than drawing it. A write
//! answers nothing, so nobody can tell that it is late until the lock is next taken. So one write leaves room here for
//! the short ones that may follow it, up to where the clock could bring anything else about.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use mino_panel::{Level, Short};

use crate::world::World;

const SLOTS: usize = 512;

/// The thread that has the turn fills it, and whoever takes the lock empties it.
pub(crate) struct Outbox {
    /// For so many bytes.
    room: AtomicUsize,
    posted: AtomicUsize,
    collected: AtomicUsize,
    ring: [AtomicU64; SLOTS],
}

impl Outbox {
    pub(crate) fn new() -> Self {
        Self { room: 0.into(), posted: 0.into(), collected: 0.into(), ring: [const { AtomicU64::new(0) }; _] }
    }

    /// Call it straight after a transaction, as the last thing before the lock is given up.
    #[inline]
    pub(crate) fn open(&self, world: &World) {
        let (time, byte_nanos) = (world.time_for_shorts(), world.display.nanos_for(1));
        // Mostly there is time to fill it, and a division is slow.
        let room = if time >= byte_nanos * SLOTS as u64 { SLOTS } else { (time / byte_nanos) as usize };
        self.room.store(room, Relaxed);
    }

    /// False if the write takes the lock.
    #[inline(always)]
    pub(crate) fn post(&self, dc: Level, bytes: &[u8]) -> bool {
        let room = self.room.load(Relaxed);
        if bytes.len() > Short::MOST || bytes.len() >= room {
            return false;
        }
        if !bytes.is_empty() {
            let posted = self.posted.load(Relaxed);
            self.ring[posted % SLOTS].store(Short::new(dc, bytes).into(), Relaxed);
            self.posted.store(posted.wrapping_add(1), Release);
            self.room.store(room - bytes.len(), Relaxed);
        }
        true
    }

    /// Call it whenever the lock is taken.
    #[inline(always)]
    pub(crate) fn close(&self, world: &mut World) {
        self.room.store(0, Relaxed);
        if self.posted.load(Acquire) != self.collected.load(Relaxed) {
            self.collect(world);
        }
    }

    #[inline(never)]
    fn collect(&self, world: &mut World) {
        let (first, end) = (self.collected.load(Relaxed), self.posted.load(Acquire));
        self.collected.store(end, Relaxed);
        let slot = |place: usize| Short::from(self.ring[first.wrapping_add(place) % SLOTS].load(Relaxed));
        world.send_shorts((0..end.wrapping_sub(first)).map(slot));
    }
}
