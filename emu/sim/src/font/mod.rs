//! Bitmap fonts, by which a test reads text off the glass.

#[cfg(feature = "embedded-graphics")]
mod mono;
mod u8g2;

use std::fmt;
use std::sync::{Arc, LazyLock};

pub use u8g2::FontError;

type Glyphs = LazyLock<Vec<Glyph>, Box<dyn FnOnce() -> Vec<Glyph> + Send>>;

/// A bitmap font that the firmware draws with.
///
/// Make one with [`u8g2`](Self::u8g2), from an embedded-graphics `&MonoFont` (with the `embedded-graphics`
/// feature), or by collecting [`Glyph`]s.
#[derive(Clone)]
pub struct Font(Arc<Glyphs>);

impl Font {
    /// The glyphs are worked out when they are first wanted, since most runs read no text.
    fn lazy(glyphs: impl FnOnce() -> Vec<Glyph> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(glyphs))))
    }

    /// Every glyph.
    pub fn glyphs(&self) -> &[Glyph] {
        &self.0
    }
}

impl FromIterator<Glyph> for Font {
    fn from_iter<I: IntoIterator<Item = Glyph>>(glyphs: I) -> Self {
        let glyphs = Vec::from_iter(glyphs);
        Self::lazy(|| glyphs)
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Font").finish_non_exhaustive()
    }
}

/// How one character is drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// The character.
    pub character: char,
    /// How far it moves the pen.
    pub advance: i16,
    /// Its pixels, right of and below the pen. The pen may be on any row that is the same for the whole font.
    pub ink: Vec<(i16, i16)>,
}

impl Glyph {
    /// A glyph with these pixels. A space has none.
    pub fn new(character: char, advance: i16, ink: impl IntoIterator<Item = (i16, i16)>) -> Self {
        Self { character, advance, ink: ink.into_iter().collect() }
    }
}
