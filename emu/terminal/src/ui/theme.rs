//! Colours and characters, for what the terminal can show. The background is always the terminal's own.

use std::env;

use crossterm::event::KeyCode;
use mino_core::Kind;
use ratatui::style::{Color, Style};
use ratatui::symbols::border;

use crate::config::Key;
use crate::{Colours, Options};

/// One colour as 24 bits, as one of 256, and as one of 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ink(u32, u8, u8);

impl Ink {
    pub(super) const ACCENT: Self = Self(0x38BDF8, 39, 6);
    pub(super) const GOLD: Self = Self(0xEAB308, 178, 3);
    pub(super) const DANGER: Self = Self(0xEF4444, 203, 9);
    pub(super) const LABEL: Self = Self(0x8B93A3, 245, 7);
    pub(super) const FRAME: Self = Self(0x636B7E, 242, 8);
    pub(super) const GRID: Self = Self(0x454B5A, 239, 8);
    pub(super) const STONE: Self = Self(0x6B7280, 243, 8);
    pub(super) const FLASH: Self = Self(0xE5E7EB, 254, 15);

    pub(super) fn block(kind: Kind) -> Self {
        match kind {
            Kind::I => Self(0x22D3EE, 45, 6),
            Kind::O => Self(0xFACC15, 220, 3),
            Kind::T => Self(0xB463F2, 135, 5),
            Kind::S => Self(0x4ADE5E, 77, 2),
            Kind::Z => Self(0xF4504F, 203, 1),
            Kind::J => Self(0x4F7DF7, 33, 4),
            Kind::L => Self(0xFB923C, 208, 7),
        }
    }

    /// The block's colour in shadow, for a ghost too small to have a texture.
    pub(super) fn shadow(kind: Kind) -> Self {
        let Self(rgb, ..) = Self::block(kind);
        Self((rgb >> 2 & 0x3F_3F3F) + 0x1C_1C1C, 239, 8)
    }
}

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Theme {
    pub(crate) colours: Colours,
    pub(crate) ascii: bool,
}

impl Theme {
    pub(crate) fn detect(options: &Options) -> Self {
        let found = Self::from_variables(|name| env::var(name).ok());
        Self {
            colours: options.colours.unwrap_or(found.colours),
            ascii: options.ascii.unwrap_or(found.ascii),
        }
    }

    pub(crate) fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable =
            |name| lookup(name).filter(|value| !value.is_empty()).map(|value| value.to_lowercase());
        let term = variable("TERM").unwrap_or_default();
        let colours = if variable("NO_COLOR").is_some() || term.starts_with("vt") || term == "dumb" {
            Colours::Mono
        } else if cfg!(windows) || matches!(variable("COLORTERM").as_deref(), Some("truecolor" | "24bit")) {
            Colours::True
        } else if ["256", "direct", "kitty", "alacritty", "foot", "ghostty"]
            .iter()
            .any(|name| term.contains(name))
        {
            Colours::Ansi256
        } else {
            Colours::Ansi16
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_default();
        Self { colours, ascii: !(cfg!(windows) || locale.contains("utf-8") || locale.contains("utf8")) }
    }

    /// Half blocks need colour too, or the ghost would look like the piece.
    pub(super) fn has_half_blocks(self) -> bool {
        !self.ascii && self.colours != Colours::Mono
    }

    pub(super) fn colour(self, Ink(rgb, of_256, of_16): Ink) -> Color {
        match self.colours {
            Colours::Mono => Color::Reset,
            Colours::Ansi16 => Color::Indexed(of_16),
            Colours::Ansi256 => Color::Indexed(of_256),
            Colours::True => Color::from_u32(rgb),
        }
    }

    pub(super) fn text(self, ink: Ink) -> Style {
        Style::new().fg(self.colour(ink))
    }

    pub(super) fn glyph(self, unicode: &'static str, ascii: &'static str) -> &'static str {
        if self.ascii { ascii } else { unicode }
    }

    pub(super) fn border(self) -> border::Set<'static> {
        if self.ascii { ASCII_BORDER } else { border::ROUNDED }
    }

    pub(super) fn key(self, key: Key) -> String {
        match key.code() {
            KeyCode::Left => self.glyph("←", "<-").into(),
            KeyCode::Right => self.glyph("→", "->").into(),
            KeyCode::Up => self.glyph("↑", "up").into(),
            KeyCode::Down => self.glyph("↓", "dn").into(),
            _ => key.to_string(),
        }
    }
}
