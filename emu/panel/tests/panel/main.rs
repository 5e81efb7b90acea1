//! The panels, driven through their wires.

mod bench;
mod dcs;
mod external;
mod frames;
mod ili9225;
mod pictures;
mod profiles;
mod reference;
mod remains;
mod ssd1306;
mod traces;
mod wires;
