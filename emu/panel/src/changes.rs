//! What each frame changed, and the picture that the changes add up to.

mod stock;

use serde::{Deserialize, Serialize};

pub use self::stock::Runs;
pub(crate) use self::stock::Stock;
use crate::origin::Origins;
use crate::{Origin, Picture, Rect};

/// All that is new on the glass in one frame, with [`Detail::Patches`](crate::Detail::Patches).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Changes {
    /// How many frames came before. Those that are [empty](crate::Frame::is_empty) do not count.
    pub number: u64,
    /// The width and height of the glass as it is seen.
    pub size: (u32, u32),
    /// What was written, in order. Those of the first frame after power-on cover every pixel.
    pub patches: Vec<Patch>,
}

/// A part of the glass, as it is seen, whose pixels have one origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Patch {
    /// Where it is.
    pub rect: Rect,
    /// Its pixels' colours.
    pub colours: Colours,
    /// `None` if they have not been written since power-on, or show no memory.
    pub origin: Option<Origin>,
}

/// The colours of a [`Patch`]. Firmware draws the same tiles and glyphs again and again, so each is told once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colours {
    /// They stay as they are.
    Same,
    /// These.
    Once(Runs),
    /// These, which go by this number until others are given it.
    Named(u16, Runs),
    /// Those that go by this number.
    Known(u16),
}

/// A picture that knows where each of its pixels came from.
#[derive(Clone)]
pub struct Canvas {
    picture: Picture,
    origins: Origins,
    /// By their numbers, with the pixels that they unpack to.
    named: Vec<(Runs, Vec<u32>)>,
}

impl Canvas {
    /// Black, and never written.
    pub fn new(size: (u32, u32)) -> Self {
        Self { picture: Picture::new(size.0, size.1), origins: Origins::new(size), named: Vec::new() }
    }

    /// The colours.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// What last wrote a pixel, if anything has.
    pub fn origin(&self, x: u32, y: u32) -> Option<Origin> {
        self.holds(Rect { x, y, width: 1, height: 1 }).then(|| self.origins.at(x, y))?
    }

    /// The colours that go by a number.
    pub fn named(&self, number: u16) -> Option<&Runs> {
        self.named.get(usize::from(number)).map(|(runs, _)| runs)
    }

    /// Moves on by a frame.
    pub fn apply(&mut self, changes: &Changes) {
        changes.patches.iter().for_each(|patch| self.add(patch));
    }

    /// Moves on by a patch, unless that lies outside the canvas.
    pub fn add(&mut self, &Patch { rect, ref colours, origin }: &Patch) {
        if !self.holds(rect) {
            return;
        }
        self.origins.fill(rect, origin);
        let number = match colours {
            Colours::Same => return,
            Colours::Once(runs) => return paste(&mut self.picture, rect, &runs.unpacked()),
            Colours::Known(number) => usize::from(*number),
            Colours::Named(number, runs) => {
                let number = usize::from(*number);
                self.named.resize_with(self.named.len().max(number + 1), Default::default);
                self.named[number] = (runs.clone(), runs.unpacked());
                number
            }
        };
        self.named.get(number).inspect(|(_, pixels)| paste(&mut self.picture, rect, pixels));
    }

    /// Patches that paint all of it again, and need nothing from earlier ones.
    pub fn patches(&self) -> Vec<Patch> {
        let written = self.origins.blocks().into_iter().map(|(rect, origin)| Patch::writing(rect, origin));
        [Patch::whole(&self.picture)].into_iter().chain(written).collect()
    }

    fn holds(&self, Rect { x, y, width, height }: Rect) -> bool {
        let fits = |start: u32, length: u32, side| length > 0 && start.saturating_add(length) <= side;
        fits(x, width, self.picture.width()) && fits(y, height, self.picture.height())
    }
}

impl Patch {
    /// Every colour of a picture, with no origin.
    pub(crate) fn whole(picture: &Picture) -> Self {
        let rect = Rect { x: 0, y: 0, width: picture.width(), height: picture.height() };
        Self { rect, colours: Colours::Once(Runs::of(picture.pixels())), origin: None }
    }

    pub(crate) fn writing(rect: Rect, origin: Origin) -> Self {
        Self { rect, colours: Colours::Same, origin: Some(origin) }
    }
}

fn paste(picture: &mut Picture, rect: Rect, pixels: &[u32]) {
    let (stride, width) = (picture.width() as usize, rect.width as usize);
    let (glass, mut at) = (picture.pixels_mut(), rect.y as usize * stride + rect.x as usize);
    for row in pixels.chunks_exact(width).take(rect.height as usize) {
        glass[at..at + width].copy_from_slice(row);
        at += stride;
    }
}
