//! Users' own modules, in TOML: a built-in one, and how theirs differs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use super::builtin::{self, Part};
use super::check_sizes;
use crate::{Glass, Profile, Rect};

const VERSION: u32 = 1;
const MOST_BYTES: usize = 64 * 1024;
/// The sizes that an ST7735 can be strapped for. The other controllers have one each.
const ST7735_MEMORIES: [(u32, u32); 3] = [(128, 160), (132, 132), (132, 162)];

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Description {
    #[serde(rename = "version")]
    _version: Option<u32>,
    name: Option<String>,
    base: String,
    memory: Option<(u32, u32)>,
    size: Option<(u32, u32)>,
    offset: Option<(u32, u32)>,
    mirror_x: Option<bool>,
    mirror_y: Option<bool>,
    bgr: Option<bool>,
    inverted: Option<bool>,
    interlaced: Option<bool>,
    i2c_address: Option<u8>,
}

pub(super) fn read(path: &Path) -> Result<Profile, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? > MOST_BYTES {
        return Err(format!("it is larger than {} KiB", MOST_BYTES / 1024));
    }
    let text = decode(&bytes);
    let explain = |error: toml::de::Error| {
        let line =
            1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&b| b == b'\n').count();
        format!("line {line}: {}", error.message().escape_debug())
    };
    // The version comes first, since a newer file may have keys that are unknown here.
    if let Some(version) =
        toml::from_str::<Versioned>(&text).map_err(explain)?.version.filter(|&v| v != VERSION)
    {
        return Err(format!("it has version {version}, and this program reads version {VERSION}"));
    }
    let description: Description = toml::from_str(&text).map_err(explain)?;
    description.profile(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// Takes text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, and any line ending.
fn decode(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

impl Description {
    fn profile(self, file_stem: &str) -> Result<Profile, String> {
        let base = builtin::find(&self.base).map_err(|error| format!("base: {error}"))?;
        let glass = self.glass(base.glass);
        let strapped = base.part == Part::St7735 && ST7735_MEMORIES.contains(&glass.memory);
        if glass.memory != base.glass.memory && !strapped {
            let (width, height) = glass.memory;
            return Err(format!(
                "the controller of `{}` cannot have a memory of {width}x{height}",
                base.name
            ));
        }
        check_sizes(&glass).map_err(|error| error.to_string())?;
        let name = self.name.as_deref().unwrap_or(file_stem).replace(char::is_control, " ");
        let profile = Profile { name: name.into(), glass, ..base.profile() };
        match self.i2c_address {
            None => Ok(profile),
            Some(address) if base.part == Part::Ssd1306 => {
                profile.on_i2c(address).map_err(|error| error.to_string())
            }
            Some(_) => Err(format!("the controller of `{}` has no I2C interface", base.name)),
        }
    }

    fn glass(&self, base: Glass) -> Glass {
        let (x, y) = self.offset.unwrap_or((base.visible.x, base.visible.y));
        let (width, height) = self.size.unwrap_or((base.visible.width, base.visible.height));
        Glass {
            memory: self.memory.unwrap_or(base.memory),
            visible: Rect { x, y, width, height },
            mirror_x: self.mirror_x.unwrap_or(base.mirror_x),
            mirror_y: self.mirror_y.unwrap_or(base.mirror_y),
            bgr: self.bgr.unwrap_or(base.bgr),
            inverted: self.inverted.unwrap_or(base.inverted),
            interlaced: self.interlaced.unwrap_or(base.interlaced),
        }
    }
}
