//! Saleae's `.sal` and DSView's `.dsl`.

use mino_capture::{Error, Format, Options, Role, Unreadable};

use crate::analyser::{Capture, DRAWING_LOG, bytes, drawing, zip};
use crate::{decode, decode_for, refusal};

const ROWS: &str = r#"{"data": {"rowsSettings": [
    {"name": "SCK", "channel": {"type": "Digital", "deviceChannel": 0}},
    {"name": "MOSI", "channel": {"type": "Digital", "deviceChannel": 1}},
    {"name": "Supply", "channel": {"type": "Analog", "deviceChannel": 2}},
    {"name": "DC", "channel": {"type": "Digital", "deviceChannel": 2}},
    {"name": "CS", "channel": {"type": "Digital", "deviceChannel": 3}},
    {"type": "analyzer"}]}}"#;

/// The lengths of the runs in some samples of one channel, as Logic 2 stores them.
fn runs(levels: &[u8]) -> Vec<u8> {
    let encode = |run: &[u8]| match run.len() - 1 {
        short @ ..0x40 => vec![short as u8],
        long => vec![0x40 | (long >> 14) as u8, 0x80 | (long >> 7) as u8, long as u8 & 0x7f],
    };
    levels.chunk_by(u8::eq).flat_map(encode).collect()
}

fn digital(levels: &[u8], version: u32, chunk_samples: usize, kept: [Option<u64>; 2]) -> Vec<u8> {
    let numbers =
        |numbers: &[usize]| numbers.iter().flat_map(|&it| (it as u64).to_le_bytes()).collect::<Vec<_>>();
    let mut file =
        [&b"<SALEAE>"[..], &version.to_le_bytes(), &[100, 0, 0, 0, 1], &1e7_f64.to_le_bytes(), &[7; 16]]
            .concat();
    for bound in kept {
        file.push(bound.is_some().into());
        file.extend(bound.iter().flat_map(|bound| bound.to_le_bytes()));
    }
    file.extend(numbers(&[levels.len().div_ceil(chunk_samples)]));
    for (start, chunk) in (0..).step_by(chunk_samples).zip(levels.chunks(chunk_samples)) {
        let (end, runs) = (start + chunk.len(), runs(chunk));
        let parts = if version == 1 {
            let head = numbers(&[start, end, chunk.len(), 10_000_000, 1, runs.len()]);
            [head, runs, numbers(&[2, 0, 0]), [&[chunk[0], 0, 0, 0][..], &[9; 20]].concat()]
        } else {
            [numbers(&[start, end]), vec![chunk[0], 0], numbers(&[runs.len()]), runs]
        };
        file.extend(parts.concat());
    }
    file
}

fn archive(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    zip(files.iter().map(|(name, content)| (name.clone(), &content[..])))
}

impl Capture {
    fn channel(&self, bit: usize) -> Vec<u8> {
        self.samples.iter().map(|levels| levels >> bit & 1).collect()
    }

    fn sal_with(&self, meta: &str, store: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
        let channels = (0..4).map(|bit| (format!("digital-{bit}.bin"), store(&self.channel(bit))));
        archive(&channels.chain([("meta.json".to_owned(), meta.into())]).collect::<Vec<_>>())
    }

    pub(crate) fn sal(&self, version: u32, chunk_samples: usize) -> Vec<u8> {
        self.sal_with(ROWS, |levels| digital(levels, version, chunk_samples, [None; 2]))
    }

    /// The channels are the analyser's 0, 3, 6 and so on, and the last byte is padded with ones.
    fn dsl_files(&self, head: &str, block_bytes: usize) -> Vec<(String, Vec<u8>)> {
        let mut header = format!("{head}\ntotal samples = {}\nsamplerate = 10 MHz\n", self.samples.len());
        let mut files = Vec::new();
        for (bit, name) in self.names.iter().enumerate() {
            header += &format!("probe{} = {name}\n", 3 * bit);
            let pack = |eight: &[u8]| eight.iter().rev().fold(0xff, |byte: u8, level| byte << 1 | level);
            let plane: Vec<_> = self.channel(bit).chunks(8).map(pack).collect();
            let blocks = plane.chunks(block_bytes).enumerate();
            files.extend(blocks.map(|(block, bytes)| (format!("L-{}/{block}", 3 * bit), bytes.to_vec())));
        }
        files.push(("header".to_owned(), header.into()));
        files
    }

    pub(crate) fn dsl(&self, block_bytes: usize) -> Vec<u8> {
        archive(&self.dsl_files("version = 3\ndevice mode = 0", block_bytes))
    }
}

