//! A picture on its way to another process of the same program.
//!
//! The pixels are copied as they lie in memory. Converting each would take longer than a boot does, in the
//! unoptimised builds that tests run in.
#![expect(unsafe_code)]

use serde::{Deserialize, Serialize};

use super::Picture;

#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    width: u32,
    height: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl From<Picture> for Packed {
    fn from(Picture { width, height, pixels }: Picture) -> Self {
        // SAFETY: these are the vector's own bytes, and a `u32` has no padding.
        let bytes =
            unsafe { std::slice::from_raw_parts(pixels.as_ptr().cast::<u8>(), size_of_val(&pixels[..])) };
        Self { width, height, bytes: bytes.to_vec() }
    }
}

impl TryFrom<Packed> for Picture {
    type Error = String;

    fn try_from(Packed { width, height, bytes }: Packed) -> Result<Self, String> {
        if bytes.len() as u128 != 4 * u128::from(width) * u128::from(height) {
            return Err(format!("{} bytes are not a picture of {width}x{height}", bytes.len()));
        }
        let mut pixels = vec![0_u32; bytes.len() / 4];
        // SAFETY: the two are apart and of one size in bytes, and any four bytes are a `u32`.
        unsafe {
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), pixels.as_mut_ptr().cast::<u8>(), bytes.len())
        };
        Ok(Self { width, height, pixels })
    }
}
