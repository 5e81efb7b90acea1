//! What the window shows: the glass on the left, and the legend and news on the right.

use embedded_graphics::mono_font::MonoFont;
use embedded_graphics::mono_font::ascii::FONT_5X8;
use embedded_graphics::mono_font::iso_8859_1::{FONT_7X13, FONT_7X13_BOLD};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use mino_panel::{Blank, Check, Picture, Region};

use super::LARGEST_SCALE;
use super::canvas::Canvas;
use crate::{Device, Event, EventKind};

const BACKDROP: Rgb888 = Rgb888::new(0x1B, 0x1E, 0x24);
const BEZEL: Rgb888 = Rgb888::new(0x3A, 0x40, 0x4C);
const PLAIN: Rgb888 = Rgb888::new(0xD8, 0xDC, 0xE4);
const FAINT: Rgb888 = Rgb888::new(0x8A, 0x92, 0xA2);
const LIT: Rgb888 = Rgb888::new(0x5F, 0xE0, 0x9A);
const WARNING: Rgb888 = Rgb888::new(0xFF, 0xB0, 0x40);
const OVERLAY: Rgb888 = Rgb888::new(0xFF, 0x40, 0xC0);

const MARGIN: u32 = 16;
const LINE_HEIGHT: u32 = 16;
const COLUMNS: usize = 32;
const SIDEBAR_WIDTH: u32 = COLUMNS as u32 * FONT_7X13.character_size.width;
/// Headings, gaps, the status and room for news.
const FURTHER_LINES: usize = 15;
/// What the glass may take up when no scale is given.
const COMFORTABLE: Size = Size::new(800, 680);

const TOOLS: [(&str, &str); 8] = [
    ("F2", "show redrawn regions"),
    ("F3", "record a snapshot"),
    ("F5", "freeze or run"),
    ("F6", "step one frame"),
    ("F7", "slow motion"),
    ("F9", "power cycle"),
    ("F12", "screenshot"),
    ("Esc", "quit"),
];

/// All that can change besides the glass.
#[derive(Clone, Default, PartialEq)]
struct Status {
    pace: &'static str,
    pressed: Vec<bool>,
    overlay: bool,
    blank: Option<Blank>,
    warnings: Vec<Check>,
    message: String,
}

#[derive(Default)]
struct Redraw {
    at_ms: u64,
    bytes: u64,
    regions: Vec<Region>,
}

pub(super) struct View {
    canvas: Canvas,
    scale: u32,
    glass: Rectangle,
    spi_hz: Option<u32>,
    /// Keys and button names.
    legend: Vec<(String, String)>,
    picture: Option<Picture>,
    redraw: Redraw,
    status: Status,
    shown: Option<Status>,
}

impl View {
    pub(super) fn new(device: &Device, scale: Option<u32>) -> Self {
        let (width, height) = device.profile().size();
        let fitting = (COMFORTABLE.width / width).min(COMFORTABLE.height / height);
        let scale = scale.unwrap_or(fitting.clamp(1, LARGEST_SCALE));
        let glass = Rectangle::new(Point::new_equal(MARGIN as i32), Size::new(width, height) * scale);
        let buttons = &device.hardware.buttons;
        let sidebar_height = (buttons.len() + TOOLS.len() + FURTHER_LINES) as u32 * LINE_HEIGHT;
        let inside =
            Size::new(glass.size.width + MARGIN + SIDEBAR_WIDTH, glass.size.height.max(sidebar_height));
        Self {
            canvas: Canvas::new(inside + Size::new_equal(2 * MARGIN)),
            scale,
            glass,
            spi_hz: device.profile().i2c_address().is_none().then_some(device.hardware.spi_hz()),
            legend: buttons.iter().map(|button| (button.keys.join(", "), button.name.clone())).collect(),
            picture: None,
            redraw: Redraw::default(),
            status: Status::default(),
            shown: None,
        }
    }

    pub(super) fn size(&self) -> (usize, usize) {
        (self.canvas.size().width as usize, self.canvas.size().height as usize)
    }

    pub(super) fn pixels(&self) -> &[u32] {
        &self.canvas.pixels
    }

    /// The glass as it was last drawn.
    pub(super) fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    pub(super) fn toggle_overlay(&mut self) {
        self.status.overlay = !self.status.overlay;
    }

    pub(super) fn say(&mut self, message: &str) {
        message.clone_into(&mut self.status.message);
    }

    /// Lists a check that tripped, and returns whether it is news.
    pub(super) fn warn(&mut self, check: Check) -> bool {
        let is_new = !self.status.warnings.contains(&check);
        self.status.warnings.extend(is_new.then_some(check));
        is_new
    }

