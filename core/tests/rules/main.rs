//! The rules, through the public API alone.

mod bag;
mod bot;
mod garbage;
mod handling;
mod music;
mod properties;
mod save;
mod scoring;
mod support;
mod timing;
mod turns;
