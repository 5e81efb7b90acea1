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

/// One pixel, with chunks before its data.
fn with_chunks(
    colour: png::ColorType,
    samples: &[u8],
    chunks: &[(&[u8; 4], &[u8])],
) -> Result<u32, PictureError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(colour);
    if samples.len() > colour.samples() {
        encoder.set_depth(png::BitDepth::Sixteen);
    }
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 0x12, 0x34, 0x56]);
    }
    let mut writer = encoder.write_header().unwrap();
    for &(name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(*name), data).unwrap();
    }
    writer.write_image_data(samples).unwrap();
    drop(writer);
    Picture::from_png(&file).map(|picture| picture.pixels()[0])
}

#[test]
fn a_png_is_read_in_the_colours_that_a_viewer_shows() {
    use png::ColorType::{Indexed, Rgb};
    let (linear, usual) = (100_000_u32.to_be_bytes(), 45_455_u32.to_be_bytes());
    assert_eq!(with_chunks(Indexed, &[1], &[(b"tRNS", &[0])]).unwrap(), 0x123456);
    assert_eq!(with_chunks(Rgb, &[0x12, 0x12, 0x34, 0x34, 0xff, 0xff], &[]).unwrap(), 0x1234ff);
    assert_eq!(with_chunks(Rgb, &[0, 0x80, 0xff], &[(b"gAMA", &usual)]).unwrap(), 0x0080ff);
    assert_eq!(with_chunks(Rgb, &[0, 0x80, 0xff], &[(b"gAMA", &linear)]).unwrap(), 0x00baff);
    assert_eq!(with_chunks(Rgb, &[0, 0x80, 0xff], &[(b"sRGB", &[0]), (b"gAMA", &linear)]).unwrap(), 0x0080ff);
}

#[test]
fn a_png_that_looks_other_than_its_pixels_is_refused() {
    use png::ColorType::{GrayscaleAlpha, Indexed, Rgb, Rgba};
    for transparent in [
        with_chunks(Rgba, &[1, 2, 3, 254], &[]),
        with_chunks(GrayscaleAlpha, &[7, 7, 0, 0], &[]),
        with_chunks(Indexed, &[0], &[(b"tRNS", &[0])]),
        with_chunks(Rgb, &[1, 2, 3], &[(b"tRNS", &[0, 1, 0, 2, 0, 3])]),
    ] {
        assert!(matches!(transparent, Err(PictureError::Transparent(0, 0))), "{transparent:?}");
    }
    let grey = |name, data: &[u8]| with_chunks(Rgb, &[9; 3], &[(name, data)]);
    let primaries =
        |red_x: u32| [31270, 32900, red_x, 33000, 30000, 60000, 15000, 6000].map(u32::to_be_bytes).concat();
    assert!(grey(b"cHRM", &primaries(64_000)).is_ok());
    assert!(matches!(grey(b"cHRM", &primaries(68_000)), Err(PictureError::ColourSpace)));
    assert!(matches!(grey(b"cICP", &[12, 13, 0, 1]), Err(PictureError::ColourSpace)));
    assert!(matches!(grey(b"acTL", &[0, 0, 0, 2, 0, 0, 0, 0]), Err(PictureError::Animated)));
    let exif = |turn| [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0".as_slice(), &[turn, 0, 0]].concat();
    assert!(grey(b"eXIf", &exif(1)).is_ok());
    assert!(matches!(grey(b"eXIf", &exif(6)), Err(PictureError::Oriented)));
}

#[test]
fn only_an_srgb_profile_is_taken() {
    let with_profile = |profile: &'static [u8]| {
        let (mut file, mut info) = (Vec::new(), png::Info::with_size(1, 1));
        info.icc_profile = Some(profile.into());
        png::Encoder::with_info(&mut file, info)
            .unwrap()
            .write_header()
            .unwrap()
            .write_image_data(&[9])
            .unwrap();
        Picture::from_png(&file)
    };
    assert!(with_profile(b"mluc\0s\0R\0G\0B").is_ok());
    assert!(matches!(with_profile(b"desc Display P3"), Err(PictureError::ColourSpace)));
}

#[test]
fn a_git_lfs_pointer_is_named() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    assert!(Picture::from_png(pointer).unwrap_err().to_string().contains("Git LFS pointer"));
}