    /// Brings the pixels up to date, and returns whether there was anything to do.
    pub(super) fn draw(
        &mut self,
        picture: impl FnOnce() -> Option<Picture>,
        blank: Option<Blank>,
        events: &[Event],
        pace: &'static str,
        pressed: Vec<bool>,
    ) -> bool {
        (self.status.pace, self.status.pressed, self.status.blank) = (pace, pressed, blank);
        if let Some(redraw) = redraw_in(events) {
            self.redraw = redraw;
        } else if self.shown.as_ref() == Some(&self.status) {
            return false;
        }
        self.canvas.fill(self.canvas.bounding_box(), BACKDROP);
        self.canvas.fill(self.glass.offset(2), BEZEL);
        self.picture = picture().or(self.picture.take());
        if let Some(picture) = &self.picture {
            self.canvas.picture(picture, self.glass.top_left, self.scale);
        }
        if self.status.overlay {
            self.draw_overlay();
        }
        self.draw_sidebar();
        self.shown = Some(self.status.clone());
        true
    }

    fn draw_overlay(&mut self) {
        for Region { rect, bytes, .. } in &self.redraw.regions {
            let corner = self.glass.top_left + Size::new(rect.x, rect.y) * self.scale;
            let area = Rectangle::new(corner, Size::new(rect.width, rect.height) * self.scale);
            self.canvas.outline(area, OVERLAY);
            let label = bytes.to_string();
            let size =
                FONT_5X8.character_size.component_mul(Size::new(label.len() as u32, 1)) + Size::new(2, 1);
            if size.width <= area.size.width && size.height <= area.size.height {
                self.canvas.fill(Rectangle::new(corner, size), OVERLAY);
                self.canvas.text(&label, corner + Size::new(1, 1), &FONT_5X8, Rgb888::BLACK);
            }
        }
    }

    fn draw_sidebar(&mut self) {
        let at = self.glass.top_left + Size::new(self.glass.size.width + MARGIN, 0);
        let mut pen = Pen { canvas: &mut self.canvas, at };
        pen.line("Buttons", &FONT_7X13_BOLD, PLAIN);
        for ((keys, button), &is_down) in self.legend.iter().zip(&self.status.pressed) {
            pen.entry(keys, button, if is_down { LIT } else { PLAIN });
        }
        pen.heading("Emulator");
        for (key, tool) in TOOLS {
            pen.entry(key, tool, PLAIN);
        }
        pen.heading("Last frame");
        let Redraw { at_ms, bytes, regions } = &self.redraw;
        pen.entry("at", &format!("{}.{:03} s", at_ms / 1_000, at_ms % 1_000), PLAIN);
        pen.entry("regions", &regions.len().to_string(), PLAIN);
        let wire_time = self.spi_hz.map(|hz| format!(" ({:.2} ms)", *bytes as f64 * 8_000.0 / f64::from(hz)));
        pen.entry("bytes", &format!("{bytes}{}", wire_time.unwrap_or_default()), PLAIN);

        pen.heading(self.status.pace);
        pen.wrapped(&self.status.message, LIT);
        if let Some(reason) = self.status.blank {
            pen.wrapped(&format!("blank: {reason}"), WARNING);
        }
        for check in &self.status.warnings {
            pen.wrapped(&format!("! {}", check.name()), WARNING);
        }
    }
}

/// The frames among `events`, taken as one.
fn redraw_in(events: &[Event]) -> Option<Redraw> {
    let mut redraw: Option<Redraw> = None;
    for event in events {
        if let EventKind::Frame(frame) = &event.kind {
            let redraw = redraw.get_or_insert_default();
            redraw.at_ms = event.at_ms;
            redraw.bytes += frame.bytes;
            redraw.regions.extend_from_slice(&frame.regions);
        }
    }
    redraw
}

/// Writes the sidebar from the top down.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    at: Point,
}

impl Pen<'_> {
    fn line(&mut self, text: &str, font: &MonoFont<'_>, colour: Rgb888) {
        self.canvas.text(text, self.at, font, colour);
        self.at += Size::new(0, LINE_HEIGHT);
    }

    fn heading(&mut self, text: &str) {
        self.at += Size::new(0, LINE_HEIGHT);
        self.line(text, &FONT_7X13_BOLD, PLAIN);
    }

    fn entry(&mut self, key: &str, meaning: &str, colour: Rgb888) {
        self.canvas.text(key, self.at, &FONT_7X13, FAINT);
        let indent = key.chars().count().max(10) + 1;
        self.line(&format!("{:indent$}{meaning}", ""), &FONT_7X13, colour);
    }

    fn wrapped(&mut self, text: &str, colour: Rgb888) {
        for line in textwrap::wrap(text, COLUMNS) {
            self.line(&line, &FONT_7X13, colour);
        }
    }
}