fn unreadable(file: impl AsRef<[u8]>) -> Unreadable {
    match decode_for("st7735", file, &Options::default()).err() {
        Some(Error::Unreadable(cause)) => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_version_gives_the_traffic_and_its_clock() {
    let capture = Capture::of(&drawing(), 0);
    let sal = (1..=3).map(|version| (capture.sal(version, 333), Format::Saleae));
    let dsl = [capture.dsl(7), archive(&capture.dsl_files("version = 2", 999))];
    for (file, format) in sal.chain(dsl.map(|file| (file, Format::DsView))) {
        let decoded = decode(file);
        assert_eq!(decoded.log, DRAWING_LOG);
        assert_eq!((decoded.summary.format, decoded.summary.clock_hz), (format, Some(2_500_000)));
    }
}

#[test]
fn unnamed_channels_are_told_from_logics_own_analyser() {
    let meta = r#"{"data": {"analyzers": [
        {"type": "I2C", "settings": [{"title": "SCL", "setting": {"type": "Channel", "value": 1}}]},
        {"type": "SPI", "settings": [
            {"title": "Bits per Transfer", "setting": {"type": "NumberList", "value": 0}},
            {"title": "MISO", "setting": {"type": "Channel"}},
            {"title": "MOSI", "setting": {"type": "Channel", "value": 1}},
            {"title": "Clock", "setting": {"type": "Channel", "value": 0}},
            {"title": "Enable", "setting": {"type": "Channel", "value": 3}}]}]}}"#;
    let file = Capture::of(&drawing(), 0).sal_with(meta, |levels| digital(levels, 2, 999, [None; 2]));
    let mut options = Options::default();
    options.map = "dc=2,mosi=D1".parse().unwrap();
    let decoded = decode_for("st7735", file, &options).unwrap();
    assert_eq!(decoded.log, DRAWING_LOG);
    assert_eq!(decoded.summary.channels[3], (Role::ChipSelect, "Channel 3 (CS)".to_owned()));
}

#[test]
fn a_named_channel_still_answers_to_its_number() {
    let mut options = Options::default();
    options.map = "dc=6".parse().unwrap();
    let file = Capture::of(&drawing(), 0).named(&["SCK", "MOSI", "green"]).dsl(99);
    assert_eq!(decode_for("st7735", file, &options).unwrap().log, DRAWING_LOG);
}

#[test]
fn what_was_trimmed_in_logic_is_left_out() {
    let samples = |commands| Some(Capture::of(&drawing()[..commands], 0).samples.len() as u64 - 9);
    let trimmed = |levels: &[u8]| digital(levels, 1, 100, [samples(1), samples(2)]);
    assert_eq!(decode(Capture::of(&drawing(), 0).sal_with(ROWS, trimmed)).bytes, bytes(&drawing()[1..2]));
}

#[test]
fn a_channel_may_outlast_every_buffer() {
    let mut capture = Capture::of(&drawing(), 0);
    capture.samples.splice(..0, vec![capture.samples[0]; 600_000]);
    for file in [capture.dsl(1 << 20), capture.sal(2, 1 << 19)] {
        assert_eq!(decode(file).log, DRAWING_LOG);
    }
}

#[test]
fn what_cannot_be_read_is_named_with_the_way_to_export_it() {
    let capture = Capture::of(&drawing(), 0);
    assert_eq!(
        refusal(capture.sal(4, 999)),
        "this Saleae Logic 2 capture stores its channels in version 4, and only 1 to 3 can be read; \
         in Logic 2, export the raw data of the digital channels as CSV, from the File menu"
    );
    let dsl = |head| archive(&capture.dsl_files(head, 999));
    assert_eq!(unreadable(dsl("version = 1")), Unreadable::DsViewVersion(1));
    assert_eq!(unreadable(dsl("version = 4")), Unreadable::DsViewVersion(4));
    assert_eq!(unreadable(dsl("version = 3\ndevice mode = 1")), Unreadable::DsViewAnalogue);
    assert_eq!(unreadable(b"<SALEAE>\0\0\0\0"), Unreadable::SaleaeChannel);
    assert_eq!(unreadable(b"\x7f\x01\x0a\x01\x0aData save2\x01"), Unreadable::SaleaeLogic1);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    assert_eq!(unreadable(pointer), Unreadable::LfsPointer);
}

#[test]
fn a_saleae_channel_that_does_not_add_up_is_not_misread() {
    // The first chunk's end, its level, the top of its size, and its first run.
    for (offset, byte) in [(59, 0), (67, 2), (76, 1), (77, 0x3f), (77, 0xff)] {
        let file = Capture::of(&drawing(), 0).sal_with(ROWS, |levels| {
            let mut file = digital(levels, 2, 333, [None; 2]);
            file[offset] = byte;
            file
        });
        assert_eq!(unreadable(file), Unreadable::SaleaeLayout, "{offset}");
    }
}

#[test]
fn a_missing_block_is_damage() {
    for (missing, cause) in
        [("L-3/1", "differ in length"), ("L-3/0", "names 5 channels and has samples of 4")]
    {
        let mut files = Capture::of(&drawing(), 0).dsl_files("version = 3", 99);
        files.retain(|(name, _)| name != missing);
        assert!(refusal(archive(&files)).ends_with(cause));
    }
}

#[test]
fn the_limit_on_inflating_holds() {
    let mut options = Options::default();
    options.most_inflated = 500;
    let capture = Capture::of(&drawing(), 0);
    for file in [capture.sal(1, 999), capture.dsl(99)] {
        assert!(matches!(decode_for("st7735", file, &options), Err(Error::Inflates { bytes: 500, .. })));
    }
}
