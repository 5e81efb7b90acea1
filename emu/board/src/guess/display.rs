//! Finds the display: its bus and pins from the traffic, and its module by playing that traffic to each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mino_sim::chip::{Lines, Pin};
use mino_sim::panel::{Check, Glass, Hint, Level, Line, Nanos, Panel, Profile, Rotation, Start};

use super::{Survey, Traffic};

const OLED_ADDRESSES: [u8; 2] = [0x3C, 0x3D];
/// Between transfers as they are played again: longer than any controller is busy.
const PAUSE: Nanos = Nanos::from_millis(30_000);

const INVOFF: u8 = 0x20;
const INVON: u8 = 0x21;
const MADCTL: u8 = 0x36;
/// MADCTL's bits. Each of the first three mirrors the picture, and two together turn it.
const MY_MX_MV: u8 = 0xE0;
const BGR: u8 = 0x08;

pub(super) struct Display {
    pub(super) bus: usize,
    pub(super) pins: Lines,
    pub(super) module: Profile,
    pub(super) rotation: Option<Rotation>,
    /// The modules that fit the traffic as well.
    pub(super) rivals: Vec<String>,
}

/// What an LCD's driver has said about its glass, in MIPI DCS commands.
#[derive(Default)]
struct SetUp {
    command: u8,
    address_mode: u8,
    is_inverted: bool,
}

impl SetUp {
    fn hear(&mut self, data_command: Level, byte: u8) {
        match (data_command, self.command, byte) {
            (Level::Low, _, INVOFF | INVON) => (self.command, self.is_inverted) = (byte, byte == INVON),
            (Level::Low, ..) => self.command = byte,
            (Level::High, MADCTL, _) => self.address_mode = byte,
            (Level::High, ..) => {}
        }
    }

    /// In how many ways this glass would show a wrong picture: mirrored, with red for blue, or as a negative.
    fn misfits(&self, glass: Glass) -> u8 {
        let mirrors = (self.address_mode & MY_MX_MV).count_ones() % 2 == 1;
        u8::from(mirrors != (glass.mirror_x != glass.mirror_y))
            + u8::from((self.address_mode & BGR != 0) != glass.bgr)
            + u8::from(self.is_inverted != glass.inverted)
    }
}

/// How an output has moved among the transfers of one bus.
#[derive(Default)]
struct Habit {
    /// The bytes that were sent while it was low, and high.
    bytes: [usize; 2],
    /// How often its level differed from that at the transfer before.
    changes: usize,
    edges: usize,
    last: Option<Level>,
    /// Whether it rose before the first transfer.
    rose_first: bool,
}

pub(super) fn find(survey: &Survey, drivers: &[String]) -> Option<Display> {
    let candidates = survey.buses.iter().enumerate().filter_map(|(bus, (lines, address))| {
        let mut pins: Lines = lines.iter().copied().filter(|(line, _)| *line != "miso").collect();
        match address {
            Some(address) if !OLED_ADDRESSES.contains(address) => return None,
            Some(_) => {}
            None => pins.extend(control_pins(survey, bus)?),
        }
        let modules = Profile::builtin_names().filter_map(|name| Profile::builtin(name).ok());
        let modules = modules.filter(|module| module.i2c_address().is_some() == address.is_some());
        let mut trials: Vec<_> = modules.map(|module| play(survey, bus, &pins, module, drivers)).collect();
        trials.sort_by_key(|(demerits, _)| *demerits);
        let mut trials = trials.into_iter();
        let (least, mut best) = trials.next()?;
        let rivals = trials.take_while(|(demerits, _)| *demerits == least);
        best.rivals = rivals.map(|(_, rival)| rival.module.name().to_owned()).collect();
        Some((least, best))
    });
    candidates.min_by_key(|(demerits, _)| *demerits).map(|(_, display)| display)
}

/// D/C, and chip select and reset if they are seen.
fn control_pins(survey: &Survey, bus: usize) -> Option<Lines> {
    let mut habits = BTreeMap::<Pin, (Level, Habit)>::new();
    let mut has_begun = false;
    for traffic in &survey.traffic {
        match traffic {
            Traffic::Edge(pin, level) => {
                let (now, habit) = habits.entry(*pin).or_insert((*level, Habit::default()));
                habit.rose_first |= !has_begun && (*now, *level) == (Level::Low, Level::High);
                (*now, habit.edges) = (*level, habit.edges + 1);
            }
            Traffic::Transfer(on, bytes) if *on == bus => {
                has_begun = true;
                for (level, habit) in habits.values_mut() {
                    habit.bytes[usize::from(*level == Level::High)] += bytes.len();
                    habit.changes +=
                        usize::from(habit.last.replace(*level).is_some_and(|last| last != *level));
                }
            }
            Traffic::Transfer(..) => {}
        }
    }
    let mut best = |score: &dyn Fn(&Habit) -> Option<usize>| {
        let scored = habits.iter().filter_map(|(pin, (_, habit))| Some((score(habit)?, *pin)));
        scored.max().map(|(_, pin)| pin).inspect(|pin| _ = habits.remove(pin))
    };
    let dc = best(&|habit| (habit.changes > 2).then_some(habit.changes))?;
    let cs = best(&|habit| (habit.bytes[0] > habit.bytes[1] && habit.edges > 2).then_some(habit.edges));
    let reset = best(&|habit| (habit.rose_first && habit.bytes[1] > habit.bytes[0]).then_some(habit.edges));
    let pins = [("cs", cs), ("dc", Some(dc)), ("reset", reset)];
    Some(pins.into_iter().filter_map(|(line, pin)| Some((line, pin?))).collect())
}

