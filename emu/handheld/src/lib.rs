//! The handheld's firmware wired to simulated parts.
