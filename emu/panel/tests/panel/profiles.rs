//! Built-in modules, and users' own.

use mino_panel::{Profile, ProfileError};

use crate::bench::{Bench, RED};

const VERSION_1: &str = include_str!("version-1.toml");

fn load(file: impl AsRef<[u8]>) -> Result<Profile, ProfileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, file).unwrap();
    Profile::load(path)
}

#[test]
fn modules_are_found_by_name_or_by_size() {
    for (name, size, address) in [
        ("ILI9225", (176, 220), None),
        ("st7789-240x320", (240, 320), None),
        ("st7735_80x160", (80, 160), None),
        ("ssd1306-128x64-i2c", (128, 64), Some(0x3c)),
        ("ssd1306-128x32-i2c", (128, 32), Some(0x3c)),
    ] {
        let profile = Profile::load(name).unwrap();
        assert_eq!((profile.size(), profile.i2c_address()), (size, address), "{name}");
    }
    assert!(matches!(Profile::load("ili9255"), Err(ProfileError::Unknown { nearest: "ili9225", .. })));
    assert!(matches!(Profile::load("absent.toml"), Err(ProfileError::File { .. })));
}

#[test]
fn a_version_1_file_describes_a_module() {
    let profile = load(VERSION_1).unwrap();
    assert_eq!((profile.name(), profile.size()), ("green tab", (128, 160)));
    let mut bench = Bench::of(&profile, mino_panel::Start::Warm);
    assert_eq!(bench.send("36: 00 2a: 00020083 2b: 000100a1 2c: 001f").lit(), [(0, 0, RED)]);
    assert_eq!(bench.tripped(), []);
}

#[test]
fn what_a_file_leaves_out_comes_from_its_base() {
    let profile = load("base = 'ssd1306-128x32'\ni2c-address = 0x3d").unwrap();
    assert_eq!((profile.name(), profile.i2c_address()), ("mine", Some(0x3d)));
    assert_eq!(profile.glass(), Profile::builtin("ssd1306-128x32").unwrap().glass());
}

#[test]
fn a_file_says_how_the_glass_is_mounted() {
    assert_eq!(load("base = 'st7789'\nrotation = 90").unwrap().size(), (320, 240));
    assert!(
        load("base = 'st7789'\nrotation = 45")
            .unwrap_err()
            .to_string()
            .contains("line 2: a rotation is 0, 90")
    );
}

#[test]
fn files_are_read_as_editors_save_them() {
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [windows.as_bytes(), &utf16] {
        assert_eq!(load(file).unwrap().glass(), load(VERSION_1).unwrap().glass());
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let deep = format!("base = {}", "[".repeat(50_000));
    for (file, cause) in [
        ("", "missing field `base`"),
        ("base = 'st7789'\nofset = [1, 2]", "line 2: unknown field `ofset`"),
        ("base = 'st7798'", "the nearest is `st7789`"),
        ("version = 2\nshape = 'round'", "it has version 2, and this program reads version 1"),
        (
            "base = 'st7789'\noffset = [1, 0]",
            "glass of 240x320 at (1, 0) is empty or does not fit a memory of 240x320",
        ),
        ("base = 'st7789'\nsize = [0, 9]", "is empty"),
        ("base = 'ssd1306'\nmemory = [132, 64]", "cannot have a memory of 132x64"),
        ("base = 'st7789'\ni2c-address = 0x3c", "has no I2C interface"),
        ("base = 'ssd1306'\ni2c-address = 0xf0", "as seven it is 0x78"),
        (&"#".repeat(64 * 1024 + 1), "larger than 64 KiB"),
        (&deep, "line 1"),
    ] {
        let message = load(file).unwrap_err().to_string();
        assert!(message.contains("mine.toml") && message.contains(cause), "{message}");
    }
}
