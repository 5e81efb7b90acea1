//! Runs scenarios on emulators, boards and rigs, and reports on them.
