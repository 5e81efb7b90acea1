//! Firmware made of embassy tasks, on simulated parts. This file takes the place of the chip's `main`.

mod firmware;

use mino::{Device, Hardware, Profile};

mino::embassy_spawner!(fn spawner);

/// The kitchen timer on a 0.96" I2C OLED.
pub fn device() -> Device {
    let profile = Profile::builtin("ssd1306-i2c").expect("a built-in profile");
    let hardware = Hardware::new(profile).button("more", &["Up"]).button("start", &["Space"]);
    Device::asynchronous("timer", hardware, async |board| {
        let buttons = ["more", "start"].map(|name| board.button(name).into());
        firmware::start(spawner(), board.i2c().into(), buttons, board.indicator("alarm").into())
            .expect("each task is spawned once");
    })
}
