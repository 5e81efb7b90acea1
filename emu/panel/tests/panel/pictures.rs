//! Pictures as PNG.

use mino_panel::{Picture, PictureError};

fn png(width: u32, colour: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

#[test]
fn a_picture_survives_being_saved() {
    let mut picture = Picture::new(3, 2);
    picture.pixels_mut().copy_from_slice(&[0x123456, 0, 0xffffff, 1, 0x100, 0x10000]);
    assert_eq!(Picture::from_png(&picture.to_png()).unwrap(), picture);
}

#[test]
fn other_encoders_colour_types_are_read() {
    let pixels = |colour, samples| Picture::from_png(&png(1, colour, samples)).unwrap().pixels().to_vec();
    assert_eq!(pixels(png::ColorType::Rgba, &[1, 2, 3, 255]), [0x010203]);
    assert_eq!(pixels(png::ColorType::GrayscaleAlpha, &[7, 255]), [0x070707]);
}

#[test]
fn what_is_not_a_screenshot_is_refused() {
    assert!(matches!(Picture::from_png(b"GIF89a"), Err(PictureError::NotPng(_))));
    assert!(Picture::from_png(&png(4096, png::ColorType::Grayscale, &[0; 4096])).is_ok());
    let wide = png(4097, png::ColorType::Grayscale, &[0; 4097]);
    assert!(matches!(Picture::from_png(&wide), Err(PictureError::TooLarge(4097, 1))));
}
