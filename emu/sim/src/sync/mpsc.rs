//! Stands in for `std::sync::mpsc`.

use std::sync::mpsc as standard;
pub use std::sync::mpsc::{RecvError, RecvTimeoutError, SendError, Sender, TryRecvError, TrySendError};
use std::time::Duration;

use super::{block, block_for, count_look};

/// A channel with no limit.
pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = standard::channel();
    (sender, Receiver(receiver))
}

/// A channel that holds up to `bound` messages, and at least one.
pub fn sync_channel<T>(bound: usize) -> (SyncSender<T>, Receiver<T>) {
    let (sender, receiver) = standard::sync_channel(bound.max(1));
    (SyncSender(sender), Receiver(receiver))
}

/// The sending end of a [`sync_channel`].
#[derive(Debug)]
pub struct SyncSender<T>(standard::SyncSender<T>);

impl<T> Clone for SyncSender<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> SyncSender<T> {
    /// Sends, letting other threads run until there is room.
    ///
    /// # Errors
    ///
    /// If the receiver is gone.
    #[track_caller]
    pub fn send(&self, message: T) -> Result<(), SendError<T>> {
        let mut unsent = Some(message);
        block(|| match self.0.try_send(unsent.take()?) {
            Ok(()) => Some(Ok(())),
            Err(TrySendError::Disconnected(message)) => Some(Err(SendError(message))),
            Err(TrySendError::Full(message)) => {
                unsent = Some(message);
                None
            }
        })
    }

    /// Sends if there is room.
    ///
    /// # Errors
    ///
    /// If there is none, or the receiver is gone.
    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        count_look();
        self.0.try_send(message)
    }
}

/// The receiving end of a channel.
#[derive(Debug)]
pub struct Receiver<T>(standard::Receiver<T>);

impl<T> Receiver<T> {
    /// Takes a message, letting other threads run until there is one.
    ///
    /// # Errors
    ///
    /// If every sender is gone.
    #[track_caller]
    pub fn recv(&self) -> Result<T, RecvError> {
        block(|| self.attempt())
    }

    /// As [`recv`](Self::recv), for a limited time.
    ///
    /// # Errors
    ///
    /// If the time passes, or every sender is gone.
    #[track_caller]
    pub fn recv_timeout(&self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        count_look();
        Ok(block_for(Some(timeout), || self.attempt()).ok_or(RecvTimeoutError::Timeout)??)
    }

    /// Takes a message if there is one.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        count_look();
        self.0.try_recv()
    }

    /// Every message, until the senders are gone.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.recv().ok())
    }

    /// The messages that are there now.
    pub fn try_iter(&self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.try_recv().ok())
    }

    fn attempt(&self) -> Option<Result<T, RecvError>> {
        match self.0.try_recv() {
            Err(TryRecvError::Empty) => None,
            outcome => Some(outcome.or(Err(RecvError))),
        }
    }
}

/// Every message of a [`Receiver`], until the senders are gone.
#[derive(Debug)]
pub struct IntoIter<T>(Receiver<T>);

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.recv().ok()
    }
}

impl<T> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self)
    }
}
