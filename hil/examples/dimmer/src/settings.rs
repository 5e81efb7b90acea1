//! The settings, as a log of four-byte records in one sector of flash.

use embedded_storage::nor_flash::NorFlash;

const RECORD_BYTES: usize = 4;
const ERASED: [u8; RECORD_BYTES] = [0xFF; RECORD_BYTES];

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    pub(crate) percent: i16,
    pub(crate) is_lamp_on: bool,
}

impl Settings {
    /// The last whole record. Its second half is the inverse of its first, which no torn write is.
    pub(crate) fn load<F: NorFlash>(flash: &mut F) -> Result<Self, F::Error> {
        let mut settings = Self { percent: 80, is_lamp_on: false };
        for offset in offsets::<F>() {
            let [percent, lamp, checks @ ..] = read(flash, offset)?;
            if checks == [!percent, !lamp] {
                settings = Self { percent: percent.into(), is_lamp_on: lamp != 0 };
            }
        }
        Ok(settings)
    }

    pub(crate) fn save<F: NorFlash>(self, flash: &mut F) -> Result<(), F::Error> {
        let (percent, lamp) = (self.percent as u8, u8::from(self.is_lamp_on));
        let record = [percent, lamp, !percent, !lamp];
        let mut next = 0;
        for offset in offsets::<F>() {
            if read(flash, offset)? != ERASED {
                next = offset + RECORD_BYTES as u32;
            }
        }
        if next == F::ERASE_SIZE as u32 {
            flash.erase(0, next)?;
            next = 0;
        }
        flash.write(next, &record)
    }
}

fn offsets<F: NorFlash>() -> impl Iterator<Item = u32> {
    (0..F::ERASE_SIZE as u32).step_by(RECORD_BYTES)
}

fn read<F: NorFlash>(flash: &mut F, offset: u32) -> Result<[u8; RECORD_BYTES], F::Error> {
    let mut record = ERASED;
    flash.read(offset, &mut record).map(|()| record)
}
