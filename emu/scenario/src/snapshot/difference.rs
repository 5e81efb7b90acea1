//! Where two pictures differ.

use std::fmt;

use mino_panel::{Picture, Rect};

use super::cause::{self, Cause};

const CHANGED: u32 = 0xff_00_c8;

/// Where and how two pictures differ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// How many pixels differ. One that only the larger picture has counts.
    pub pixels: u64,
    /// The smallest box around them.
    pub bounds: Rect,
    /// The expected and the actual size, if they are not the same.
    pub sizes: Option<[(u32, u32); 2]>,
    /// The mistakes that together turn the expected picture into the actual one; empty if none fit.
    pub causes: Vec<Cause>,
    /// The changed pixels in magenta, over a faded copy of the expected picture.
    pub png: Vec<u8>,
}

impl Difference {
    /// `None` if the pictures are equal.
    pub fn between(expected: &Picture, actual: &Picture) -> Option<Self> {
        if expected == actual {
            return None;
        }
        let sizes = [expected, actual].map(|picture| (picture.width(), picture.height()));
        let (width, height) = (sizes[0].0.max(sizes[1].0), sizes[0].1.max(sizes[1].1));
        let mut marked = Picture::new(width, height);
        let mut changed = Vec::new();
        let points = (0..i64::from(height)).flat_map(|y| (0..i64::from(width)).map(move |x| (x, y)));
        for (point, mark) in points.zip(marked.pixels_mut()) {
            let was = pixel(expected, point);
            if was == pixel(actual, point) {
                *mark = was.map_or(0, faded);
            } else {
                *mark = CHANGED;
                changed.push(point);
            }
        }
        let (left, right) = (changed.iter().map(|p| p.0).min()?, changed.iter().map(|p| p.0).max()?);
        let (top, bottom) = (changed.first()?.1, changed.last()?.1);
        let [x, y, width, height] = [left, top, right - left + 1, bottom - top + 1].map(|side| side as u32);
        Some(Self {
            pixels: changed.len() as u64,
            bounds: Rect { x, y, width, height },
            sizes: (sizes[0] != sizes[1]).then_some(sizes),
            causes: cause::diagnose(expected, actual, &changed),
            png: marked.to_png(),
        })
    }
}

pub(super) type Point = (i64, i64);

pub(super) fn pixel(picture: &Picture, (x, y): Point) -> Option<u32> {
    let (width, height) = (i64::from(picture.width()), i64::from(picture.height()));
    ((0..width).contains(&x) && (0..height).contains(&y)).then(|| picture.pixels()[(y * width + x) as usize])
}

fn faded(colour: u32) -> u32 {
    let [_, red, green, blue] = colour.to_be_bytes().map(u32::from);
    (0x18 + (red + 2 * green + blue) / 10) * 0x01_01_01
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([expected, actual]) = self.sizes {
            write!(f, "the size is {}x{}, expected {}x{}; ", actual.0, actual.1, expected.0, expected.1)?;
        }
        let Rect { x, y, width, height } = self.bounds;
        let differ = if self.pixels == 1 { "pixel differs" } else { "pixels differ" };
        write!(f, "{} {differ}, in a {width}x{height} box at ({x}, {y})", self.pixels)?;
        for (index, cause) in self.causes.iter().enumerate() {
            write!(
                f,
                "{}{cause} ({})",
                if index == 0 { "; likely cause: " } else { " and " },
                cause.remedy()
            )?;
        }
        Ok(())
    }
}
