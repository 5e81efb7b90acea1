//! The palette.

/// An RGB565 pixel that lies in memory as it goes down the wire, high byte first.
pub(crate) type Colour = u16;

pub(crate) const fn rgb(hex: u32) -> Colour {
    let [_, red, green, blue] = hex.to_be_bytes();
    ((red as u16 >> 3) << 11 | (green as u16 >> 2) << 5 | blue as u16 >> 3).to_be()
}

/// `percent` of the way from one `0xRRGGBB` to another.
pub(crate) const fn blend(from: u32, to: u32, percent: u32) -> Colour {
    let (mut mixed, mut shift) = (0, 0);
    while shift < 24 {
        mixed |= (((from >> shift & 0xFF) * (100 - percent) + (to >> shift & 0xFF) * percent) / 100) << shift;
        shift += 8;
    }
    rgb(mixed)
}

/// The hue of each kind of piece, in the order of `Kind::ALL`.
pub(crate) const HUES: [u32; 7] = [0x20D0E8, 0xF8D020, 0xB058F0, 0x48D048, 0xF04050, 0x3878F8, 0xF89028];
pub(crate) const WELL_HUE: u32 = 0x080C18;

pub(crate) const BACKDROP: Colour = rgb(0x182048);
pub(crate) const WELL: Colour = rgb(WELL_HUE);
pub(crate) const GRID: Colour = rgb(0x101830);
pub(crate) const BORDER: Colour = rgb(0x405090);
pub(crate) const HIGHLIGHT: Colour = rgb(0x304090);
pub(crate) const TEXT: Colour = rgb(0xF0F4F8);
pub(crate) const QUIET: Colour = rgb(0x90A0D8);
pub(crate) const GOLD: Colour = rgb(0xF8D848);
pub(crate) const WARNING: Colour = rgb(0xF88878);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_big_endian_rgb565() {
        assert_eq!(
            [0xFF0000, 0x00FF00, 0x0000FF].map(|hex| rgb(hex).to_ne_bytes()),
            [[0xF8, 0x00], [0x07, 0xE0], [0x00, 0x1F]]
        );
        assert_eq!(blend(0x80_00_40, 0x00_80_C0, 25), rgb(0x60_20_60));
    }
}