/// Returns what speaks against the module, the weightiest first, and the display as it would then be.
fn play(
    survey: &Survey,
    bus: usize,
    pins: &Lines,
    module: Profile,
    drivers: &[String],
) -> (impl Ord + Copy + use<>, Display) {
    let mut panel = Panel::new(&module, Start::Cold { seed: 0 });
    panel.untimed();
    let line = |pin| match pins.iter().find(|(_, other)| *other == pin)?.0 {
        "cs" => Some(Line::ChipSelect),
        "dc" => Some(Line::DataCommand),
        "reset" => Some(Line::Reset),
        _ => None,
    };
    let (mut at, mut set_up) = (Nanos(0), SetUp::default());
    if pins.iter().all(|(line, _)| *line != "cs") {
        panel.set_line(Line::ChipSelect, Level::Low, at);
    }
    for traffic in &survey.traffic {
        at += PAUSE;
        match traffic {
            Traffic::Edge(pin, level) => {
                line(*pin).into_iter().for_each(|line| panel.set_line(line, *level, at))
            }
            Traffic::Transfer(on, _) if *on != bus => {}
            Traffic::Transfer(_, bytes) if module.i2c_address().is_some() => panel.write_i2c(bytes, at),
            Traffic::Transfer(_, bytes) if panel.level(Line::ChipSelect) == Level::Low => {
                bytes.iter().for_each(|&byte| set_up.hear(panel.level(Line::DataCommand), byte));
                panel.write(bytes, at)
            }
            Traffic::Transfer(..) => {}
        }
    }
    panel.settle(at + PAUSE);
    let tripped = |check| panel.times_tripped(check) > 0;
    let controller = module.name().split('-').next().unwrap_or_default();
    let demerits = (
        !drivers.iter().any(|driver| driver.to_lowercase().contains(controller)),
        !panel.shows_drawing(),
        tripped(Check::OtherController),
        Check::ALL.iter().filter(|&&check| tripped(check)).count(),
        // A smaller glass shows a part of the same picture with no complaint.
        Reverse(module.size().0 * module.size().1),
        set_up.misfits(*module.glass()),
    );
    let rotation = panel.take_hint().and_then(|hint| match hint {
        Hint::Rotation(rotation) => Some(rotation),
        _ => None,
    });
    (demerits, Display { bus, pins: pins.clone(), module, rotation, rivals: Vec::new() })
}

#[cfg(test)]
mod tests {
    use mino_sim::chip::Use;

    use super::*;

    /// The module and its rivals, for a driver that fills the glass with white and names no controller.
    fn modules(set_up: &[(u8, &[u8])], (width, height): (u16, u16)) -> Vec<String> {
        let (mut survey, bus) = (Survey::default(), vec![("sck", Pin(2)), ("mosi", Pin(3))]);
        let [columns, rows] = [width, height].map(|size| u32::from(size - 1).to_be_bytes());
        let white = vec![0xFF; 3 * usize::from(width) * usize::from(height)];
        let wake = [(0x11, &[][..]), (0x29, &[]), (0x3A, &[0x66])];
        for (command, data) in [&wake, set_up, &[(0x2A, &columns), (0x2B, &rows), (0x2C, &white)]].concat() {
            for (level, bytes) in [(Level::Low, &[command][..]), (Level::High, data)] {
                survey.note(Use::Drive(Pin(6), level));
                survey.note(Use::Drive(Pin(5), Level::Low));
                survey.note(Use::Start(&bus, None));
                survey.note(Use::Send(bytes));
                survey.note(Use::Drive(Pin(5), Level::High));
            }
        }
        let display = find(&survey, &[]).unwrap();
        [display.module.name().to_owned()].into_iter().chain(display.rivals).collect()
    }

    #[test]
    fn modules_of_one_size_are_told_apart_by_how_their_glass_is_set_up() {
        assert_eq!(modules(&[(0x36, &[0x48])], (240, 320)), ["ili9341"]);
        assert_eq!(modules(&[(0x21, &[])], (240, 320)), ["st7789"]);
        assert_eq!(modules(&[(0x36, &[0x28])], (320, 240)), ["ili9341"]);
        assert_eq!(modules(&[(0x36, &[0x60]), (0x21, &[])], (320, 240)), ["st7789"]);
        assert_eq!(modules(&[(0x36, &[0x08]), (0x21, &[])], (320, 240)), ["ili9342c"]);
    }

    #[test]
    fn one_that_fits_as_well_is_named() {
        assert_eq!(modules(&[(0x36, &[0x48])], (320, 480)), ["ili9488", "st7796"]);
    }
}
