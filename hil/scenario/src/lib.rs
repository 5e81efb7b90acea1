//! The scenario format, its steps, targets and picture comparison.
