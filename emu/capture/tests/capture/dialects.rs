//! One capture, as different programs and people save it.

use mino_capture::Options;

use crate::analyser::{Capture, DRAWING_LOG, drawing, zip};
use crate::{decode, decode_for};

fn capture() -> Capture {
    Capture::of(&drawing(), 0)
}

#[track_caller]
fn assert_is_the_drawing(file: impl AsRef<[u8]>) {
    let decoded = decode(file);
    assert_eq!(decoded.log, DRAWING_LOG);
    assert_eq!((decoded.summary.clock_hz, decoded.tripped), (Some(2_500_000), vec![]));
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn text_in_any_encoding_and_line_ending() {
    for text in [capture().vcd(), capture().saleae_csv(), capture().sigrok_csv()] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_is_the_drawing(&windows);
        assert_is_the_drawing(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_is_the_drawing(text.replace('\n', "\r").trim_end());
    }
}

#[test]
fn csv_as_spreadsheets_save_it() {
    let csv = capture().saleae_csv();
    let european = csv.replace(',', ";").replace('.', ",");
    assert_is_the_drawing(&european);
    assert_is_the_drawing(format!("sep=;\nBoot of 3 May;;;;;\n;;;;;\n{european};;;;;\n\n"));
    assert_is_the_drawing(european.replace(';', "\t"));
    assert_is_the_drawing(each_line(&european, |line| format!("\"{}\"", line.replace(';', "\",\""))));
    assert_is_the_drawing(each_line(&csv, |line| format!(",{},,", line.replace(',', ", "))));
    assert_is_the_drawing(each_line(&csv, |line| {
        let (time, levels) = line.split_once(',').unwrap();
        time.parse::<f64>().map_or(line.to_owned(), |time| format!("{time:.4E},{levels}"))
    }));
    assert_is_the_drawing(capture().sigrok_csv().replace(',', ";").to_uppercase());
    assert_is_the_drawing(each_line(&csv, |line| format!("{line},checked")).replacen(
        '\n',
        "\ns,-,-,-,-,-,-\n",
        1,
    ));
}

#[test]
fn csv_with_each_of_sigroks_time_columns() {
    let timed = |heading: &str, scale: usize| {
        let csv = capture().sigrok_csv();
        let (head, rows) = csv.split_once("logic\n").unwrap();
        let rows: String =
            rows.lines().enumerate().map(|(index, row)| format!("{},{row}\n", index * scale)).collect();
        format!("{}logic\n{rows}", head.replacen("logic", &format!("{heading},logic"), 1))
    };
    for (heading, scale) in [("nanoseconds", 100), ("Time", 100), ("samples", 1)] {
        assert_is_the_drawing(timed(heading, scale));
    }
}

#[test]
fn csv_with_no_header_needs_a_map_and_has_no_times() {
    let csv = capture().saleae_csv();
    let mut options = Options::default();
    options.map = "sck=0,mosi=1,dc=2".parse().unwrap();
    let decoded = decode_for("st7735", csv.split_once('\n').unwrap().1, &options).unwrap();
    assert_eq!(decoded.log, DRAWING_LOG);
    assert!(!decoded.summary.timed);
}

#[test]
fn vcd_from_a_simulator() {
    let mut vcd = "$date today $end $version a simulator $end $timescale\n 100000ps\n$end
        $scope module top $end $var reg 1 clk0 clk $end $var real 64 # volts $end $var wire 1 $x sck $end
        $scope module lcd $end $var wire 1 $x sck $end $var wire 3 bus port [3:1] $end $upscope $end $upscope $end
        $enddefinitions $end $comment #9 1$x $end #0 $dumpvars x$x bz bus Uclk0 r3.3 # $end"
        .to_owned();
    for (index, levels) in (1..).zip(capture().samples) {
        vcd += &format!(" #{index} {}$x b{:b} bus {}clk0 r1.5e0 #", levels & 1, levels >> 1 & 7, index % 2);
    }
    let mut options = Options::default();
    options.map = "mosi=port[1],dc=top.lcd.port[2],cs=port[3]".parse().unwrap();
    let decoded = decode_for("st7735", vcd, &options).unwrap();
    assert_eq!(decoded.log, DRAWING_LOG);
    assert_eq!(decoded.summary.clock_hz, Some(2_500_000));
}

#[test]
fn a_version_1_session() {
    let metadata = "[device 1]\ncapturefile = logic-1\nunitsize = 1\nsamplerate = 10000 kHz\n\
                    probe1 = SCK\nprobe2 = MOSI\nprobe3 = DC\n";
    assert_is_the_drawing(zip([
        ("metadata".into(), metadata.as_bytes()),
        ("logic-1".into(), &capture().samples),
    ]));
}

#[test]
fn a_wire_file_typed_by_hand() {
    let text = "\u{feff}# a note\r\n\r\n  C 2A # columns\r\nd 00 01\r\nD+\t0005\r\nWait 10 # us\r\nc 29";
    assert_eq!(decode(text).log, [DRAWING_LOG[0], DRAWING_LOG[2]]);
}
