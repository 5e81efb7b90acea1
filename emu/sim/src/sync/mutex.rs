//! `Mutex` and `Condvar`.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{self, LockResult, PoisonError, TryLockError, TryLockResult};
use std::time::Duration;

use super::{block, block_for, count_look};

/// A lock that may be held across a wait. It is never poisoned, since a panic ends the whole firmware.
#[derive(Debug, Default)]
pub struct Mutex<T: ?Sized>(sync::Mutex<T>);

/// Holds a [`Mutex`] until it is dropped.
#[derive(Debug)]
pub struct MutexGuard<'a, T: ?Sized> {
    mutex: &'a Mutex<T>,
    held: sync::MutexGuard<'a, T>,
}

impl<T> Mutex<T> {
    /// An unlocked mutex.
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Takes the lock, letting other threads run until it is free.
    ///
    /// # Errors
    ///
    /// Never.
    #[track_caller]
    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        count_look();
        Ok(block(|| self.take()))
    }

    /// Takes the lock if it is free.
    ///
    /// # Errors
    ///
    /// If it is not.
    pub fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
        count_look();
        self.take().ok_or(TryLockError::WouldBlock)
    }

    fn take(&self) -> Option<MutexGuard<'_, T>> {
        let held = match self.0.try_lock() {
            Ok(held) => held,
            Err(TryLockError::Poisoned(poisoned)) => PoisonError::into_inner(poisoned),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(MutexGuard { mutex: self, held })
    }
}

impl<T: ?Sized> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.held
    }
}

impl<T: ?Sized> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.held
    }
}

/// A condition variable. Every notification wakes all that wait, as the standard one is allowed to.
#[derive(Debug, Default)]
pub struct Condvar {
    notifications: AtomicU64,
}

/// Whether a wait on a [`Condvar`] ran out of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitTimeoutResult(bool);

impl WaitTimeoutResult {
    /// True if no notification came.
    pub fn timed_out(&self) -> bool {
        self.0
    }
}

impl Condvar {
    /// One that nobody waits on.
    pub const fn new() -> Self {
        Self { notifications: AtomicU64::new(0) }
    }

    /// Wakes the threads that wait.
    pub fn notify_one(&self) {
        self.notify_all();
    }

    /// Wakes the threads that wait.
    pub fn notify_all(&self) {
        self.notifications.fetch_add(1, Ordering::Relaxed);
    }

    /// Frees the lock until a notification comes.
    ///
    /// # Errors
    ///
    /// Never.
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        Ok(self.wait_for(guard, None).0)
    }

    /// Waits for as long as `condition` holds.
    ///
    /// # Errors
    ///
    /// Never.
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while condition(&mut guard) {
            guard = self.wait(guard)?;
        }
        Ok(guard)
    }

    /// Frees the lock until a notification comes or the time has passed.
    ///
    /// # Errors
    ///
    /// Never.
    pub fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Duration,
    ) -> LockResult<(MutexGuard<'a, T>, WaitTimeoutResult)> {
        Ok(self.wait_for(guard, Some(timeout)))
    }

    fn wait_for<'a, T>(
        &self,
        MutexGuard { mutex, held }: MutexGuard<'a, T>,
        timeout: Option<Duration>,
    ) -> (MutexGuard<'a, T>, WaitTimeoutResult) {
        let before = self.notifications.load(Ordering::Relaxed);
        drop(held);
        let notified =
            block_for(timeout, || (self.notifications.load(Ordering::Relaxed) != before).then_some(()));
        (block(|| mutex.take()), WaitTimeoutResult(notified.is_none()))
    }
}
