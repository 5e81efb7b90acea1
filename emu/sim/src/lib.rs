//! Runs embedded-hal firmware on simulated parts in virtual time.
