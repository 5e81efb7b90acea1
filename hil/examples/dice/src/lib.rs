//! Async firmware, on simulated parts.

mod firmware;

use mino::{Device, Hardware, Profile};

/// The dice on a 0.96" I2C OLED.
pub fn device() -> Device {
    let profile = Profile::builtin("ssd1306-i2c").expect("a built-in profile");
    Device::asynchronous("dice", Hardware::new(profile).button("roll", &["Space"]), async |board| {
        let report = |total| board.publish("total", total);
        let Err(error) = firmware::run(board.i2c(), board.button("roll"), board.seed(), report).await;
        panic!("the display failed: {error:?}");
    })
}
