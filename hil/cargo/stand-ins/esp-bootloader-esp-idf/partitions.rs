//! The partition table that espflash writes when it is given none.

use std::marker::PhantomData;

use embedded_storage::nor_flash::{self, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash};
use embedded_storage::{ReadStorage, Storage};
use mino_rt::{errors, plain};

pub const PARTITION_TABLE_MAX_LEN: usize = 0xC00;

errors! { pub enum Error { Invalid, OutOfBounds, StorageError, WriteProtected } }

plain! {
    pub enum PartitionType { App(AppPartitionSubType), Data(DataPartitionSubType) }
    pub enum AppPartitionSubType { Factory, Ota0, Ota1, Test }
    pub enum DataPartitionSubType { Ota, Phy, Nvs, Coredump, NvsKeys, EfuseEm, Undefined, Fat, Spiffs, LittleFs }
    pub struct PartitionEntry { label: &'static str, kind: PartitionType, offset: u32, length: u32 }
    pub struct PartitionTable<'a>(PhantomData<&'a ()>);
}

const TABLE: [PartitionEntry; 3] = {
    use PartitionType::{App, Data};
    [
        PartitionEntry {
            label: "nvs",
            kind: Data(DataPartitionSubType::Nvs),
            offset: 0x9000,
            length: 0x6000,
        },
        PartitionEntry {
            label: "phy_init",
            kind: Data(DataPartitionSubType::Phy),
            offset: 0xF000,
            length: 0x1000,
        },
        PartitionEntry {
            label: "factory",
            kind: App(AppPartitionSubType::Factory),
            offset: 0x1_0000,
            length: 0x3F_0000,
        },
    ]
};

impl NorFlashError for Error {
    fn kind(&self) -> NorFlashErrorKind {
        if *self == Self::OutOfBounds { NorFlashErrorKind::OutOfBounds } else { NorFlashErrorKind::Other }
    }
}

pub fn read_partition_table<'a>(
    _flash: &mut impl Sized,
    _: &'a mut [u8],
) -> Result<PartitionTable<'a>, Error> {
    Ok(PartitionTable(PhantomData))
}

impl PartitionTable<'_> {
    pub fn len(&self) -> usize {
        TABLE.len()
    }

    pub fn is_empty(&self) -> bool {
        false
    }

    pub fn iter(&self) -> impl Iterator<Item = PartitionEntry> + use<> {
        TABLE.into_iter()
    }

    pub fn get_partition(&self, index: usize) -> Result<PartitionEntry, Error> {
        TABLE.get(index).copied().ok_or(Error::OutOfBounds)
    }

    pub fn find_partition(&self, kind: PartitionType) -> Result<Option<PartitionEntry>, Error> {
        Ok(self.iter().find(|entry| entry.kind == kind))
    }

    pub fn booted_partition(&self) -> Result<Option<PartitionEntry>, Error> {
        self.find_partition(PartitionType::App(AppPartitionSubType::Factory))
    }
}

impl PartitionEntry {
    pub fn label_as_str(&self) -> &'static str {
        self.label
    }

    pub fn partition_type(&self) -> PartitionType {
        self.kind
    }

    pub fn offset(&self) -> u32 {
        self.offset
    }

    pub fn len(&self) -> u32 {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        false
    }

    pub fn as_embedded_storage<F>(self, flash: &mut F) -> FlashRegion<'_, F> {
        FlashRegion(self, flash)
    }
}

pub struct FlashRegion<'a, F>(PartitionEntry, &'a mut F);

impl<F> FlashRegion<'_, F> {
    pub fn partition_size(&self) -> usize {
        self.0.length as usize
    }

    /// Does something to so many bytes at an offset, which it is given as an address in the flash.
    fn at<E>(
        &mut self,
        offset: u32,
        bytes: usize,
        act: impl FnOnce(&mut F, u32) -> Result<(), E>,
    ) -> Result<(), Error> {
        if offset as usize + bytes > self.partition_size() {
            return Err(Error::OutOfBounds);
        }
        act(self.1, self.0.offset + offset).map_err(|_| Error::StorageError)
    }
}

impl<F: ReadStorage> ReadStorage for FlashRegion<'_, F> {
    type Error = Error;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.at(offset, bytes.len(), |flash, address| flash.read(address, bytes))
    }

    fn capacity(&self) -> usize {
        self.partition_size()
    }
}

impl<F: Storage> Storage for FlashRegion<'_, F> {
    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        self.at(offset, bytes.len(), |flash, address| flash.write(address, bytes))
    }
}

impl<F> nor_flash::ErrorType for FlashRegion<'_, F> {
    type Error = Error;
}

impl<F: ReadNorFlash> ReadNorFlash for FlashRegion<'_, F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.at(offset, bytes.len(), |flash, address| flash.read(address, bytes))
    }

    fn capacity(&self) -> usize {
        self.partition_size()
    }
}

impl<F: NorFlash> NorFlash for FlashRegion<'_, F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Error> {
        let bytes = to.checked_sub(from).ok_or(Error::OutOfBounds)?;
        self.at(from, bytes as usize, |flash, address| flash.erase(address, address + bytes))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        self.at(offset, bytes.len(), |flash, address| flash.write(address, bytes))
    }
}

impl<F: nor_flash::MultiwriteNorFlash> nor_flash::MultiwriteNorFlash for FlashRegion<'_, F> {}
