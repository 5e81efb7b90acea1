//! Glass that is turned or round. It is painted upright and square first, which keeps that path simple and quick.

use crate::{Glass, Picture, Rect, Rotation};

pub(super) struct Mount {
    glass: Glass,
    rotation: Rotation,
    pub(super) picture: Picture,
}

impl Mount {
    pub(super) fn new(glass: Glass, rotation: Rotation) -> Self {
        let (width, height) = rotation.turn_size((glass.visible.width, glass.visible.height));
        Self { glass, rotation, picture: Picture::new(width, height) }
    }

    /// Copies a part of the upright picture to where it is seen, and counts the pixels that change.
    pub(super) fn show(&mut self, upright: &Picture, part: Rect) -> u64 {
        let (size, stride) = ((upright.width(), upright.height()), self.picture.width());
        let mut changed = 0;
        for y in part.y..part.y + part.height {
            for x in (part.x..part.x + part.width).filter(|&x| self.glass.has_pixel(x, y)) {
                let seen = self.rotation.turn(Rect { x, y, width: 1, height: 1 }, size);
                let colour = upright.pixels()[(y * size.0 + x) as usize];
                let pixel = &mut self.picture.pixels_mut()[(seen.y * stride + seen.x) as usize];
                changed += u64::from(std::mem::replace(pixel, colour) != colour);
            }
        }
        changed
    }
}
